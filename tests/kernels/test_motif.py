from pathlib import Path

import numpy as np
import pytest
from Bio.Data.IUPACData import ambiguous_dna_values
from Bio.Seq import reverse_complement

from tests.kernels.samples import dna, fit


def counts(svm, patterns, lines, arguments=""):
    Path("patterns").write_text(patterns)
    rows = svm("featurize", "--encoding", f"motif('patterns'{arguments})", stdin=lines).rows
    return [{name: int(value) for name, value in row.items() if name != "id"} for row in rows]


@pytest.mark.parametrize("strand", ["forward", "both"])
@pytest.mark.parametrize("form", ["{}", "(?:{})"], ids=["word", "expression"])
def test_iupac_strings_count_every_overlapping_match(tmp_path, strand, form):
    random = np.random.default_rng(0)
    words = sorted({"".join(random.choice(list("ACGTRYSWKMBDHVN"), 3)) for _ in range(30)})
    (tmp_path / "patterns").write_text("\n".join(map(form.format, words)))
    records = dna(random, 20)

    def count(word, sequence):
        windows = (sequence[at : at + 3] for at in range(len(sequence) - 2))
        meanings = [ambiguous_dna_values[code] for code in word]
        return sum(all(map(str.__contains__, meanings, window)) for window in windows)

    expected = [
        [count(w, s) + (strand == "both") * count(w, reverse_complement(s)) for w in words]
        for s in records.columns[0].values
    ]
    gram = fit(f"motif('{tmp_path}/patterns', strand={strand})", records)[1]
    assert gram.features.dense().tolist() == expected


def test_regular_expressions_with_names_and_comments(svm):
    patterns = "# boxes\ntata\ttataw\n\ngap\tG.{1,2}[RT]C\n^A\n"
    assert counts(svm, patterns, "ATATATAA\nGCAACGTTC\n") == [
        {"tata": 2, "gap": 0, "^A": 1},
        {"tata": 0, "gap": 2, "^A": 0},
    ]


def test_letters_mean_themselves_in_proteins_and_text(svm):
    assert counts(svm, "N[^P][ST]\nRXD\n", "MNASLLRGDNPSQE\n") == [{"N[^P][ST]": 1, "RXD": 1}]
    assert counts(svm, "n\t\\bnew york\n", "New York, new yolk\n", ", alphabet=text") == [{"n": 1}]


@pytest.mark.parametrize(
    ("patterns", "message"),
    [
        ("ACG\nA[CG\n", "line 2: 'A[CG' is not a pattern"),
        ("A*\n", "line 1: 'A*' matches everywhere"),
        ("a\tAC\na\tGT\n", "line 2: two patterns are named 'a'"),
        ("# none\n", "has no patterns"),
        ("box TATA\n", "put a tab after"),
    ],
)
def test_faulty_patterns(svm, patterns, message):
    Path("patterns").write_text(patterns)
    assert message in svm("kernel", "--kernel", "motif('patterns')", stdin="ACGT\n", code=1).err
