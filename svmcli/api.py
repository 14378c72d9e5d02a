"""The Python interface: `load` a model and score records, or train with `SVMClassifier`."""

from __future__ import annotations

import inspect
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from typing import Any, Self

import numpy as np
from threadpoolctl import ThreadpoolController

from svmcli import parallel
from svmcli.arrays import Array, Floats
from svmcli.errors import DataError, UsageError, listing
from svmcli.io.chunks import Request
from svmcli.io.objects import records_of
from svmcli.io.options import ReadOptions
from svmcli.io.output import open_output
from svmcli.io.sources import open_bytes
from svmcli.io.values import category
from svmcli.kernels.choice import KernelChoice
from svmcli.model import file, training
from svmcli.model.model import Model, Predictions
from svmcli.model.options import TrainingOptions

Path = str | os.PathLike[str]

_pools = cache(ThreadpoolController)


@contextmanager
def _computing(threads: int | None) -> Iterator[None]:
    """BLAS adds up in an order that depends on its threads, so we do the threading ourselves."""
    with _pools().limit(limits=1, user_api="blas"), parallel.threads(threads):
        yield


class TrainedModel:
    """A model as `svm train` makes it. Of two `classes`, the second is the positive one.

    Records are strings, rows of numbers, a SciPy sparse matrix, a data frame or other mapping of
    columns, or a list of dicts.
    """

    def __init__(self, model: Model, threads: int | None = None) -> None:
        self._model, self.threads = model, threads

    def __repr__(self) -> str:
        return f"<TrainedModel of {listing(self.classes)} with {self.kernel}>"

    @property
    def classes(self) -> list[str]:
        return list(self._model.classes)

    @property
    def kernel(self) -> str:
        """The resolved expression."""
        return str(self._model.kernel)

    def predict(self, X: Any) -> Array:
        """Each record's label."""
        return np.array(self.classes)[self._predictions(X).chosen]

    def decision_function(self, X: Any) -> Floats:
        """Each record's score for the positive class, or with more classes a column for each."""
        scores = self._predictions(X).class_scores
        return scores[:, 1] if len(self.classes) == 2 else scores

    def predict_proba(self, X: Any) -> Floats:
        """Each record's probabilities, with a column for each class."""
        if (probabilities := self._predictions(X).probabilities) is None:
            raise UsageError("this model is not calibrated, so it has no probabilities")
        return probabilities

    def save(self, path: Path) -> None:
        """Writes the model file that the `svm` commands read."""
        with open_output(os.fspath(path)) as stream:
            stream.write(file.dumps(self._model))

    def _predictions(self, X: Any) -> Predictions:
        with _computing(self.threads):
            return self._model.predict(
                records_of(X, Request(ReadOptions(), {}, self._model.schema))
            )


def load(path: Path, threads: int | None = None) -> TrainedModel:
    """Reads a model file. Scoring uses `threads`, or else every core."""
    with open_bytes(os.fspath(path)) as stream, _computing(threads):
        return TrainedModel(file.loads(stream.read(), os.fspath(path)), threads)


class NotFittedError(UsageError, AttributeError):
    """`fit` has not been called yet."""


