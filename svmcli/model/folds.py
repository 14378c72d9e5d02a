"""Stratified folds that no group, duplicate or reverse complement straddles."""

from __future__ import annotations

import zlib
from collections.abc import Iterable

import numpy as np

from svmcli.arrays import Array, Indices
from svmcli.features.alphabets import reverse_complement
from svmcli.records import Column, Kind, Records


def fingerprints(records: Records) -> Array:
    """A 64-bit hash of each record's features, alike for a sequence and its reverse complement."""
    combined = np.zeros(len(records), np.uint64)
    for column in records.columns:
        combined = _mix(combined + _hashes(column))
    return combined


def assign_folds(records: Records, folds: int, seed: int) -> Indices:
    """Each record's fold. There are fewer than `folds` if there are fewer independent records."""
    units = _units(records)
    _, classes = np.unique(records.labels or np.zeros(len(records)), return_inverse=True)
    sizes = np.bincount(units)
    folds = min(folds, len(sizes))
    class_of_unit = np.empty(len(sizes), np.int64)
    class_of_unit[units] = classes
    order = np.random.default_rng(seed).permutation(len(sizes))
    order = order[np.argsort(-sizes[order], kind="stable")]

    # Larger units first, each to the fold that has least of its classes.
    held = np.zeros((classes.max() + 1, folds))
    fold_of_unit = np.empty(len(sizes), np.int64)
    members = np.split(classes[np.argsort(units, kind="stable")], np.cumsum(sizes)[:-1])
    for unit in order[sizes[order] > 1]:
        fold = np.lexsort((held.sum(axis=0), held[members[unit]].sum(axis=0)))[0]
        np.add.at(held[:, fold], members[unit], 1)
        fold_of_unit[unit] = fold

    # Then each class's single records level its folds out.
    singles = order[sizes[order] == 1]
    for index, counts in enumerate(held):
        dealt = singles[class_of_unit[singles] == index]
        heights = counts + np.arange(len(dealt))[:, None] + held.sum(axis=0) / (len(records) + 1)
        fold_of_unit[dealt] = np.argsort(heights, axis=None, kind="stable")[: len(dealt)] % folds
        counts += np.bincount(fold_of_unit[dealt], minlength=folds)
    return np.unique(fold_of_unit[units], return_inverse=True)[1]


def _units(records: Records) -> Indices:
    """Numbers the sets of records that are joined by being duplicates or by sharing a group."""
    _, units = np.unique(fingerprints(records), return_inverse=True)
    if records.groups is None:
        return units
    from scipy.sparse import coo_matrix
    from scipy.sparse.csgraph import connected_components

    groups = units.max() + 1 + np.unique(records.groups, return_inverse=True)[1]
    links = coo_matrix((np.ones(len(units)), (units, groups)), shape=(groups.max() + 1,) * 2)
    return np.unique(connected_components(links, directed=False)[1][units], return_inverse=True)[1]


def _hashes(column: Column) -> Array:
    values = column.values
    if column.kind is Kind.NUMERIC:
        return (values + 0.0).view(np.uint64)
    if column.kind is Kind.VECTOR:
        entries = _mix(_mix(values.columns.astype(np.uint64)) + values.values.view(np.uint64))
        sums = np.concatenate([np.zeros(1, np.uint64), np.cumsum(entries * (values.values != 0))])
        return np.diff(sums[values.offsets])
    if column.kind is Kind.SEQUENCE:
        return _text_hashes(min(value, reverse_complement(value)) for value in values)
    return _text_hashes(map("\0".join, values) if column.kind is Kind.SET else values)


def _text_hashes(texts: Iterable[str]) -> Array:
    encoded = (text.encode(errors="surrogatepass") for text in texts)
    return np.array([zlib.crc32(data) << 32 | zlib.crc32(data[::2]) for data in encoded], np.uint64)


def _mix(values: Array) -> Array:
    for multiplier in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
        values = (values ^ values >> np.uint64(31)) * np.uint64(multiplier)
    return values ^ values >> np.uint64(31)
