"""The docs stay true: their console blocks are run, and the reference is regenerated."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from svmcli.cli.reference import reference

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
NEXT = "<next command>"


def examples(page):
    """Each `$ command` with its expected stdout.

    A command goes on after a final backslash or pipe, and to the end of a here-document.
    """
    blocks = "".join(re.findall(r"^```console\n(.*?)^```", page.read_text(), re.M | re.S))
    command = r"(?:.*[\\|]\n)*(?:.*<<-? ?['\"]?(\w+).*\n(?:.*\n)*?\2|.*)"
    found = re.findall(rf"^\$ ({command})\n((?:(?!\$ ).*\n)*)", blocks, re.M)
    return [(line, output) for line, _, output in found]


def matches(expected, output):
    """`...` matches anything, and all runs of blanks are alike, since editors change tabs."""
    expected, output = (
        "\n".join(" ".join(line.split()) for line in text.strip().splitlines())
        for text in (expected, output)
    )
    pattern = ".*".join(re.escape(part.strip("\n")) for part in expected.split("..."))
    return re.fullmatch(pattern, output, re.S) is not None


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_console_blocks(page, tmp_path):
    shutil.copytree(ROOT / "data", tmp_path / "data")
    commands = examples(page)
    script = "".join(f"{command}\necho '{NEXT}'\n" for command, _ in commands)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    run = subprocess.run(
        ["bash", "-e", "-c", script],
        cwd=tmp_path,
        env=os.environ | {"PATH": path},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
    )
    *outputs, _ = run.stdout.split(f"{NEXT}\n")
    for (command, expected), output in zip(commands, outputs, strict=False):
        assert matches(expected, output), f"$ {command}\n{output}\nexpected:\n{expected}"
    assert len(outputs) == len(commands), f"$ {commands[len(outputs)][0]}\n{run.stderr}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`.*?`", "", page.read_text(), flags=re.S)
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_command_reference_is_current():
    assert (ROOT / "docs/commands.md").read_text() == reference(), "run `make docs`"


def test_the_demo_runs():
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    demo = ["bash", ROOT / "docs/demo.sh"]
    assert "accuracy" in subprocess.check_output(demo, env=os.environ | {"PATH": path}, text=True)
