"""Support vector machines for DNA, text and tables."""

__version__ = "1.0.0"
