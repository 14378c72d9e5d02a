from __future__ import annotations

from typing import TYPE_CHECKING

from svmcli.cli.command import Section, command
from svmcli.cli.fitting import KERNEL_OF_MODEL, fitted
from svmcli.cli.kernel_options import kernel_section
from svmcli.cli.options import OUTPUT, to_option
from svmcli.cli.paths import INPUTS, refuse_terminal, result_stream
from svmcli.cli.reading_options import READING
from svmcli.io.options import ReadOptions
from svmcli.io.output import output_format
from svmcli.report.messages import remark
from svmcli.report.tables import Table

if TYPE_CHECKING:
    from svmcli.kernels.choice import KernelChoice

FORMATS = ("tsv", "csv", "svmlight", "npz")


@command(
    INPUTS,
    Section("Model and output", KERNEL_OF_MODEL, OUTPUT, to_option(FORMATS)),
    kernel_section("--encoding --kernel"),
    READING,
    examples=[
        "svm featurize --encoding spectrum -k 2 seqs.fasta",
        "svm featurize --encoding bow --weighting tfidf notes.txt -o notes.npz",
        "svm featurize -m live.model today.csv --to svmlight",
    ],
)
def featurize(
    *,
    paths: tuple[str, ...],
    model_path: str | None,
    output: str | None,
    to: str | None,
    kernel: KernelChoice,
    reading: ReadOptions,
) -> None:
    """Write each record's explicit features: raw counts and unscaled numbers unless you ask."""
    from svmcli.io.matrices import check_table_size, write_features

    to = output_format(output, to, FORMATS)
    if to == "npz":
        refuse_terminal(output, "npz")
    if (named := kernel.named()) and not named.explicit:
        raise named.no_features()
    records, encoding, gram = fitted(paths, reading, kernel, model_path, explicit=True)
    if gram.features is None:
        raise encoding.no_features()
    names = []
    if to in ("tsv", "csv"):
        check_table_size(len(records), gram.features.width)
        names = encoding.feature_names()
    with result_stream(output) as stream:
        write_features(stream, records, names, gram.features, to)
    facts: list[tuple[str, str | int]] = [
        ("records", len(records)),
        ("features", gram.features.width),
        ("kernel", str(encoding)),
    ]
    remark(Table("", facts))
