"""The options of the machine, gathered into `training`: fields of `TrainingOptions`, by name."""

from typing import Any

import click

from svmcli.cli.command import Section, choice, flag, option
from svmcli.cli.options import SEED
from svmcli.cli.values import CLASS_WEIGHT, COST, COUNT, NUMBER, SIZE
from svmcli.errors import UsageError


def _training_fields(**given: Any) -> dict[str, Any]:
    if weights := given.get("class_weight"):
        if "balanced" in weights and len(weights) > 1:
            raise UsageError("--class-weight takes either 'balanced' or CLASS=W, not both")
        given["class_weight"] = "balanced" if "balanced" in weights else dict(weights)
    return given


TRAINING = Section(
    "Training",
    option(
        "-C C",
        "The cost of a margin violation: a positive number, inf for a hard margin, or auto "
        "(default), one over the data's spread in feature space.",
        type=COST,
    ),
    option(
        "--class-weight",
        "Weigh a class (repeatable), or give 'balanced' to offset unequal class sizes.",
        type=CLASS_WEIGHT,
        multiple=True,
    ),
    option("--positive", "Which of two classes gets positive scores.", metavar="CLASS"),
    option("--min-class-size", "Drop classes with fewer records.", type=COUNT, metavar="N"),
    choice(
        "--multiclass",
        ("ovr", "ovo", "dag", "ecoc", "crammer-singer"),
        "Default: ovr where the kernel has a fast product, else ovo.",
    ),
    choice("--calibration", ("sigmoid", "none"), "Fit probabilities (default), or skip that."),
    option(
        "--folds", "Folds for held-out scores. Default: 5.", type=click.IntRange(2), metavar="N"
    ),
    choice(
        "--decide",
        ("probability", "score"),
        "The label is the most probable class (default), or follows the scores.",
    ),
    flag("--raw", "Textbook values: raw counts, no scaling, C = 1 and no calibration."),
    option("--nu", "Train a nu-SVM, with this in place of -C.", type=NUMBER),
    flag("--one-class", "Detect novelty, without labels."),
    choice("--penalty", ("l2", "l1"), "l1 gives a sparse linear model. Default: l2."),
    choice("--solver", ("auto", "smo", "coordinate", "gradient"), "All reach the same optimum."),
    option("--tol", "How close to the optimum to stop. Default: 0.001.", type=NUMBER),
    option("--memory", "The budget for cached kernel values, such as 2G.", type=SIZE),
    SEED,
    into="training",
    build=_training_fields,
)
