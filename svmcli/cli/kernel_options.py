"""The options that choose a kernel, gathered into `kernel: KernelChoice`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from svmcli.cli.command import Section, choice, option
from svmcli.cli.paths import protect
from svmcli.cli.values import NUMBER
from svmcli.kernels.registry import FAMILIES

if TYPE_CHECKING:
    from svmcli.kernels.choice import KernelChoice


class KernelExpression(click.types.StringParamType):
    """Any text, though shells offer the kernels' names."""

    name = "kernel"
    choices = tuple(FAMILIES)


def kernel_choice(expression: str | None = None, **flags: Any) -> KernelChoice:
    from svmcli.kernels.choice import KernelChoice

    chosen = KernelChoice(expression, flags)
    if chosen.files:
        protect(list(chosen.files))
    return chosen


def _whole(names: str, help: str) -> click.Option:
    return option(names, help, type=int, metavar="N")


def kernel_section(flags: str = "--kernel") -> Section:
    return Section(
        "Choosing a kernel",
        option(
            f"{flags} expression",
            "A name, or an expression such as 'gkm(l=10, k=6) + 0.5 * positional(k=6)'. "
            f"Default: from the column types. Names: {', '.join(FAMILIES)}.",
            type=KernelExpression(),
        ),
        _whole(
            "-k", "Substring length; for gkm, the informative positions. Alone, means spectrum."
        ),
        _whole("-l", "Word length of gkm."),
        _whole("--mismatches", "Mismatches allowed by mismatch, and gkm's d."),
        choice("--strand", ("forward", "both"), "Whether reverse complements count too."),
        _whole("--ngrams", "The longest run of words that bow counts."),
        choice("--weighting", ("count", "binary", "tfidf", "nb"), "How bow weighs a word."),
        _whole("--degree", "Degree of poly or anova."),
        option("--gamma", "Scale of rbf, poly or sigmoid.", type=NUMBER),
        option("--sigma", "Width of rbf, in place of gamma = 1 / (2 sigma^2).", type=NUMBER),
        option("--coef0", "Constant term of poly or sigmoid.", type=NUMBER),
        option(
            "--normalize/--no-normalize",
            "Cosine-normalise sequence, text and set kernels. Default: on when learning.",
            default=None,
        ),
        option(
            "--scale/--no-scale",
            "Standardise numeric columns. Default: on when learning from a table.",
            default=None,
        ),
        into="kernel",
        build=kernel_choice,
    )


KERNEL = kernel_section()
