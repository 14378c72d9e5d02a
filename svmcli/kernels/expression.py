"""The kernel language.

sum     = product {"+" product}
product = factor {"*" factor}
factor  = number | "(" sum ")" | name ["(" [argument {"," argument}] ")"]
argument = name "=" value | sum | quoted text
"""

from __future__ import annotations

import json
import math
import re
from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any, NoReturn

from svmcli.errors import UsageError
from svmcli.kernels.algebra import Constant, Product, Sum, Weighted
from svmcli.kernels.base import Kernel
from svmcli.kernels.registry import ALIASES, FAMILIES

MAX_DEPTH = 32

_TOKEN = re.compile(
    r"""(?P<number>-?(?:[0-9]{1,300}\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
      | (?P<name>[^\W\d][\w-]*)
      | (?P<text>"(?:[^"\\]|\\.)*"|'[^']*')
      | (?P<mark>\S)""",
    re.VERBOSE,
)
_FLAG_ALIASES = {"mismatches": "d"}


def parse(expression: str, flags: Mapping[str, Any] | None = None) -> Kernel:
    """The kernel that `expression` names, with each flag set on every term that takes it."""
    parser = _Parser(expression, flags or {})
    kernel = parser.sum(0)
    if parser.peek():
        parser.fail("'+', '*' or the end")
    for flag in sorted(parser.flags.keys() - parser.flags_used):
        option = f"-{flag}" if len(flag) == 1 else f"--{flag}"
        raise UsageError(f"{option} does not apply to the kernel {expression}")
    return kernel


def parse_value(text: str) -> Any:
    """One parameter's value, as an expression spells it."""
    parser = _Parser(text, {})
    value = parser.value()
    return parser.fail("one value") if parser.peek() else value


def family(name: str) -> type[Kernel]:
    name = ALIASES.get(name.lower(), name.lower())
    if name not in FAMILIES:
        close = get_close_matches(name, FAMILIES, n=1)
        remedy = f"did you mean {close[0]}?" if close else f"choose from {', '.join(FAMILIES)}"
        raise UsageError(f"there is no kernel {name!r}; {remedy}")
    return FAMILIES[name].load()


def flag_parameter(kind: type[Kernel], flag: str) -> str | None:
    """The parameter of a family that a flag sets, if any."""
    name = flag if flag in kind.declared() else _FLAG_ALIASES.get(flag)
    return name if name in kind.declared() else None


class _Parser:
    def __init__(self, expression: str, flags: Mapping[str, Any]) -> None:
        self.expression, self.flags = expression, flags
        self.flags_used: set[str] = set()
        self.tokens = list(_TOKEN.finditer(expression))
        self.at = 0

    def peek(self, ahead: int = 0) -> str:
        """A mark itself, another token's type, or nothing at the end."""
        if self.at + ahead >= len(self.tokens):
            return ""
        token = self.tokens[self.at + ahead]
        return token.group() if token.lastgroup == "mark" else str(token.lastgroup)

    def accept(self, expected: str) -> str:
        if self.peek() != expected:
            return ""
        self.at += 1
        return self.tokens[self.at - 1].group()

    def fail(self, expected: str) -> NoReturn:
        found = "the end"
        if self.peek():
            token = self.tokens[self.at]
            found = f"{token.group()!r} at character {token.start() + 1}"
        raise UsageError(f"in the kernel {self.expression!r}: expected {expected}, found {found}")

    def sum(self, depth: int) -> Kernel:
        if depth > MAX_DEPTH:
            raise UsageError(f"the kernel expression is nested more than {MAX_DEPTH} deep")
        terms = [self.product(depth)]
        while self.accept("+"):
            terms.append(self.product(depth))
        return terms[0] if len(terms) == 1 else Sum(parts=tuple(terms))

    def product(self, depth: int) -> Kernel:
        factors = [self.factor(depth)]
        while self.accept("*"):
            factors.append(self.factor(depth))
        weight = math.prod(float(f.value) for f in factors if isinstance(f, Constant))
        kernels = tuple(f for f in factors if not isinstance(f, Constant))
        if not kernels:
            return Constant(value=weight)
        kernel = kernels[0] if len(kernels) == 1 else Product(parts=kernels)
        return kernel if weight == 1 else Weighted(parts=(kernel,), weight=weight)

    def factor(self, depth: int) -> Kernel:
        if number := self.accept("number"):
            if number.startswith("-"):
                raise UsageError(f"a kernel's weight cannot be negative, and {number} is")
            return Constant(value=float(number))
        if self.accept("("):
            kernel = self.sum(depth + 1)
            self.accept(")") or self.fail("')'")
            return kernel
        kind = family(self.accept("name") or self.fail("a kernel or a number"))
        arguments = self.arguments(kind, depth) if self.accept("(") else {}
        return kind(**arguments, **self.flags_for(kind, arguments))

    def arguments(self, kind: type[Kernel], depth: int) -> dict[str, Any]:
        arguments: dict[str, Any] = {}
        while not self.accept(")"):
            if self.peek(1) == "=":
                name = self.parameter_name(kind)
            elif kind.argument and not arguments:
                name = kind.argument
            else:
                self.fail("name=value or ')'")
            if name in arguments:
                raise UsageError(f"{kind.name}'s {name} is given twice")
            arguments[name] = (self.sum(depth + 1),) if name == "parts" else self.value()
            if self.peek() != ")":
                self.accept(",") or self.fail("',' or ')'")
        return arguments

    def parameter_name(self, kind: type[Kernel]) -> str:
        name = self.accept("name") or self.fail("a parameter's name")
        self.accept("=")
        if name not in kind.declared():
            known = ", ".join(kind.declared())
            raise UsageError(f"{kind.name} has no parameter {name!r}; it takes {known}")
        return name

    def value(self) -> Any:
        if number := self.accept("number"):
            return int(number) if number.lstrip("-").isdigit() else float(number)
        if name := self.accept("name"):
            return {"true": True, "false": False}.get(name.lower(), name)
        quoted = self.accept("text") or self.fail("a value")
        if quoted.startswith("'"):
            return quoted[1:-1]
        try:
            return json.loads(quoted, strict=False)
        except ValueError:
            raise UsageError(f"{quoted} has a bad escape; double its backslashes") from None

    def flags_for(self, kind: type[Kernel], arguments: Mapping[str, Any]) -> dict[str, Any]:
        settings = {}
        for flag, value in self.flags.items():
            if (name := flag_parameter(kind, flag)) is None:
                continue
            if name not in arguments:
                settings[name] = value
            if arguments.get(name, value) == value:
                self.flags_used.add(flag)
        return settings
