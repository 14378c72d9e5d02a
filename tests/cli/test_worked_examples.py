"""Values that can be checked by hand."""

import numpy as np
import pytest
from scipy.sparse import load_npz

from tests.cli.samples import write

PAIR = ">x\nataat\n>y\ngtacgtg\n"
SENTENCES = "to be or not to be that is the question.\nplease answer the question given below.\n"
TRAITS = """\
tattcccgcaacttacgcca   trait A
gggaggtgacctaag   trait A
ggcccccgcctgcacagtatgggcg   trait B
aggctgccgggttcacatgc   trait B
"""


def matrix(run):
    return [[float(v) for k, v in row.items() if k not in ("id", "label")] for row in run.rows]


def test_spectrum_counts(svm):
    x, y = svm("featurize", "--encoding", "spectrum", "-k", 2, stdin=PAIR).rows
    assert list(x) == ["id", *(a + b for a in "ACGT" for b in "ACGT")]
    assert {k: v for k, v in x.items() if v != "0"} == {"id": "x", "AA": "1", "AT": "2", "TA": "1"}
    assert [y[pair] for pair in ("AC", "CG", "GT", "TA", "TG", "AA")] == list("112110")


def test_spectrum_kernel(svm):
    assert svm("kernel", "-k", 2, stdin=PAIR).out == "id\tx\ty\nx\t6\t1\ny\t1\t8\n"
    normalised = matrix(svm("kernel", "-k", 2, "--normalize", stdin=PAIR))
    assert normalised[0] == pytest.approx([1, 48**-0.5], rel=1e-5)


def test_bag_of_words(svm):
    words = svm("featurize", "--encoding", "bow", stdin=SENTENCES)
    assert len(words.rows[0]) == 1 + 12
    assert (words.column("be"), words.column("question")) == (["2", "0"], ["1", "1"])
    assert matrix(svm("kernel", "--kernel", "bag-of-words", stdin=SENTENCES)) == [[14, 2], [2, 6]]


def test_nominal_codes(svm):
    people = write("people.csv", "gender,smokes\n1,yes\n2,yes\n1,no\n")
    features = svm("featurize", people, "--nominal", "gender", "--encoding", "nominal")
    assert features.column("gender=1") == ["1", "0", "1"]
    assert features.column("gender=2") == ["0", "1", "0"]
    agreements = svm("kernel", people, "--nominal", "gender", "--kernel", "nominal")
    assert matrix(agreements) == [[2, 1, 1], [1, 2, 0], [1, 0, 2]]


def test_hard_margin_of_the_four_traits(svm):
    summary = svm("train", write("traits.txt", TRAITS), "-k", 2, "--raw", "-C", "inf").err
    assert "3.87" in summary
    model = svm("inspect", "traits.model", "--to", "json").json
    assert model["machines"][0]["margin"] == pytest.approx(3.871, abs=0.002)
    predicted = svm("predict", "-m", "traits.model", "traits.txt")
    assert predicted.column("label") == ["trait A", "trait A", "trait B", "trait B"]
    assert min(map(abs, predicted.column("score", float))) == pytest.approx(1, abs=0.002)


def test_a_table_is_featurized_without_naming_an_encoding(svm):
    run = svm("featurize", write("t.csv", "size,colour,label\n1.5,red,a\n20,blue,b\n3,red,a\n"))
    assert run.rows[1] == {
        "id": "2",
        "label": "b",
        "size": "20",
        "colour=blue": "1",
        "colour=red": "0",
    }


def test_every_form_holds_the_same_numbers(svm):
    write("pair.fa", PAIR)
    for command, name in (("featurize", "f.npz"), ("featurize", "f.csv"), ("kernel", "k.npy")):
        svm(command, "pair.fa", "-k", 2, "-o", name)
    features = load_npz("f.npz").toarray()
    assert np.array_equal(features, np.genfromtxt("f.csv", delimiter=",")[1:, 1:])
    assert np.array_equal(features @ features.T, np.load("k.npy"))
    assert svm("featurize", "pair.fa", "-k", 2, "--to", "svmlight").out.startswith(
        "0 1:1 4:2 13:1\n"
    )
    assert (
        svm("kernel", "pair.fa", "-k", 2, "--to", "libsvm").out == "0 0:1 1:6 2:1\n0 0:2 1:1 2:8\n"
    )


def test_against_gives_rows_by_columns(svm):
    run = svm("kernel", "-k", 2, "--against", write("pair.fa", PAIR), stdin=">z\natat\n")
    assert run.out == "id\tx\ty\nz\t5\t1\n"
    assert svm("kernel", "-k", 2, "pair.fa", "--to", "csv").out == "id,x,y\nx,6,1\ny,1,8\n"


def test_a_models_own_features_and_weights_give_its_scores(svm, trained):
    model, test = trained.text.model, trained.text.test
    features = np.array(matrix(svm("featurize", "-m", model, test)))
    weights = svm("inspect", model, "--weights")
    bias = svm("inspect", model, "--to", "json").json["machines"][0]["bias"]
    first_machine = list(weights.rows[0])[1]
    scores = features @ weights.column(first_machine, float) + bias
    predicted = svm("predict", "-m", model, test)
    billing = np.array(predicted.column("label")) == "billing"
    assert np.array(predicted.column("score", float))[billing] == pytest.approx(
        scores[billing], abs=1e-4
    )
    assert matrix(svm("kernel", "-m", model, test)) == pytest.approx(
        features @ features.T, abs=1e-4
    )


def test_featurize_shows_the_scaled_columns_under_a_models_rbf(svm, trained):
    sizes = svm("featurize", "-m", trained.table.model, trained.table.train).column("size", float)
    assert np.mean(sizes) == pytest.approx(0, abs=1e-4)


def test_a_kernel_without_features_is_refused(svm):
    assert "svm kernel" in svm("featurize", "--encoding", "rbf(spectrum)", stdin=PAIR, code=2).err
