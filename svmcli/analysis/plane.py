"""Records of two numeric features, as points in a plane."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from svmcli.arrays import Floats
from svmcli.features.columns import number_matrix
from svmcli.records import Column, Kind, Records
from svmcli.sparse import Sparse


@dataclass(frozen=True)
class Plane:
    names: list[str]
    points: Floats
    source: Records

    @classmethod
    def of(cls, records: Records) -> Plane | None:
        """From two numeric columns, or svmlight's features 1 and 2; otherwise None."""
        columns = records.columns
        kinds = [column.kind for column in columns]
        if kinds == [Kind.NUMERIC] * 2:
            return cls([column.name for column in columns], number_matrix(columns), records)
        if kinds == [Kind.VECTOR] and set(np.unique(columns[0].values.columns)) == {1, 2}:
            points = columns[0].values.with_width(3).dense()[:, 1:]
            return cls(["feature 1", "feature 2"], points, records)
        return None

    def records_at(self, points: Floats) -> Records:
        """Other points, in the columns that these came from."""
        columns = self.source.columns
        values = list(np.ascontiguousarray(points.T))
        if len(columns) == 1:
            values = [Sparse.from_dense(np.column_stack([np.zeros(len(points)), points]))]
        placed = (Column(c.name, c.kind, own) for c, own in zip(columns, values, strict=True))
        return Records([""] * len(points), tuple(placed))
