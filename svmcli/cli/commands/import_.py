import click

from svmcli.cli.command import Section, command, option
from svmcli.cli.paths import SOURCE, TARGET, refuse_terminal, write_result
from svmcli.report.messages import summarize
from svmcli.report.models import model_tables


@command(
    click.Argument(["path"], type=SOURCE, metavar="FILE"),
    Section(
        "Output",
        option(
            "-o --output",
            "The model to write; - is stdout. Required.",
            type=TARGET,
            metavar="MODEL",
            required=True,
        ),
    ),
    examples=[
        "svm import ctcf.model.txt.gz -o ctcf.model",
        "svm import heart_scale.model -o heart.model",
    ],
)
def import_(*, path: str, output: str) -> None:
    """Turn a model file of LIBSVM or LS-GKM into one that every svm command takes."""
    from svmcli.model.file import dumps
    from svmcli.model.importing import import_model

    refuse_terminal(output, "a model")
    model = import_model(path)
    write_result(output, dumps(model))
    summarize(*model_tables(model, [("model", "stdout" if output == "-" else output)]))
