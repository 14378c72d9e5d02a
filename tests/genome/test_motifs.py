import csv
from itertools import product
from pathlib import Path

import pytest
from Bio import motifs
from Bio.Seq import reverse_complement


@pytest.mark.parametrize(
    "kernel",
    [
        "gkm(l=8, k=6)",
        "gkm(l=13, k=9)",
        "spectrum(k=6)",
        "positional(k=6, width=40)",
        "rbf(gkm(l=8, k=6) + positional(k=2))",
    ],
)
def test_the_planted_motif_comes_first(svm, world, trained, kernel):
    svm("explain", "-m", trained(kernel), "--motifs", 2, "-o", "found.meme")
    with open("found.meme") as file:
        first = motifs.parse(file, "minimal")[0]
    assert first.name == "positive.1"
    assert world.motif[1:-1] in f"{first.consensus} {first.consensus.reverse_complement()}"
    assert len(first) < len(world.motif) + 6


def test_the_table_and_logo_of_motifs(svm, world):
    [row] = svm("explain", "-m", world.gkm, "--motifs", 1, "--plot", "logo.svg").rows
    assert world.motif in f"{row['consensus']} {reverse_complement(row['consensus'])}"
    assert f"positive.1  ({row['kmers']} k-mers)" in Path("logo.svg").read_text()


@pytest.mark.parametrize("strand", ["both", "forward"])
def test_the_table_for_deltasvm_holds_each_lmers_score(svm, trained, predicted, strand):
    model = trained(f'3 * gkm(l=6, k=4, strand="{strand}")')
    svm("explain", "-m", model, "--top", "all", "-o", "weights.tsv")
    lines = Path("weights.tsv").read_text().splitlines()
    lmers, scores = zip(*csv.reader(lines, delimiter="\t"), strict=True)
    every = map("".join, product("ACGT", repeat=6))
    assert list(lmers) == [u for u in every if strand == "forward" or u <= reverse_complement(u)]
    assert list(map(float, scores)) == pytest.approx(predicted(model, lmers), abs=2e-5)


def test_the_strongest_lmers_are_the_motifs(svm, world):
    rows = svm("explain", "-m", world.gkm, "--top", 3).rows
    assert [row["class"] for row in rows] == ["positive"] * 3 + ["negative"] * 3
    assert all(r["feature"] in f"{world.motif} {reverse_complement(world.motif)}" for r in rows[:3])


@pytest.mark.parametrize(
    "kernel", ["gkm(l=8, k=6)", "spectrum(k=6)", "rbf(gkm(l=8, k=6) + positional(k=2))"]
)
def test_the_motifs_bases_contribute_most(svm, world, trained, kernel):
    sequence = world.chromosomes["chr2"][670:750]
    run = svm(
        "explain", "-m", trained(kernel), "-", "--top", 4, "--plot", "bases.png", stdin=sequence
    )
    assert all(30 < int(row["position"]) <= 42 for row in run.rows[:4])
    assert Path("bases.png").read_bytes().startswith(b"\x89PNG")
