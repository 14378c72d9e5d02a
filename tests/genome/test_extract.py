import gzip
import re
import shutil
from pathlib import Path

import numpy as np
import pyfaidx
import pytest
from Bio import SeqIO, bgzf
from Bio.Seq import Seq, reverse_complement
from Bio.SeqRecord import SeqRecord

from svmcli.analysis.genome import reference


def examples(text, label):
    found = re.findall(rf">(\w+):(\d+)-(\d+)\S* label={label}\n(\w+)", text)
    return [(name, int(start), int(end), letters) for name, start, end, letters in found]


def share(sequence, letters):
    return sum(map(sequence.count, letters)) / len(sequence)


def test_positives_surround_the_centre_or_summit(svm, world):
    peaks = "chr2\t100\t201\nchr2\t500\t900\tp\t0\t.\t1\t1\t1\t30\n"
    peaks += "chr2\t500\t900\tp\t0\t.\t1\t1\t1\t-1\n"
    peaks += "chr10\t0\t4\nchr10\t69998\t70000\n"
    run = svm("extract", "--reference", world.genome, "--width", 20, "--negatives", 0, stdin=peaks)
    starts = [("chr2", 140), ("chr2", 520), ("chr2", 690), ("chr10", 0), ("chr10", 69980)]
    assert examples(run.out, r"\w+") == [
        (name, at, at + 20, world.chromosomes[name][at : at + 20]) for name, at in starts
    ]


@pytest.mark.parametrize("width", [10, 11])
def test_stranded_peaks_keep_their_summit_in_place(svm, world, width):
    options = "--reference", world.genome, "--width", width, "--negatives", 0, "--stranded"
    [(*_, letters)] = examples(
        svm("extract", *options, stdin="chr2 99 100 tss 0 -").out, "positive"
    )
    assert letters == reverse_complement(world.chromosomes["chr2"][105 - width : 105])


