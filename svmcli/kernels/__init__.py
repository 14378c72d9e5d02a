"""Kernels, their combinations, and the language that names them."""
