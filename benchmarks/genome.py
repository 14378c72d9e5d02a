"""Speed and memory of the commands on a genome: whole processes, one thread each."""

import gzip
from pathlib import Path

import numpy as np
from harness import main, row, svm, write_fasta

WINDOW, STEP = 200, 20
SLIDING = ["--window", WINDOW, "--step", STEP]


def model(run, kernel="gkm"):
    path = Path(f"{kernel}.model")
    if not path.exists():
        options = "--kernel", kernel, "--calibration", "none", "-o", path
        svm("train", run.data.path("fastsk_ctcf"), *options, repeats=1)
    return path


def bacterium(run):
    """The genome's path and its bases."""
    path = run.data.path("genome_ecoli536", "genome")
    return path, gzip.decompress(path.read_bytes()).decode().split("\n", 1)[1].replace("\n", "")


def report(job, measured, amount, unit, check=""):
    rate = f"{amount / measured.seconds:,.0f} {unit}/s"
    row(job, measured.seconds, round(measured.megabytes), rate, check)


def scores(path, column, skip=0):
    return np.loadtxt(path, usecols=column, skiprows=skip, delimiter="\t")


def scan(run):
    path, bases = bacterium(run)
    starts = range(0, len(bases) - WINDOW + 1, STEP)
    write_fasta("windows.fa", ((f">{at}", bases[at : at + WINDOW]) for at in starts))
    for kernel in ("gkm", "gkm + positional"):
        sliding = svm("scan", "-m", model(run, kernel), path, *SLIDING, "-o", "track.bedGraph")
        apart = svm("predict", "-m", model(run, kernel), "windows.fa", "-o", "scores.tsv")
        gap = abs(scores("track.bedGraph", 3) - scores("scores.tsv", 2, skip=1)).max()
        report(f"`scan`, `{kernel}`", sliding, len(bases), "bases", f"scores within {gap:.0e}")
        ratio = f"{apart.seconds / sliding.seconds:.1f}× the time"
        report("`predict` on its windows", apart, len(bases), "bases", ratio)


def memory(run):
    random, letters = np.random.default_rng(0), np.frombuffer(b"ACGT", np.uint8)
    for megabases in (25, 250):
        with open("chromosome.fa", "wb") as file:
            file.write(b">chr1\n")
            for _ in range(megabases):
                lines = letters[random.integers(4, size=(20_000, 51), dtype=np.uint8)]
                lines[:, -1] = ord("\n")
                file.write(lines.tobytes())
        measured = svm(
            "scan", "-m", model(run), "chromosome.fa", *SLIDING, "-o", "/dev/null", repeats=1
        )
        report(f"`scan`, {megabases} Mb of random DNA", measured, megabases * 1e6, "bases")


def variants(run, count=200_000):
    _, bases = bacterium(run)
    write_fasta("genome.fa", [(">chr", bases)])
    places = np.sort(np.random.default_rng(0).integers(len(bases), size=count)).tolist()
    lines = (f"chr\t{at + 1}\t.\t{bases[at]}\t{'CA'[bases[at] == 'C']}\n" for at in places)
    Path("calls.vcf").write_text("".join(lines))
    measured = svm(
        "variants", "-m", model(run), "--reference", "genome.fa", "calls.vcf", "-o", "/dev/null"
    )
    report(f"`variants`, {count:,} substitutions", measured, count, "variants")


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (scan, memory, variants)}
    main(__doc__, jobs, ["job", "seconds", "MB", "rate", "check"])