def test_negatives_match_their_peaks_and_avoid_everything(svm, world):
    Path("exclude.bed").write_text("chr2\t70000\t90000\n")
    options = "--width", 50, "--negatives", 2, "--exclude", "exclude.bed"
    run = svm("extract", world.peaks, "--reference", world.genome, *options)
    positives, negatives = examples(run.out, "positive"), examples(run.out, "negative")
    assert len(negatives) == 2 * len(positives) == 2 * len(world.sites)
    lines = (world.peaks.read_text() + Path("exclude.bed").read_text()).splitlines()
    taken = {(n, at) for n, a, b in map(str.split, lines) for at in range(int(a), int(b))}
    differences = []
    for number, (name, start, end, letters) in enumerate(negatives):
        assert letters == world.chromosomes[name][start:end]
        assert re.fullmatch("(?i)[ACGT]{50}", letters)
        own = {(name, at) for at in range(start, end)}
        assert taken.isdisjoint(own)
        taken |= own
        peak = positives[number // 2][3]
        differences.append([abs(share(letters, s) - share(peak, s)) for s in ("CGcg", "acgt")])
    gc, repeats = np.mean(differences, axis=0)
    assert gc < 0.015  # random windows would differ by 0.15
    assert repeats < 0.1  # and by 0.45


def test_the_seed_decides_the_negatives(svm, world):
    runs = [
        svm("extract", world.peaks, "--reference", world.genome, "--seed", s) for s in (1, 1, 2)
    ]
    assert runs[0].out == runs[1].out != runs[2].out


def test_bedtools_finds_the_same_sequences(svm, world, bedtools):
    shutil.copy(world.genome, "g.fa")
    svm("extract", world.peaks, "--reference", "g.fa", "-o", "both.bed")
    ours = re.sub(" label=.*", "", svm("extract", world.peaks, "--reference", "g.fa").out)
    assert bedtools("getfasta", "-fi", "g.fa", "-bed", "both.bed") == ours


def test_a_genome_reads_the_same_however_it_is_stored(svm, world, monkeypatch):
    monkeypatch.setattr(reference, "_CHARACTERS_AT_ONCE", 997)
    text = world.genome.read_text()
    Path("indexed.fa").write_text(text)
    Path("plain.fa.gz").write_bytes(gzip.compress(text.encode()))
    with bgzf.BgzfWriter("blocks.fa.gz") as file:
        file.write(text)
    for path in ("indexed.fa", "blocks.fa.gz"):
        pyfaidx.Faidx(path).close()
    Path("windows.fa").write_bytes(("\ufeff;note\n\n" + text).replace("\n", "\r\n").encode())
    Path("long.fa").write_text("".join(f">{n}\n{s}\n" for n, s in world.chromosomes.items()))
    expected = svm("extract", world.peaks, "--reference", world.genome).out
    for path in ("indexed.fa", "plain.fa.gz", "blocks.fa.gz", "windows.fa", "long.fa"):
        assert svm("extract", world.peaks, "--reference", path).out == expected, path
    assert svm("extract", world.peaks, "--reference", "-", stdin=text).out == expected


def test_a_genbank_genome(svm, world):
    sequence = world.chromosomes["chr2"][:500].upper()
    record = SeqRecord(Seq(sequence), "NC_1.1", "NC_1", annotations={"molecule_type": "DNA"})
    SeqIO.write(record, "g.gb", "genbank")
    run = svm("extract", "--reference", "g.gb", "--negatives", 0, stdin="NC_1.1\t200\t300\n")
    assert run.out.split()[-1] == sequence[150:350]


def test_an_index_of_another_file_is_refused(svm, world):
    shutil.copy(world.genome, "g.fa")
    Path("g.fa.fai").write_text("chr2\t90000\t14\t70\t71\n")
    assert "does not fit" in svm("extract", "--reference", "g.fa", stdin="chr2 500 600", code=1).err


@pytest.mark.parametrize(
    "text",
    [
        'track name="my peaks"\nbrowser hide all\n# made by hand\n\nchr2\t1000\t1200\ta name\n',
        "\ufeffchr2 1000  1200\r\n",
        '"chrom"\t"start"\t"end"\n"chr2"\t1e+03\t1200.0\n',
    ],
)
def test_bed_as_people_write_it(svm, world, text):
    clean = svm("extract", "--reference", world.genome, stdin="chr2\t1000\t1200\n").out
    assert svm("extract", "--reference", world.genome, stdin=text).out == clean


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("2\t10\t20", "calls '2' 'chr2'"),
        ("MT\t10\t20", "calls 'MT' 'chrM'"),
        ("chrZ\t10\t20", "'chrZ' is not in"),
        ("chr2\t10\t90001", "genome build"),
        ("chr2\t20\t10", "start <= end"),
        ("chr2\t-5\t10", "start <= end"),
        ("chr2\t1.5\t10", "is not BED"),
        ("chr2:10-20", "is not BED"),
        ("chr2\t100\t200\tp\t0\t.\t1\t1\t1\t150", "summit"),
    ],
)
def test_a_bad_line_is_named_or_skipped(svm, world, line, cause):
    Path("p.bed").write_text(f"chr2\t100\t200\n{line}\n")
    error = svm("extract", "p.bed", "--reference", world.genome, "-o", "x.fa", code=1).err
    assert "p.bed, line 2" in error
    assert cause in error
    assert not Path("x.fa").exists()
    skipped = svm("extract", "p.bed", "--reference", world.genome, "--on-error", "skip")
    assert (skipped.out.count(">"), cause in skipped.err) == (2, True)


@pytest.mark.parametrize(
    ("genome", "cause"),
    [
        ("ACGT\n>a\nACGT\n", "line 1: 'ACGT' stands before"),
        (">a\nACGT\n>a\nACGT\n", "line 3: a second sequence"),
        (">a\nACGT\nAC>b\n", "line 3: '>' is not a base"),
        ("", "has no sequences"),
    ],
)
def test_a_bad_genome(svm, world, genome, cause):
    assert cause in svm("extract", world.peaks, "--reference", "-", stdin=genome, code=1).err


def test_too_little_room(svm, world):
    options = "extract", "--reference", world.small
    assert "lower --negatives" in svm(*options, "--negatives", 50, stdin="chrM 5 9", code=1).err
    assert "left out 1 of 2" in svm(*options, stdin="chrM 5 9\nchrM 1100 1200").err
