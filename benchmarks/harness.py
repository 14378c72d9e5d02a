"""Runs whole processes on one thread each, and measures their time and peak memory."""

import argparse
import gzip
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

SVM = str(Path(sys.executable).with_name("svm"))
ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS"], "1"
)

# A child's peak memory starts from its parent's, so a bare interpreter does the measuring.
_METER = """
import os, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
print(time.perf_counter() - started, usage.ru_maxrss, file=open(sys.argv[1], "w"), flush=True)
sys.exit(os.waitstatus_to_exitcode(status))
"""


@dataclass(frozen=True)
class Measured:
    seconds: float
    megabytes: float
    output: str


def measure(*command, repeats=3, memory_cap=None):
    """The fastest of `repeats` runs; a run of over ten seconds is not repeated."""

    def limit():
        if memory_cap:
            resource.setrlimit(resource.RLIMIT_DATA, (memory_cap, memory_cap))

    runs = []
    while len(runs) < repeats and not (runs and runs[0].seconds > 10):
        with tempfile.NamedTemporaryFile("r") as figures:
            done = subprocess.run(
                [sys.executable, "-Sc", _METER, figures.name, *map(str, command)],
                env=os.environ | ONE_THREAD,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                preexec_fn=limit,
            )
            if done.returncode:
                raise SystemExit(f"{' '.join(map(str, command))} failed:\n{done.stderr[-2000:]}")
            seconds, peak = map(float, figures.read().split())
        runs.append(
            Measured(seconds, peak / (1e6 if sys.platform == "darwin" else 1e3), done.stdout)
        )
    return min(runs, key=lambda run: run.seconds)


def svm(*arguments, threads=1, **settings):
    return measure(SVM, *arguments, "--threads", threads, **settings)


def svm_json(*arguments):
    return json.loads(svm(*arguments, "--to", "json", repeats=1).output)


class Data:
    """A folder of data sets, each a folder of `train.*.gz`, `test.*.gz` and perhaps `dev.*.gz`."""

    def __init__(self, folder):
        self.folder = Path(folder).resolve()

    def path(self, name, part="train"):
        return next((self.folder / name).glob(f"{part}.*"))

    def text(self, name, part="train"):
        return gzip.decompress(self.path(name, part).read_bytes()).decode()

    def plain(self, name, part="train"):
        """Unpacked into the current folder, since some peers read nothing else."""
        target = Path(f"{name}.{self.path(name, part).stem}")
        target.write_text(self.text(name, part))
        return target

    def sequences(self, name, part="train"):
        lines = self.text(name, part).splitlines()
        return list(zip(lines[::2], lines[1::2], strict=True))


def write_fasta(path, records):
    with open(path, "w") as file:
        file.writelines(f"{header}\n{sequence}\n" for header, sequence in records)
    return path


def random_dna(path, count, length, seed=0):
    """Two classes whose GC content differs a little."""
    import numpy as np

    random = np.random.default_rng(seed)
    letters = np.frombuffer(b"ACGT", np.uint8)
    with open(path, "wb") as file:
        for first in range(0, count, 1000):
            label = first // 1000 % 2
            shares = np.array([1, 1 + label / 10, 1 + label / 10, 1])
            rows = random.choice(
                letters, (min(1000, count - first), length), p=shares / shares.sum()
            )
            for number, row in enumerate(rows, first):
                file.write(b">s%d label=%d\n%s\n" % (number, label, row.tobytes()))
    return path


def row(*cells):
    print(
        "|",
        " | ".join(f"{c:.3g}" if isinstance(c, float) else str(c) for c in cells),
        "|",
        flush=True,
    )


def main(description, jobs, header, **options):
    """Runs the chosen jobs in a scratch folder, printing a Markdown table."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Data, help="the folder of data sets")
    parser.add_argument("jobs", nargs="*", help=f"by default all: {', '.join(jobs)}")
    for name, settings in options.items():
        parser.add_argument(f"--{name}", **settings)
    arguments = parser.parse_intermixed_args()
    row(*header)
    row(*["---"] * len(header))
    started = time.monotonic()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for name in arguments.jobs or jobs:
            jobs[name](arguments)
    print(f"\n{time.monotonic() - started:.0f} s in all", file=sys.stderr)
