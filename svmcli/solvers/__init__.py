"""Optimisers. They see a Gram and numbers, and nothing of records or classes."""
