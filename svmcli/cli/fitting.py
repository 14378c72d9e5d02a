"""Records with a kernel, for the commands that look at data without learning its labels."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from svmcli.cli.kernel_options import KERNEL
from svmcli.cli.options import model_option
from svmcli.cli.paths import load_model
from svmcli.cli.reading_options import read_for
from svmcli.io.options import ReadOptions

if TYPE_CHECKING:
    from svmcli.kernels.base import Kernel
    from svmcli.kernels.choice import KernelChoice
    from svmcli.kernels.gram import Gram
    from svmcli.records import Records

KERNEL_OF_MODEL = model_option("Use this model's kernel, with its vocabulary and scaling.")


def fitted(
    paths: Sequence[str],
    reading: ReadOptions,
    choice: KernelChoice,
    model_path: str | None,
    *,
    explicit: bool = False,
) -> tuple[Records, Kernel, Gram]:
    """The kernel is the model's, or else is fitted to these records with the textbook values.

    With `explicit`, a kernel that the user did not name gives way to the features beneath it.
    """
    from svmcli.analysis.tally import Tally
    from svmcli.io.reading import read_records
    from svmcli.kernels.vector import Curved

    if model_path:
        KERNEL.refuse("with -m, which takes the model's kernel")
        model = load_model(model_path)
        records, kernel = read_for(model.schema, paths, reading, "optional"), model.kernel
        while explicit and isinstance(kernel, Curved):
            kernel = kernel.parts[0]
        gram = kernel.bind(records)
    else:
        records = read_records(paths, reading, labels="optional", wanted=choice.wanted())
        choice = choice.explicit_for(records) if explicit else choice
        kernel, gram = choice.fit(records, learning=False)
    Tally.of(records, gram.coverage).warn()
    return records, kernel, gram