class SVMClassifier:
    """Trains as `svm train` does, behind scikit-learn's estimator interface.

    The parameters are that command's options, and None leaves the choice to training. `kernel` is
    an expression, such as "gkm(l=10, k=6)". `kinds` gives columns their types: {"sex": "nominal"}.
    """

    def __init__(
        self,
        kernel: str | None = None,
        *,
        C: Any = None,
        nu: float | None = None,
        class_weight: Any = None,
        multiclass: str | None = None,
        calibration: str | None = None,
        folds: int = 5,
        decide: str | None = None,
        raw: bool = False,
        solver: str = "auto",
        tol: float = 0.001,
        penalty: str = "l2",
        kinds: Mapping[str, str] | None = None,
        memory: int = 1 << 30,
        seed: int = 0,
        threads: int | None = None,
    ) -> None:
        self.kernel, self.C, self.nu, self.class_weight = kernel, C, nu, class_weight
        self.multiclass, self.calibration, self.folds = multiclass, calibration, folds
        self.decide, self.raw, self.solver, self.tol = decide, raw, solver, tol
        self.penalty, self.kinds, self.memory = penalty, kinds, memory
        self.seed, self.threads = seed, threads

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}

    def set_params(self, **params: Any) -> Self:
        if unknown := params.keys() - self.get_params().keys():
            raise UsageError(f"no parameter is named {listing(sorted(unknown))}")
        vars(self).update(params)
        return self

    def __repr__(self) -> str:
        usual = inspect.signature(type(self)).parameters
        given = (f"{k}={v!r}" for k, v in self.get_params().items() if v != usual[k].default)
        return f"{type(self).__name__}({', '.join(given)})"

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Records of one of the `groups` stay in one fold of the calibration."""
        classes, targets = _classes(y)
        names = [str(label) for label in classes]
        if len(set(map(category, names))) < len(names):
            raise DataError(f"has labels that differ only in spelling: {listing(classes)}", "y")
        options = self._options(positive=names[1] if len(names) == 2 else None)
        records = records_of(
            X, Request(ReadOptions(kinds=self.kinds or {}), options.kernel.wanted())
        )
        for name, values in (("y", targets), ("sample_weight", sample_weight), ("groups", groups)):
            if values is not None and np.shape(values) != (len(records),):
                raise DataError(f"needs one value for each of the {len(records)} records", name)
        weights = None if sample_weight is None else np.asarray(sample_weight, np.float64)
        if weights is not None and not (np.isfinite(weights) & (weights >= 0)).all():
            raise DataError("must be numbers, 0 or more", "sample_weight")
        records = replace(
            records,
            labels=[names[target] for target in targets.tolist()],
            weights=weights,
            reading=records.reading | {"classes": names},
            groups=None if groups is None else list(map(str, groups)),
        )
        with _computing(self.threads):
            self.model_ = TrainedModel(training.train(records, options), self.threads)
        learned = self.model_.classes  # without a class whose records all weigh nothing
        self.classes_ = classes[[name in learned for name in names]]
        self._order = [learned.index(name) for name in names if name in learned]
        return self

    def predict(self, X: Any) -> Array:
        chosen = self._fitted._predictions(X).chosen
        return self.classes_[np.argsort(self._order)[chosen]]

    def decision_function(self, X: Any) -> Floats:
        """For two classes, the score of `classes_[1]`; for more, a column for each."""
        scores = self._fitted._predictions(X).class_scores[:, self._order]
        return scores[:, 1] if len(self.classes_) == 2 else scores

    @property
    def predict_proba(self) -> Any:
        """`predict_proba(X)`. It is absent without calibration, which scikit-learn looks for."""
        if self.calibration == "none" or (self.raw and self.calibration is None):
            raise AttributeError("predict_proba needs calibration")

        def predict_proba(X: Any) -> Floats:
            return self._fitted.predict_proba(X)[:, self._order]

        return predict_proba

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The accuracy."""
        return float(np.average(self.predict(X) == np.asarray(y), weights=sample_weight))

    def save(self, path: Path) -> None:
        """Writes the model file that the `svm` commands read."""
        self._fitted.save(path)

    @property
    def _fitted(self) -> TrainedModel:
        if not hasattr(self, "model_"):
            raise NotFittedError("this SVMClassifier is not fitted yet; call fit first")
        return self.model_

    def _options(self, positive: str | None) -> TrainingOptions:
        given = {name: _plain(value) for name, value in self.get_params().items()}
        own = {name: given[name] for name in given.keys() - {"kernel", "kinds", "threads"}}
        if isinstance(weights := self.class_weight, Mapping):
            own["class_weight"] = {str(key): _plain(weights[key]) for key in weights}
        return TrainingOptions(KernelChoice(given["kernel"]), positive=positive, **own)

    def __sklearn_tags__(self) -> Any:
        """Only scikit-learn calls this, so importing it here adds no dependency."""
        from sklearn.utils import ClassifierTags, InputTags, Tags, TargetTags

        return Tags(
            estimator_type="classifier",
            target_tags=TargetTags(required=True),
            classifier_tags=ClassifierTags(),
            input_tags=InputTags(one_d_array=True, sparse=True, string=True, allow_nan=True),
        )


def _classes(y: Any) -> tuple[Array, Array]:
    labels = np.asarray(y)
    if labels.ndim != 1 or any(label is None or label != label for label in labels.tolist()):
        raise DataError("needs one label for each record", "y")
    return np.unique(labels, return_inverse=True)


def _plain(value: Any) -> Any:
    """A search over a NumPy array hands over NumPy's scalars, which a model file cannot hold."""
    return value.item() if isinstance(value, np.generic) else value
