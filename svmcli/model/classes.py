"""From labels to ordered classes and the weights of their records."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from svmcli.arrays import Floats, Indices
from svmcli.errors import DataError, listing, warn
from svmcli.model.options import TrainingOptions
from svmcli.records import Records

ONE_CLASS = ["outlier", "inlier"]
MAX_CLASSES = 10_000

_POSITIVE = re.compile(r"\+?1(\.0*)?|\+|pos|positives?|true|yes", re.IGNORECASE)
_NEGATIVE = re.compile(
    r"(0|-1)(\.0*)?|-|neg|negatives?|no|false|controls?|background|random", re.IGNORECASE
)
_NEGATION = re.compile(r"(?:non|not|un)[-_ ]?(.+)", re.IGNORECASE)


def usable(records: Records, options: TrainingOptions) -> Records:
    """Without the records that weigh nothing, or whose class is too rare."""
    keep = np.ones(len(records), np.bool_) if records.weights is None else records.weights > 0
    if options.one_class:
        records = replace(records, labels=None)
    elif records.labels is None:
        raise DataError("training needs labels")
    else:
        counts = Counter(records.labels)
        if rare := sorted(name for name, n in counts.items() if n < options.min_class_size):
            warn(f"left out for having under {options.min_class_size} records: {listing(rare)}")
            keep &= [counts[label] >= options.min_class_size for label in records.labels]
    return records if keep.all() else records.take(np.flatnonzero(keep))


def usable_validation(records: Records, classes: Sequence[str]) -> Records:
    """Without the records of classes that training lacks."""
    found = set(records.labels or ())
    if strangers := sorted(found - set(classes)):
        warn(
            f"the validation records of {listing(strangers)} are unused: training has no such class"
        )
    if len(found.intersection(classes)) < 2:
        raise DataError("the validation records must hold at least two of the training classes")
    known = np.flatnonzero(class_indices(records.labels or (), classes) >= 0)
    return records.take(known) if strangers else records


def order_classes(records: Records, positive: str | None) -> list[str]:
    """Sorted; but of two classes, the positive one is last."""
    classes = sorted(set(records.labels or ()), key=_sort_key)
    if len(classes) < 2:
        found = f"every record is {classes[0]!r}" if classes else "no records are left"
        raise DataError(f"training needs at least two classes, but {found}; or use --one-class")
    if len(records) >= 10 and len(classes) > 0.9 * len(records):
        raise DataError(
            f"nearly every label is unique ({len(classes)} in {len(records)} records), as ids or "
            "measurements are; check which field is the label"
        )
    if len(classes) > MAX_CLASSES:
        raise DataError(
            f"{len(classes):,} classes are over the limit of {MAX_CLASSES:,}; check which field is "
            "the label, or drop the rare ones with --min-class-size"
        )
    if len(classes) > 2:
        if positive is not None:
            raise DataError(f"--positive needs two classes, but there are {len(classes)}")
        return classes
    if positive is None:
        by_file = records.reading.get("label_from") == "filename"
        fallback = records.labels[0] if records.labels and by_file else classes[1]
        positive = _positive_by_name(classes) or fallback
    return sorted(classes, key=find_class(positive, classes, "--positive").__eq__)


def find_class(name: str, classes: Sequence[str], option: str) -> str:
    for known in (name, *classes):
        if known in classes and _sort_key(known)[:2] == _sort_key(name)[:2]:
            return known
    raise DataError(f"{option} names {name!r}, but the classes are {listing(classes)}")


def class_indices(labels: Sequence[str], classes: Sequence[str]) -> Indices:
    """-1 for a label that is not among the classes."""
    places = {name: place for place, name in enumerate(classes)}
    return np.array([places.get(label, -1) for label in labels], np.int64)


def class_weights(classes: Sequence[str], targets: Indices, options: TrainingOptions) -> Floats:
    weights = np.ones(len(classes))
    if options.class_weight == "balanced":
        return len(targets) / (len(classes) * np.bincount(targets))
    if isinstance(options.class_weight, Mapping):
        for name, weight in options.class_weight.items():
            weights[classes.index(find_class(name, classes, "--class-weight"))] = weight
    return weights


def record_weights(records: Records, classes: Sequence[str], by_class: Floats) -> Floats:
    """Each record's own weight times its class's. Unlabelled records are of the last class."""
    weights = by_class[class_indices(records.labels or [classes[-1]] * len(records), classes)]
    return weights if records.weights is None else weights * records.weights


def _sort_key(label: str) -> tuple[bool, float | str, str]:
    """Numbers by value, before words."""
    if re.fullmatch(r"[-+]?[0-9]+(\.[0-9]*)?", label):
        return False, float(label), label
    return True, label, label


def _positive_by_name(classes: Sequence[str]) -> str | None:
    def positivity(name: str, other: str) -> int:
        negation = _NEGATION.fullmatch(name)
        negates = negation is not None and other.casefold() == negation[1].casefold()
        negative = _NEGATIVE.fullmatch(name) or negates or re.match(r"non[-_ ]", name, re.I)
        # Against another number, 1 is only a code: of 1 and 2, the last is positive.
        if _POSITIVE.fullmatch(name) and _sort_key(other)[0]:
            return 1
        return -1 if negative else 0

    first, second = positivity(*classes), positivity(*classes[::-1])
    return None if first == second else classes[first < second]
