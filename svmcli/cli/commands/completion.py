import click

from svmcli.cli.command import command
from svmcli.cli.main import svm
from svmcli.cli.shells import SCRIPTS


@command(
    click.Argument(["shell"], type=click.Choice(list(SCRIPTS))),
    examples=[
        "svm completion bash > ~/.local/share/bash-completion/completions/svm",
        "svm completion zsh > ~/.zfunc/_svm      # a folder on your fpath",
        "svm completion fish > ~/.config/fish/completions/svm.fish",
    ],
)
def completion(shell: str) -> None:
    """Print the script that completes commands, options and their values in a shell."""
    context = click.get_current_context()
    commands = {name: svm.get_command(context, name) for name in svm.list_commands(context)}
    click.echo(SCRIPTS[shell](commands), nl=False)
