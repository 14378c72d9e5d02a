from __future__ import annotations

import os
import time
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from svmcli.cli.command import Section, command, option
from svmcli.cli.kernel_options import KERNEL
from svmcli.cli.paths import (
    INPUTS,
    SOURCE,
    TARGET,
    check_target,
    load_model,
    refuse_terminal,
    write_result,
)
from svmcli.cli.reading_options import READING_TO_LEARN, WEIGHTS_AND_GROUPS, check_columns
from svmcli.cli.training_options import TRAINING
from svmcli.errors import UsageError
from svmcli.io.options import ReadOptions
from svmcli.io.sources import split_name
from svmcli.report.messages import is_verbose, summarize

if TYPE_CHECKING:
    from svmcli.io.reading import Labels
    from svmcli.kernels.choice import KernelChoice
    from svmcli.model.options import TrainingOptions
    from svmcli.records import Kind, Records, Schema

MODEL_OUTPUT = option(
    "-o --output",
    "Where to write the model; - is stdout. Default: the input's name with .model, here.",
    type=TARGET,
    metavar="PATH",
)
FILES = Section(
    "Files",
    MODEL_OUTPUT,
    option("--like", "Take this model's columns and options.", type=SOURCE, metavar="MODEL"),
    option(
        "--validation",
        "Calibrate on these labelled records instead of on folds.",
        type=SOURCE,
        metavar="FILE",
    ),
)


@command(
    INPUTS,
    FILES,
    KERNEL,
    TRAINING,
    READING_TO_LEARN,
    examples=[
        "svm train --kernel spectrum -k 2 seqs.fasta",
        "svm train peaks.fa background.fa --kernel 'gkm(l=10, k=6)' -o peaks.model",
        "svm train tickets.csv --label-column queue -o live.model",
        "svm train this_month.csv --like live.model -o new.model",
    ],
)
def train(
    *,
    paths: tuple[str, ...],
    output: str | None,
    like: str | None,
    validation: str | None,
    kernel: KernelChoice,
    training: dict[str, Any],
    reading: ReadOptions,
) -> None:
    """Learn a model from labelled records, and write it as one self-contained file."""
    from svmcli.model import training as learning
    from svmcli.model.file import dumps
    from svmcli.model.options import TrainingOptions
    from svmcli.report.models import model_tables

    started = time.monotonic()
    output = model_destination(output, paths[0])
    if like:
        earlier = load_model(like)
        options, schema = _overridden(earlier.options, kernel, training), earlier.schema
        check_columns(reading, earlier.schema)
        reading = _with_earlier_roles(reading, earlier.schema.reading)
    else:
        options, schema = TrainingOptions(kernel, **training), None
    if validation and ("folds" in training or options.one_class):
        raise UsageError("--validation cannot be used with --folds or --one-class")
    if (validation or "folds" in training) and not options.calibrates:
        raise UsageError("--validation and --folds are for calibration, which is switched off")

    labels: Labels = "ignored" if options.one_class else "required"
    wanted = options.kernel.wanted()
    records, held_out = read_to_learn(paths, reading, wanted, validation, labels, schema)
    model = learning.train(records, options, held_out)
    write_result(output, dumps(model))

    where = [("model", "stdout" if output == "-" else output)]
    if is_verbose():
        where.append(("time", f"{time.monotonic() - started:.2f} s"))
    summarize(*model_tables(model, where, in_full=is_verbose()))


def read_to_learn(
    paths: tuple[str, ...],
    reading: ReadOptions,
    wanted: dict[str | None, tuple[Kind, ...]],
    validation: str | None,
    labels: Labels = "required",
    schema: Schema | None = None,
) -> tuple[Records, Records | None]:
    """The training records, and the validation records if there are any."""
    from svmcli.io.reading import read_records

    records = read_records(paths, reading, labels=labels, wanted=wanted, schema=schema)
    roles = {name: value for name in WEIGHTS_AND_GROUPS if (value := getattr(reading, name))}
    records = replace(records, reading=records.reading | roles)
    if not validation:
        return records, None
    plain = replace(reading, weight_column=None, group_column=None, group_regex=None)
    return records, read_records([validation], plain, labels="required", schema=records.schema)


def model_destination(output: str | None, first_input: str) -> str:
    """Where the model goes, checked before the long work starts."""
    if output is None:
        is_pipe = first_input in ("-", "/dev/stdin") or Path(first_input).is_fifo()
        name = "svm" if is_pipe else split_name(os.path.abspath(first_input))[0]
        output = f"{name}.model"
        check_target(output)
    refuse_terminal(output, "a model")
    return output


def _overridden(
    options: TrainingOptions, kernel: KernelChoice, training: dict[str, Any]
) -> TrainingOptions:
    """What is on the command line wins, also over the option that it takes the place of."""
    if kernel.expression is None:
        flags = dict(options.kernel.flags)
        if kernel.flags.keys() & {"gamma", "sigma"}:
            flags = {key: value for key, value in flags.items() if key not in ("gamma", "sigma")}
        kernel = replace(options.kernel, flags=flags | dict(kernel.flags))
    if training.keys() & {"C", "nu"}:
        training = {"C": None, "nu": None} | training
    return replace(options, kernel=kernel, **training)


def _with_earlier_roles(reading: ReadOptions, earlier: dict[str, Any]) -> ReadOptions:
    if not (reading.group_column or reading.group_regex):
        groups: dict[str, Any] = {
            name: earlier.get(name) for name in ("group_column", "group_regex")
        }
        reading = replace(reading, **groups)
    return replace(reading, weight_column=reading.weight_column or earlier.get("weight_column"))
