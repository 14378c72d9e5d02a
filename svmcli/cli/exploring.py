"""What `embed` and `cluster` share: they learn from records, but never from their labels."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from svmcli import progress
from svmcli.cli.command import Section, flag, option, was_given
from svmcli.cli.fitting import fitted
from svmcli.cli.options import SEED
from svmcli.cli.values import SIZE
from svmcli.errors import UsageError
from svmcli.io.options import ReadOptions

if TYPE_CHECKING:
    from svmcli.kernels.base import Kernel
    from svmcli.kernels.choice import KernelChoice
    from svmcli.kernels.gram import Gram
    from svmcli.records import Records

COMPUTING = Section(
    "Computing",
    flag("--raw", "Textbook values: raw counts, no scaling, and gamma 1."),
    option(
        "--memory",
        "The kernel matrix is kept only if it fits in this. Default: 1G.",
        type=SIZE,
        default=1 << 30,
    ),
    SEED,
)


@dataclass(frozen=True)
class View:
    kernel: Kernel
    gram: Gram


def read_views(
    paths: Sequence[str],
    reading: ReadOptions,
    choices: Sequence[KernelChoice],
    model_path: str | None,
    raw: bool,
) -> tuple[Records, list[View]]:
    """The records under each kernel. A first one left to the columns takes those left over."""
    from svmcli.analysis.tally import Tally
    from svmcli.io.reading import read_records
    from svmcli.kernels.algebra import Sum
    from svmcli.kernels.choice import warn_of_unread

    named = Sum(parts=tuple(filter(None, (choice.named() for choice in choices))))
    if named.uses_labels or choices[0].flags.get("weighting") == "nb":
        raise UsageError('weighting="nb" uses the labels, which this command does not learn from')
    if model_path and was_given("raw"):
        raise UsageError("--raw cannot be used with -m, which takes the model's kernel")

    def fit(choice: KernelChoice, taken: set[str]) -> View:
        left = tuple(c for c in records.columns if choice.named() or c.name not in taken)
        unlabelled = replace(records, columns=left or records.columns, labels=None)
        with progress.task("Encoding the records"):
            view = View(*choice.fit_view(unlabelled, learning=not raw))
        Tally.of(records, view.gram.coverage).warn()
        return view

    if model_path:
        records, kernel, gram = fitted(paths, reading, choices[0], model_path)
        if not kernel.knows_lengths:
            raise UsageError("a model of a precomputed matrix cannot compare new records")
        return records, [View(kernel, gram), *(fit(choice, set()) for choice in choices[1:])]
    records = read_records(paths, reading, labels="optional", wanted=named.wanted())
    views = [fit(choice, set()) for choice in choices[1:]]
    views.insert(0, fit(choices[0], _columns_read(views)))
    warn_of_unread(records, _columns_read(views))
    return records, views


def _columns_read(views: Sequence[View]) -> set[str]:
    return {name for view in views for name in view.kernel.columns_read()}


def identities(records: Records) -> dict[str, Any]:
    """The columns that each row starts with."""
    return {"id": records.ids} | ({} if records.labels is None else {"label": records.labels})
