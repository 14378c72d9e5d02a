"""Writes the synthetic genome, peaks and variants beside this file."""

import gzip
from pathlib import Path

import numpy as np
from Bio.Data.IUPACData import ambiguous_dna_values
from Bio.Seq import reverse_complement

MOTIF = "RCCASYAGRKGGCRS"
LENGTHS = {"chr1": 140_000, "chr2": 100_000}

here, random = Path(__file__).parent, np.random.default_rng(0)


def background(length):
    """Stretches of varying GC share, a third of them in lower case as repeats are."""
    for gc in random.uniform(0.35, 0.6, length // 1000):
        bases = "".join(random.choice(list("CGAT"), 1000, p=[gc / 2] * 2 + [(1 - gc) / 2] * 2))
        yield from bases.lower() if random.random() < 1 / 3 else bases


def site():
    codes = ("N" if random.random() < 0.05 else code for code in MOTIF)
    bases = "".join(random.choice(list(ambiguous_dna_values[code])) for code in codes)
    return bases if random.random() < 0.5 else reverse_complement(bases)


fasta, peaks, calls = [], [], []
for name, length in LENGTHS.items():
    letters = list(background(length))
    starts = np.arange(300, length, 1000) + random.integers(400, size=length // 1000)
    for start in starts:
        letters[start : start + len(MOTIF)] = site().lower() if letters[start].islower() else site()
        before, after, miss = *random.integers(80, 160, 2), random.integers(-10, 25)
        fields = name, start - before, start + after, f"peak{len(peaks) + 1}", 0, ".", 0, -1, -1
        peaks.append("\t".join(map(str, [*fields, before + miss])))
    sequence = "".join(letters)
    fasta += [f">{name}", *(sequence[at : at + 60] for at in range(0, length, 60))]
    if name == "chr1":
        changes = [
            ("in_site", starts[0] + 7, 1, ["A", "T"]),
            ("nearby", starts[0] + 35, 1, ["T"]),
            ("deletion", starts[1] + 3, 5, [""]),
            ("insertion", starts[2] + 300, 1, ["NCA"]),
        ]
        for label, at, size, alts in changes:
            ref = sequence[at : at + size].upper()
            alt = ",".join(alt.replace("N", ref) or ref[0] for alt in alts)
            calls.append(f"{name}\t{at + 1}\t{label}\t{ref}\t{alt}\t.\t.\t.")

header = ["##fileformat=VCFv4.2", "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO"]
(here / "genome.fa.gz").write_bytes(gzip.compress("\n".join([*fasta, ""]).encode(), mtime=0))
(here / "peaks.narrowPeak").write_text("\n".join([*peaks, ""]))
(here / "calls.vcf").write_text("\n".join([*header, *calls, ""]))
