"""Prints docs/commands.md from the commands' own help: `python -m svmcli.cli.reference`."""

import click

from svmcli.cli.main import svm

WIDTH = 100


def reference() -> str:
    root = click.Context(svm, info_name="svm", terminal_width=WIDTH, **svm.context_settings)
    contexts = [root] + [
        click.Context(svm.get_command(root, name), root, name) for name in svm.list_commands(root)
    ]
    return "# Command reference\n\n`make docs` generates this page from `--help`.\n" + "".join(
        f"\n## {each.command_path}\n\n```text\n{each.get_help()}\n```\n" for each in contexts
    )


if __name__ == "__main__":
    click.echo(reference(), nl=False)
