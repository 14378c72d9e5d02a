"""The errors and warnings that users see. Any other exception is a bug of ours."""

import warnings
from collections.abc import Iterable


class SvmError(Exception):
    """A failure whose message names the cause and, where there is one, the remedy."""


class UsageError(SvmError, ValueError):
    """The options make no sense, alone or together."""


class DataError(SvmError, ValueError):
    """An input, a model or an output file cannot be used."""

    def __init__(self, message: str, source: str | None = None, line: int | None = None) -> None:
        place = [part for part in (source, line and f"line {line}") if part]
        super().__init__(f"{', '.join(place)}: {message}" if place else message)


class GateError(SvmError):
    """A figure missed a limit that the user set."""


class SvmWarning(UserWarning):
    """The run goes on, but its result may not be what the user meant."""


def warn(message: str) -> None:
    warnings.warn(message, SvmWarning, stacklevel=2)


def listing(names: Iterable[object], limit: int = 8) -> str:
    """The first few of `names`, quoted, for a message."""
    quoted = [repr(str(name)) for name in names]
    rest = f" and {len(quoted) - limit} more" if len(quoted) > limit else ""
    return ", ".join(quoted[:limit]) + rest
