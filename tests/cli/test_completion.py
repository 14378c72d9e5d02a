"""The kept scripts, in the real shells."""

import os
import pty
import select
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.cli.processes import PATIENCE

FOLDER = Path(__file__).parents[2] / "completions"
SCRIPTS = {"bash": "svm.bash", "zsh": "_svm", "fish": "svm.fish"}
COMPLETED = {
    "svm featu": "svm featurize",
    "svm train --multic": "svm train --multiclass",
    "svm train --multiclass cr": "svm train --multiclass crammer-singer",
    "svm train a.fa --kernel spec": "svm train a.fa --kernel spectrum",
    "svm predict --to=js": "svm predict --to=jsonl",
    "svm predict -m liv": "svm predict -m live.model",
    "svm predict -m live.model tod": "svm predict -m live.model today.csv",
    "svm completion fi": "svm completion fish",
}
INTERACTIVE = {
    "bash": (["bash", "--norc", "-i"], f"source '{FOLDER}/svm.bash'"),
    "zsh": (["zsh", "-f", "-i"], f"fpath=('{FOLDER}' $fpath); autoload compinit; compinit -u -D"),
}


@pytest.fixture
def folder(tmp_path):
    for name in ("live.model", "today.csv"):
        (tmp_path / name).touch()
    return tmp_path


def require(shell):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")


@pytest.mark.parametrize("shell", SCRIPTS)
def test_the_kept_script_is_current(svm, shell):
    assert svm("completion", shell).out == (FOLDER / SCRIPTS[shell]).read_text(), "run `make docs`"


def type_line(terminal, line):
    """Types a line that ends by calling the stand-in `svm`, and waits for that call."""
    os.write(terminal, f"{line}\n".encode())
    screen = b""
    while b"<42>" not in screen:
        assert select.select([terminal], [], [], PATIENCE)[0], screen
        screen += os.read(terminal, 4096)


@pytest.mark.parametrize("shell", INTERACTIVE)
def test_tab_completes(shell, folder):
    require(shell)
    command, loading = INTERACTIVE[shell]
    ours, theirs = pty.openpty()
    environment = {"PATH": os.environ["PATH"], "HOME": str(folder), "TERM": "xterm"}
    process = subprocess.Popen(
        command, cwd=folder, env=environment, preexec_fn=lambda: os.login_tty(theirs)
    )
    try:
        type_line(ours, f'svm() {{ echo svm "$@" >> calls; echo "<$((6 * 7))>"; }}; {loading}; svm')
        for line in COMPLETED:
            type_line(ours, f"{line}\t")
    finally:
        process.kill()
        process.wait()
        os.close(ours)
        os.close(theirs)
    assert (folder / "calls").read_text().splitlines()[1:] == list(COMPLETED.values())


def test_fish_completes(folder):
    require("fish")
    asking = "".join(f"; complete -C '{line}' | head -n 1" for line in COMPLETED)
    script = f"function svm; end; source '{FOLDER}/svm.fish'{asking}"
    offers = subprocess.check_output(["fish", "--no-config", "-c", script], cwd=folder, text=True)
    expected = [line.split()[-1] for line in COMPLETED.values()]
    assert [line.split("\t")[0] for line in offers.splitlines()] == expected
