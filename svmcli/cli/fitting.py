"""Records with a kernel, for the commands that look at data without learning its labels."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from svmcli.cli.kernel_options import KERNEL
from svmcli.cli.options import model_option
from svmcli.cli.paths import load_model
from svmcli.cli.reading_options import refuse_column_choices
from svmcli.errors import DataError
from svmcli.io.options import ReadOptions

if TYPE_CHECKING:
    from svmcli.kernels.base import Kernel
    from svmcli.kernels.choice import KernelChoice
    from svmcli.kernels.gram import Gram
    from svmcli.records import Records

KERNEL_OF_MODEL = model_option("Use this model's kernel, with its vocabulary and scaling.")


def fitted(
    paths: Sequence[str], reading: ReadOptions, choice: KernelChoice, model_path: str | None
) -> tuple[Records, Kernel, Gram]:
    """The kernel is the model's, or else is fitted to these records with the textbook values."""
    from svmcli.analysis.tally import Tally
    from svmcli.io.reading import read_records

    if model_path:
        reason = "with -m, which takes the model's kernel and columns"
        KERNEL.refuse(reason)
        refuse_column_choices(reason)
        model = load_model(model_path)
        records = read_records(paths, reading, labels="optional", schema=model.schema)
        kernel, gram = model.kernel, model.kernel.bind(records)
    else:
        records = read_records(paths, reading, labels="optional", wanted=choice.wanted())
        if not len(records):
            raise DataError("the input has no records")
        kernel, gram = choice.fit(records, learning=False)
    Tally.of(records, gram.coverage).warn()
    return records, kernel, gram
