"""The frame around every picture: no screen, users' text as it is, and a whole file or none."""

from __future__ import annotations

import logging
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from typing import TYPE_CHECKING, Any

from svmcli.errors import UsageError, warn
from svmcli.io.output import open_output
from svmcli.report.tables import printable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Each format, with the metadata that would make two runs differ switched off.
FORMATS: dict[str, dict[str, None]] = {
    "png": {},
    "svg": {"Date": None},
    "pdf": {"CreationDate": None},
}
STYLE: dict[Any, Any] = {
    "text.parse_math": False,
    "svg.hashsalt": "svm",
    "svg.fonttype": "none",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "font.size": 9,
    "legend.frameon": False,
    "savefig.dpi": 150,
}


def picture_format(path: str) -> str:
    extension = os.path.splitext(path)[1][1:].lower()
    if extension not in FORMATS:
        raise UsageError(
            f"cannot tell the picture format of {path!r}; end it in .png, .svg or .pdf"
        )
    return extension


def shortened(text: str, length: int = 20) -> str:
    return printable(text if len(text) <= length else text[: length - 1] + "…")


@contextmanager
def picture(path: str, width: float, height: float) -> Iterator[Figure]:
    """A figure to draw on, of that size in inches, which is written to `path` on the way out."""
    # Without a writable home Matplotlib makes do with a temporary cache, and need not say so.
    logging.getLogger("matplotlib").setLevel(logging.ERROR)
    from matplotlib import style
    from matplotlib.figure import Figure

    kind, content = picture_format(path), BytesIO()
    with style.context(["default", STYLE]):
        figure = Figure(figsize=(width, height), layout="constrained")
        yield figure
        with warnings.catch_warnings(record=True) as complaints:
            warnings.simplefilter("always")
            figure.savefig(content, format=kind, metadata=FORMATS[kind])
    if kind != "svg" and any("missing from" in str(each.message) for each in complaints):
        warn(f"{path}: the font lacks some characters of the labels; an .svg picture shows them")
    with open_output(path) as stream:
        stream.write(content.getvalue())
