"""Draws the pictures of genome.md and explain.md. Run it with `svm` on the PATH."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np

from svmcli.report.plots import picture

IMAGES = Path(__file__).resolve().parent
DATA = IMAGES.parents[1] / "data"
GENOME, PEAKS = DATA / "genome/genome.fa.gz", DATA / "genome/peaks.narrowPeak"
SHOWN = 6000  # bases of chr1


def draw_track(bed_graph):
    rows = [line.split() for line in bed_graph.splitlines() if line.startswith("chr1\t")]
    starts, ends, scores = np.array([r[1:] for r in rows if int(r[2]) <= SHOWN], float).T
    with picture(str(IMAGES / "track.png"), 7, 1.8) as figure:
        axes = figure.subplots()
        axes.stairs(scores, [*starts, ends[-1]], baseline=None, color="#255c99")
        axes.axhline(0, color="grey", linewidth=0.5)
        for name, start, end, *_ in map(str.split, PEAKS.read_text().splitlines()):
            if name == "chr1" and int(end) <= SHOWN:
                axes.axvspan(int(start), int(end), color="#f0a202", alpha=0.25, linewidth=0)
        axes.set(xlim=(0, SHOWN), xlabel="chr1, with the peaks shaded", ylabel="score")


with tempfile.TemporaryDirectory() as scratch:

    def svm(*arguments, stdin=""):
        command = ["svm", *map(str, arguments), "-q"]
        return subprocess.check_output(command, cwd=scratch, input=stdin, text=True)

    fasta = svm("extract", PEAKS, "--reference", GENOME, "--width", 100)
    svm("train", "-o", "peaks.model", stdin=fasta)
    svm("explain", "-m", "peaks.model", "--motifs", 1, "--plot", IMAGES / "logo.png")
    first = fasta[: fasta.index(">", 1)]
    svm("explain", "-m", "peaks.model", "-", "--plot", IMAGES / "bases.png", stdin=first)
    draw_track(svm("scan", "-m", "peaks.model", GENOME))
    svm("train", DATA / "tickets.tsv")
    svm("explain", "-m", "tickets.model", "--top", 6, "--plot", IMAGES / "features.png")
