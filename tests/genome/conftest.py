"""A small seeded genome, with a motif planted under each of its peaks."""

import subprocess
from dataclasses import dataclass
from pathlib import Path
from shutil import which

import numpy as np
import pytest

MOTIF = "TGACGCAGCTTA"
LENGTHS = {"chr2": 90_000, "chr10": 70_000, "chrM": 3_000}  # not in the order of their names
GAP = slice(1_000, 1_300)  # of chrM


@dataclass(frozen=True)
class World:
    folder: Path
    chromosomes: dict
    sites: list  # the chromosome and start of each planted motif
    motif = MOTIF

    def __getattr__(self, name):
        return next(self.folder.glob(f"{name}.*"))


def _chromosome(random, length):
    """In stretches of varying GC share, a third of which are soft-masked."""
    stretches = []
    for gc in random.uniform(0.3, 0.7, length // 500):
        bases = "".join(random.choice(list("CGAT"), 500, p=[gc / 2] * 2 + [(1 - gc) / 2] * 2))
        stretches.append(bases.lower() if random.random() < 1 / 3 else bases)
    return list("".join(stretches))


@pytest.fixture(scope="session")
def world(tmp_path_factory, svm_anywhere):
    folder, random = tmp_path_factory.mktemp("genome"), np.random.default_rng(0)
    letters = {name: _chromosome(random, length) for name, length in LENGTHS.items()}
    sites = [(name, at) for name in ("chr2", "chr10") for at in range(700, 69_000, 900)]
    for name, at in sites:
        letters[name][at : at + len(MOTIF)] = MOTIF
    letters["chrM"][GAP] = "N" * (GAP.stop - GAP.start)
    letters["chrM"][2000:2150] = "AT" * 75  # near pairs on both strands, at every distance
    letters["chrM"][2500], letters["chrM"][2600:2700:5] = "R", "N" * 20
    chromosomes = {name: "".join(own) for name, own in letters.items()}
    with open(folder / "genome.fa", "w") as file:
        for name, sequence in chromosomes.items():
            lines = (sequence[at : at + 60] for at in range(0, len(sequence), 60))
            print(f">{name} made up", *lines, sep="\n", file=file)
    (folder / "small.fa").write_text(f">chrM\n{chromosomes['chrM']}\n")
    shifts = random.integers(-15, 16, len(sites))
    (folder / "peaks.bed").write_text(
        "".join(
            f"{n}\t{at - 70 + s}\t{at + 80 + s}\n" for (n, at), s in zip(sites, shifts, strict=True)
        )
    )
    world = World(folder, chromosomes, sites)
    arguments = "--reference", world.genome, "--width", 80, "-o", folder / "training.fa"
    svm_anywhere("extract", world.peaks, *arguments)
    svm_anywhere("train", world.training, "--kernel", "gkm(l=8, k=6)", "-o", folder / "gkm.model")
    return world


@pytest.fixture(scope="session")
def trained(world, svm_anywhere):
    """The path of an uncalibrated model of the world's peaks, with that kernel."""
    paths = {}

    def train(kernel):
        if kernel not in paths:
            path = paths[kernel] = world.folder / f"{len(paths)}.model"
            options = "--kernel", kernel, "--calibration", "none", "-o", path
            svm_anywhere("train", world.training, *options)
        return paths[kernel]

    return train


@pytest.fixture
def predicted(svm):
    """What `svm predict` gives for some sequences."""

    def predict(model, sequences, column="score"):
        fasta = "".join(f">s\n{sequence}\n" for sequence in sequences)
        return svm("predict", "-m", model, stdin=fasta).column(column, float)

    return predict


@pytest.fixture
def bedtools():
    if not which("bedtools"):
        pytest.skip("bedtools is not installed")
    return lambda *arguments: subprocess.check_output(["bedtools", *arguments], text=True)
