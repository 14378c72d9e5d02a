"""Every command that reads records, so that one test of an input can go through them all."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pytest

LEARNING = [
    "train --folds 2",
    "evaluate --folds 2 --calibration none --to json",
    "tune --trials 1 --grid C=1 --folds 2",
]
LOOKING = ["featurize", "kernel", "embed", "cluster"]
SCORING = ["predict -m MODEL", "evaluate -m MODEL --to json", "explain -m MODEL"]

EVERY = LEARNING + LOOKING + SCORING
FITTING = LEARNING + LOOKING
WITH_MODEL = SCORING + [f"{name} -m MODEL" for name in LOOKING]
# Folds are dealt by each record's fingerprint, so they change when a value is spelled anew.
UNFOLDED = [line for line in EVERY if line not in LEARNING[1:]]
WRITE_MODELS = ("train", "tune")


def readers(lines):
    """Runs a test once for each of these command lines, as its `reader`."""
    names = [line.split()[0] + "-m" * ("MODEL" in line) for line in lines]
    return pytest.mark.parametrize("reader", lines, indirect=True, ids=names)


@dataclass
class Reader:
    line: str
    svm: Any
    trained: Any

    @property
    def name(self):
        return self.line.split()[0]

    def _call(self, kind, arguments, **settings):
        model = getattr(self.trained, kind).model
        words = [model if word == "MODEL" else word for word in self.line.split()]
        run = self.svm(*words, *arguments, "-o", "out", "--threads", 1, **settings)
        # What explain says of a model is not about the input.
        return replace(run, err=re.sub(".*the model is not linear.*\n", "", run.err))

    def run(self, kind, *arguments, **settings):
        """A run that succeeds on data of that kind, with its output file in place of stdout."""
        run = self._call(kind, arguments, **settings)
        return replace(run, bytes=Path("out").read_bytes())

    def result(self, kind, *arguments, **settings):
        """A model remembers how its input was laid out, so it is judged by its machines."""
        run = self.run(kind, *arguments, **settings)
        if self.name in WRITE_MODELS:
            return self.svm("inspect", "out", "--to", "json").json["machines"]
        return run.bytes

    def refusal(self, kind, *arguments):
        return self._call(kind, arguments, code=1).err
