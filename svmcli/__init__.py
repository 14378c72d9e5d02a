"""Support vector machines for DNA, text and tables."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from svmcli.api import SVMClassifier, TrainedModel, load

__version__ = "1.0.0"
__all__ = ["SVMClassifier", "TrainedModel", "load"]


def __getattr__(name: str) -> object:
    """The interface needs NumPy, which `svm --help` must not wait for."""
    if name not in __all__:
        raise AttributeError(f"module 'svmcli' has no attribute {name!r}")
    return getattr(import_module("svmcli.api"), name)
