"""LIBSVM's and LS-GKM's kernels as our expressions, and their support vectors as records."""

from __future__ import annotations

import re

from svmcli.errors import DataError
from svmcli.io.chunks import Request, shown
from svmcli.io.lines import read_svmlight
from svmcli.io.options import ReadOptions
from svmcli.io.sources import Block
from svmcli.kernels.parameters import literal
from svmcli.model.foreign_file import ForeignFile
from svmcli.records import Column, Kind

# Our name for each kernel, and the parameters that it takes from the header.
_LIBSVM = {
    "linear": ("linear", ()),
    "polynomial": ("poly", ("degree", "gamma", "coef0")),
    "rbf": ("rbf", ("gamma",)),
    "sigmoid": ("sigmoid", ("gamma", "coef0")),
}
_ESTIMATORS = {
    "gkm_cnt": "counts",
    "gkm_estfull": "full",
    **dict.fromkeys(("gkm_esttrunc", "gkmrbf", "wgkm", "wgkmrbf"), "truncated"),
}
_CENTRE_WEIGHT = 50


def program(file: ForeignFile) -> str:
    return "LIBSVM" if file.choice("kernel_type", _LIBSVM | _ESTIMATORS) in _LIBSVM else "LS-GKM"


def expression(file: ForeignFile) -> str:
    [kind] = file.words("kernel_type", 1)
    if kind in _LIBSVM:
        name, keys = _LIBSVM[kind]
        values = {key: file.count(key) if key == "degree" else file.number(key) for key in keys}
        return _call(name, **values)
    forward = "norc" in file.header and file.count("norc")
    settings = {"estimator": _ESTIMATORS[kind], "strand": "forward" if forward else "both"}
    weights = {}
    if kind.startswith("w"):
        if file.count("M") != _CENTRE_WEIGHT:
            raise file.error(
                "M", f"cannot be imported: the centre's weight must be {_CENTRE_WEIGHT}"
            )
        weights["half_life"] = file.number("H")
    sizes = {key.lower(): file.count(key) for key in ("L", "k", "d")}
    gkm = _call("gkm", **sizes, **settings, **weights, alphabet="dna")
    # LS-GKM's exp(G (K - 1)) is exp(-G/2 |x - y|²), since its records have length 1.
    return f"rbf({gkm}, gamma={file.number('gamma') / 2!r})" if kind.endswith("rbf") else gkm


def _call(name: str, **values: float | str) -> str:
    return f"{name}({', '.join(f'{key}={literal(value)}' for key, value in values.items())})"


def support_column(file: ForeignFile, texts: list[str]) -> Column:
    if program(file) == "LS-GKM":
        for (number, _), text in zip(file.vectors, texts, strict=True):
            if not (text.isascii() and text.isalpha()):
                raise DataError(f"{shown(text)} is not a DNA sequence", file.source, number)
        # The coefficients were found with every other letter read as A.
        sequences = [re.sub("[^ACGT]", "A", text.upper()) for text in texts]
        return Column("sequence", Kind.SEQUENCE, sequences)
    block = Block("".join(f"0 {text}\n" for text in texts), 1)
    [chunk] = read_svmlight(iter([block]), file.source, Request(ReadOptions()))
    if chunk.faults:
        row = min(chunk.faults)
        raise DataError(chunk.faults[row], file.source, file.vectors[row][0])
    return Column("features", Kind.VECTOR, chunk.fields["features"])
