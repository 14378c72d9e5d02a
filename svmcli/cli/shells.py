"""Completion scripts, written out in full so that pressing Tab never has to start Python."""

import re
import shlex
from collections.abc import Mapping
from typing import Any

import click

from svmcli.cli.command import takes_value
from svmcli.cli.commands import COMMANDS

Commands = Mapping[str, Any]

NOTICE = "# Completion for svm, as printed by `svm completion {}`."
HELP = click.Option(["-h", "--help"], is_flag=True, help="Show help.")

BASH = """\
{notice}
_svm() {{
    local word=${{COMP_WORDS[COMP_CWORD]}} before=${{COMP_WORDS[COMP_CWORD - 1]}} offers=
    if [[ $word == = ]]; then  # bash splits --to=csv into three words
        word=
    elif [[ $before == = ]]; then
        before=${{COMP_WORDS[COMP_CWORD - 2]}}
    fi
    if ((COMP_CWORD == 1)); then
        offers='{commands} --help --version'
    else
        case ${{COMP_WORDS[1]}} in
{cases}
        esac
    fi
    COMPREPLY=($(compgen -W "$offers" -- "$word"))
}}
complete -o default -F _svm svm"""

ZSH = """\
#compdef svm
{notice}
_svm() {{
    local -a commands=(
{commands}
    )
    if ((CURRENT == 2)); then
        _describe command commands
        return
    fi
    shift words
    ((CURRENT--))
    case $words[1] in
{cases}
    esac
}}
if [[ $zsh_eval_context[-1] == loadautofunc ]]; then
    _svm "$@"
else
    compdef _svm svm
fi"""


def _options(command: click.Command) -> list[click.Option]:
    return [*(each for each in command.params if isinstance(each, click.Option)), HELP]


def _flags(option: click.Option) -> list[str]:
    return [*option.opts, *option.secondary_opts]


def _choices(*parameters: click.Parameter) -> str:
    return " ".join(name for each in parameters for name in getattr(each.type, "choices", ()))


def _argument_choices(command: click.Command) -> str:
    return _choices(*(each for each in command.params if isinstance(each, click.Argument)))


def _hint(option: click.Option) -> str:
    return re.split(r"\.(?: |$)", option.help or "")[0]


def bash(commands: Commands) -> str:
    lines = []
    for name, command in commands.items():
        options = _options(command)
        flags = " ".join(flag for option in options for flag in _flags(option))
        lines += [f"{name})", "    case $before in"]
        lines += [
            f"    {'|'.join(o.opts)}) offers='{_choices(o)}' ;;" for o in options if _choices(o)
        ]
        otherwise = f" || offers='{words}'" if (words := _argument_choices(command)) else ""
        lines += [f"    *) [[ $word == -* ]] && offers='{flags}'{otherwise} ;;", "    esac ;;"]
    cases = "\n".join(" " * 8 + line for line in lines)
    return (
        BASH.format(notice=NOTICE.format("bash"), commands=" ".join(commands), cases=cases) + "\n"
    )


def _zsh_specification(option: click.Option, flag: str) -> str:
    hint = re.sub(r"[][\\]", r"\\\g<0>", _hint(option))
    repeats = "*" if option.multiple or option.count else ""
    if not takes_value(option):
        return f"{repeats}{flag}[{hint}]"
    action = f"({_choices(option)})" if _choices(option) else " "
    if isinstance(option.type, click.Path):
        action = "_files"
    return f"{repeats}{flag}{'=' if flag.startswith('--') else '+'}[{hint}]:value:{action}"


def zsh(commands: Commands) -> str:
    cases = []
    for name, command in commands.items():
        specifications = [_zsh_specification(o, f) for o in _options(command) for f in _flags(o)]
        words = _argument_choices(command)
        specifications.append(f"1:value:({words})" if words else "*:file:_files")
        quoted = "".join(f" \\\n        {shlex.quote(each)}" for each in specifications)
        cases.append(f"    {name}) _arguments{quoted} ;;")
    summaries = "\n".join(" " * 8 + shlex.quote(f"{name}:{COMMANDS[name]}") for name in commands)
    return (
        ZSH.format(notice=NOTICE.format("zsh"), commands=summaries, cases="\n".join(cases)) + "\n"
    )


def fish(commands: Commands) -> str:
    lines = [["-n", "__fish_use_subcommand", "-f", "-a", n, "-d", COMMANDS[n]] for n in commands]
    for name, command in commands.items():
        within = ["-n", f"__svm_running {name}"]
        if words := _argument_choices(command):
            lines.append([*within, "-f", "-a", words])
        for option in _options(command):
            line = list(within)
            for flag in _flags(option):
                line += ["-l" if flag.startswith("--") else "-s", flag.lstrip("-")]
            if takes_value(option):
                line.append("-r" if isinstance(option.type, click.Path) else "-x")
            if _choices(option):
                line += ["-a", _choices(option)]
            lines.append([*line, "-d", _hint(option)])
    return (
        f"{NOTICE.format('fish')}\n"
        "function __svm_running\n"
        "    set -l words (commandline -opc)\n"
        '    test "$words[2]" = $argv[1]\n'
        "end\n" + "".join(f"complete -c svm {shlex.join(line)}\n" for line in lines)
    )


SCRIPTS = {"bash": bash, "zsh": zsh, "fish": fish}
