"""How a command is declared: as sections of options, which also lay out its help.

    @command(INPUTS, Section("Output", OUTPUT), READING, examples=["svm count a.csv"])
    def count(paths, output, reading): ...

Each command also gets -q, -v and --threads, and has its paths checked before it starts.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import click

from svmcli import parallel
from svmcli.cli.paths import check_paths
from svmcli.errors import UsageError
from svmcli.report import messages


def option(names: str, help: str, **settings: Any) -> click.Option:
    """`names` holds the flags, then the argument's name if that differs: "--keep kept"."""
    return click.Option(names.split(), help=help, **settings)


def flag(names: str, help: str) -> click.Option:
    return option(names, help, is_flag=True)


def choice(names: str, choices: Sequence[str], help: str, **settings: Any) -> click.Option:
    """A short list of choices stands beside the flag, and a long one after its help."""
    spelled = "|".join(choices)
    if len(spelled) > 16:
        spelled, help = "NAME", f"{help} One of: {', '.join(choices)}."
    return option(names, help, type=click.Choice(choices), metavar=spelled, **settings)


def was_given(name: str) -> bool:
    source = click.get_current_context().get_parameter_source(name)
    return source is click.core.ParameterSource.COMMANDLINE


class Section:
    """Options under one heading.

    Each is an argument of the command's function, unless the section has `into`. Then those that
    the user gave are passed to `build`, and its result is the one argument of that name.
    """

    def __init__(
        self,
        title: str,
        *options: click.Option,
        into: str | None = None,
        build: Callable[..., Any] = dict,
    ) -> None:
        self.title, self.into, self.build = title, into, build
        self.options = {str(each.name): each for each in options}

    def without(self, *names: str) -> Section:
        kept = (each for name, each in self.options.items() if name not in names)
        return Section(self.title, *kept, into=self.into, build=self.build)

    def only(self, *names: str) -> Section:
        return self.without(*(self.options.keys() - names))

    def given(self) -> list[str]:
        """The flags of this section that are on the command line."""
        return [each.opts[-1] for name, each in self.options.items() if was_given(name)]

    def refuse(self, reason: str) -> None:
        """An option that would have no effect is an error, never ignored."""
        if flags := self.given():
            raise UsageError(f"{', '.join(flags)} cannot be used {reason}")

    def gather(self, values: dict[str, Any]) -> None:
        if self.into:
            own = {name: values.pop(name) for name in self.options}
            values[self.into] = self.build(**{k: v for k, v in own.items() if was_given(k)})


GENERAL = Section(
    "General",
    option(
        "--threads",
        "Threads to use. Default: all available cores. The results are the same.",
        type=click.IntRange(1, 4096),
        metavar="N",
    ),
    option("-q --quiet", "Drop summaries and progress; -qq drops warnings too.", count=True),
    option("-v --verbose", "Add detail.", count=True),
)


class Command(click.Command):
    def __init__(
        self,
        function: Callable[..., None],
        parts: Sequence[Section | click.Argument],
        examples: Sequence[str],
    ) -> None:
        self.examples = examples
        self.sections = [*(part for part in parts if isinstance(part, Section)), GENERAL]
        arguments = [part for part in parts if isinstance(part, click.Argument)]
        options = [each for section in self.sections for each in section.options.values()]
        super().__init__(
            function.__name__.rstrip("_"),
            callback=function,
            params=[*arguments, *options],
            help=function.__doc__,
        )

    def invoke(self, ctx: click.Context) -> None:
        assert self.callback is not None
        values = dict(ctx.params)
        verbosity = values.pop("verbose") - values.pop("quiet")
        with messages.spoken_at(verbosity), parallel.threads(values.pop("threads")):
            for section in self.sections:
                section.gather(values)
            check_paths(ctx)
            self.callback(**values)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Examples"):
            formatter.write("".join(f"  {example}\n" for example in self.examples))
        for section in self.sections:
            rows = [(_spelling(each, ctx), each.help or "") for each in section.options.values()]
            if section is GENERAL:
                rows.append(("-h, --help", "Show this help."))
            with formatter.section(section.title):
                formatter.write_dl(rows, col_max=32)


def takes_value(each: click.Option) -> bool:
    return not (each.is_flag or each.count)


def _spelling(each: click.Option, context: click.Context) -> str:
    flags = ", ".join([*each.opts, *each.secondary_opts])
    return f"{flags} {each.make_metavar(context)}" if takes_value(each) else flags


def command(
    *parts: Section | click.Argument, examples: Sequence[str]
) -> Callable[[Callable[..., None]], Command]:
    return lambda function: Command(function, parts, examples)
