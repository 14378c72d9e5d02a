import os
import subprocess
import sys
from pathlib import Path

import pytest

from svmcli.analysis.genome import scanning, sliding
from svmcli.analysis.terms import terms_of
from svmcli.cli.paths import load_model

SLIDING = [
    "gkm(l=8, k=6)",
    'gkm(l=9, k=5, estimator="counts", strand="forward")',
    "gkm(l=4, k=3, d=1, normalize=false)",
    "mismatch(k=5)",
    'positional(k=5, width=7, strand="both", anchor="center")',
    'positional(k=2, width=200, anchor="end", normalize=false)',
    "2 * gkm(l=8, k=6) + 0.5 * positional(k=3) + spectrum(k=2)",
]
OTHERS = [
    "gkm(l=8, k=6, half_life=20)",
    "gkm(l=13, k=9)",
    "positional(k=12)",
    'spectrum(k=4, strand="both")',
    "rbf(gkm(l=6, k=4) + positional(k=2))",
]


def rows(text):
    fields = map(str.split, text.splitlines())
    return [(name, int(start), int(end), float(rest[-1])) for name, start, end, *rest in fields]


@pytest.mark.parametrize("kernel", SLIDING + OTHERS)
def test_scan_equals_predict(svm, world, trained, predicted, monkeypatch, kernel):
    monkeypatch.setattr(scanning, "_BASES_AT_ONCE", 700)
    sequence, model = world.chromosomes["chrM"], trained(kernel)
    for window, step in [(80, 23), (151, 30)]:
        starts = range(0, len(sequence) - window + 1, step)
        starts = [at for at in starts if sequence[at : at + window].count("N") <= window / 2]
        found = rows(svm("scan", "-m", model, world.small, "--window", window, "--step", step).out)
        firsts = [at + (window - step) // 2 for at in starts]
        assert [row[:3] for row in found] == [("chrM", at, at + step) for at in firsts]
        expected = predicted(model, [sequence[at : at + window] for at in starts])
        assert [row[3] for row in found] == pytest.approx(expected, rel=2e-5, abs=1e-7)
    sliders = [sliding.slider_for(term, 80) for term in terms_of(load_model(str(model)))]
    assert any(sliders) == (kernel in SLIDING)


@pytest.mark.parametrize("window", [1, 7, 8, 9, 72, 73])
def test_every_window_of_any_width(svm, world, predicted, window):
    sequence = world.chromosomes["chrM"][1950:2750]
    found = svm("scan", "-m", world.gkm, "--window", window, "--step", 1, stdin=f">s\n{sequence}")
    windows = (sequence[at : at + window] for at in range(len(sequence) - window + 1))
    expected = predicted(world.gkm, [w for w in windows if w.count("N") <= window / 2])
    assert [row[3] for row in rows(found.out)] == pytest.approx(expected, rel=2e-5, abs=1e-7)


@pytest.mark.parametrize("cpu", ["baseline", "avx2"])
def test_narrower_vectors_agree(svm, world, cpu):
    arguments = ["scan", "-m", world.gkm, world.small]
    command = [sys.executable, "-m", "svmcli", *arguments]
    narrow = subprocess.check_output(command, env=os.environ | {"SVM_CPU": cpu}, text=True)
    expected = [row[3] for row in rows(svm(*arguments).out)]
    assert [row[3] for row in rows(narrow)] == pytest.approx(expected, abs=1e-4)


def test_the_track_is_sorted_and_the_same_on_any_threads(svm, world, bedtools):
    svm("scan", "-m", world.gkm, world.genome, "-o", "track.bedGraph", "--threads", 1)
    track = Path("track.bedGraph").read_text()
    assert track.startswith("chr10\t36\t44\t")  # the training length, in ten steps
    assert bedtools("sort", "-i", "track.bedGraph") == track
    assert len(bedtools("merge", "-d", "-1", "-i", "track.bedGraph").split("\n")) == len(
        track.split("\n")
    )
    assert svm("scan", "-m", world.gkm, world.genome, "--threads", 3).out == track


def test_regions_keep_part_of_the_whole_track(svm, world):
    Path("r.bed").write_text("chr2\t500\t900\nchr10\t0\t333\nchr2\t850\t1001\nchrM\t9\t11\n")
    whole = rows(svm("scan", "-m", world.gkm, world.genome).out)
    run = svm("scan", "-m", world.gkm, world.genome, "--regions", "r.bed")
    limits = {"chr2": (500, 1001), "chr10": (0, 333), "chrM": (0, 0)}
    assert rows(run.out) == [r for r in whole if limits[r[0]][0] <= r[1] < r[2] <= limits[r[0]][1]]
    assert "the first is chrM:9-11" in run.err


def test_hits_are_merged_windows_over_the_planted_sites(svm, world, bedtools, monkeypatch):
    monkeypatch.setattr(scanning, "_BASES_AT_ONCE", 1000)
    track = rows(svm("scan", "-m", world.gkm, world.genome).out)
    passing = "".join(f"{n}\t{a - 36}\t{b + 36}\t{s}\n" for n, a, b, s in track if s >= 0.5)
    Path("passing.bed").write_text(passing)
    svm("scan", "-m", world.gkm, world.genome, "--min-score", 0.5, "-o", "hits.bed")
    hits = rows(bedtools("sort", "-i", "hits.bed"))
    assert hits == rows(bedtools("merge", "-i", "passing.bed", "-c", "4", "-o", "max"))
    found = [any(n == name and a <= at < b for n, a, b, _ in hits) for name, at in world.sites]
    assert sum(found) > 0.95 * len(world.sites)
    assert len(hits) < 1.1 * len(world.sites)


def test_min_probability(svm, world, predicted):
    sequence = world.chromosomes["chr2"][:4000]
    starts = range(0, 3921, 8)
    chances = predicted(world.gkm, [sequence[at : at + 80] for at in starts], "p_positive")
    hits = rows(svm("scan", "-m", world.gkm, "--min-probability", 0.9, stdin=f">s\n{sequence}").out)
    expected = {
        i for at, p in zip(starts, chances, strict=True) if p >= 0.9 for i in range(at, at + 80)
    }
    assert {i for _, start, end, _ in hits for i in range(start, end)} == expected != set()


def test_one_class_of_three(svm, world, predicted):
    sequences = [world.chromosomes["chr2"][at : at + 40] for at in range(0, 1200, 40)]
    fasta = "".join(f">s{n} label={'abc'[n % 3]}\n{s}\n" for n, s in enumerate(sequences))
    svm("train", "--kernel", "gkm(l=6, k=4)", "-C", 10, "--calibration", "none", stdin=fasta)
    assert "--class" in svm("scan", "-m", "svm.model", world.small, code=2).err
    track = rows(
        svm("scan", "-m", "svm.model", "--class", "b", stdin=f">s\n{''.join(sequences)}").out
    )
    assert [row[3] for row in track[10::30]] == pytest.approx(
        predicted("svm.model", sequences[1::3]), abs=1e-5
    )


def test_what_cannot_be_scanned(svm, world, trained):
    svm("train", stdin="label,x\na,1\nb,2\n")
    assert "model of single sequences" in svm("scan", "-m", "svm.model", world.small, code=1).err
    assert "exceeds" in svm("scan", "-m", world.gkm, world.small, "--step", 81, code=2).err
    uncalibrated = "-m", trained(SLIDING[0]), world.small, "--min-probability", 0.5
    assert "calibrated" in svm("scan", *uncalibrated, code=2).err
    assert "protein" in svm("scan", "-m", world.gkm, stdin=">p\n" + "MEEPQSDLSI" * 9, code=1).err
