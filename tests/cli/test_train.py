import gzip
from pathlib import Path

import numpy as np
import pytest
from sklearn.svm import SVC

from tests.cli.samples import fasta, table, tickets, write


def described(svm, model):
    return svm("inspect", model, "--to", "json").json


def test_the_model_is_named_after_the_first_input_in_the_current_folder(svm):
    Path("data").mkdir()
    svm("train", write("data/run.2.fa.gz", gzip.compress(fasta(20).encode())))
    svm("train", stdin=fasta(20))
    assert sorted(path.name for path in Path().glob("*.model")) == ["run.2.model", "svm.model"]


def test_a_model_goes_through_a_pipe(svm, trained):
    model = svm("train", trained.dna.train, "-k", 2, "-o", "-").bytes
    assert model == trained.dna.model.read_bytes()
    piped = svm("predict", "-m", "-", trained.dna.test, stdin=model)
    assert piped.out == svm("predict", "-m", trained.dna.model, trained.dna.test).out


def test_the_summary_is_plain_text_on_stderr(svm, trained):
    run = svm("train", trained.table.train)
    facts = dict(map(str.strip, line.split("  ", 1)) for line in run.err.splitlines())
    assert run.out == ""
    assert facts["classes"] == "no (60), yes (60)"
    assert facts["positive class"] == "yes"
    assert (facts["numeric columns"], facts["nominal columns"]) == ("size, weight", "colour")
    assert (facts["converged"], facts["model"]) == ("yes", "table.model")
    assert {"labels from", "kernel", "C", "support vectors", "margin", "held-out accuracy"} <= set(
        facts
    )


def test_quiet_drops_the_summary_and_then_the_warnings(svm):
    data = write("a.fa", fasta(40) + ">empty label=pos\nNNNN\n")
    assert svm("train", data, "-q").err.count("\n") == 1
    assert svm("train", data, "-qq").err == ""
    assert "objective" in svm("train", data, "-v").err


@pytest.mark.parametrize("kind", ["dna", "text", "table"])
def test_the_printed_kernel_gives_the_same_scores(svm, trained, kind):
    files = getattr(trained, kind)
    svm("train", files.train, "--kernel", described(svm, files.model)["kernel"], "-o", "again")
    first, again = (svm("predict", "-m", m, files.test) for m in (files.model, "again"))
    assert again.column("score", float) == pytest.approx(first.column("score", float), abs=2e-3)


def test_support_vectors_and_bias_match_scikit_learn(svm):
    data = write("t.csv", table(80))
    points = np.genfromtxt(data, delimiter=",", skip_header=1, usecols=(1, 2))
    labels = np.arange(80) % 2
    oracle = SVC(C=2, gamma=0.1, class_weight={1: 3}, tol=1e-7).fit(points, labels)
    options = ["--raw", "-C", 2, "--gamma", 0.1, "--class-weight", "yes=3", "--tol", 1e-6]
    svm("train", data, "--ignore-column", "colour", "--kernel", "rbf", *options)
    bias = described(svm, "t.model")["machines"][0]["bias"]
    assert bias == pytest.approx(oracle.intercept_[0], abs=1e-3)
    slack = np.maximum(0, 1 - (2 * labels - 1) * oracle.decision_function(points))
    alphas = dict(zip(oracle.support_, np.abs(oracle.dual_coef_[0]), strict=True))
    listed = svm("inspect", "t.model", "--support-vectors").rows
    assert list(listed[0]) == ["id", "label", "alpha", "slack"]
    assert {int(row["id"][1:]) for row in listed} == set(alphas)
    for row in listed:
        record = int(row["id"][1:])
        assert float(row["alpha"]) == pytest.approx(alphas[record], abs=5e-3)
        assert float(row["slack"]) == pytest.approx(slack[record], abs=1e-3)


def test_positive_flips_the_sign(svm, trained):
    svm("train", trained.dna.train, "-k", 2, "--positive", "neg", "-o", "flipped")
    usual, flipped = (
        np.array(svm("predict", "-m", model, trained.dna.test).column("score", float))
        for model in (trained.dna.model, "flipped")
    )
    assert flipped == pytest.approx(-usual, abs=0.01)


def test_like_repeats_columns_and_options(svm):
    data = write("a.csv", table(60).replace("label", "answer"))
    options = ["--kernel", "poly", "--degree", 2, "-C", 3, "--class-weight", "balanced"]
    svm(
        "train",
        data,
        "--label-column",
        "answer",
        "--weight-column",
        "weight",
        "--group-regex",
        r"(\d)$",
        *options,
    )
    svm("train", data, "--like", "a.model", "-o", "b.model")
    assert Path("b.model").read_bytes() == Path("a.model").read_bytes()


def test_the_command_line_wins_over_like(svm, trained):
    svm("train", trained.dna.train, "-k", 4, "--strand", "both", "--nu", 0.5, "-o", "old")
    svm("train", trained.dna.test, "--like", "old", "-k", 2, "-C", 7, "-o", "new")
    new = described(svm, "new")
    assert new["C"] == 7
    assert "k=2" in new["kernel"]
    assert "both" in new["kernel"]


def test_validation_records_are_the_held_out_ones(svm, trained):
    svm("train", trained.text.train, "--validation", trained.text.test, "-o", "m")
    held_out = described(svm, "m")["training"]["held_out"]
    tested = svm("evaluate", "-m", "m", trained.text.test, "--to", "json").json
    assert (held_out["n"], held_out["accuracy"]) == (60, tested["accuracy"])


def test_one_class_needs_no_labels(svm):
    points = np.random.default_rng(0).normal(size=(100, 2))
    data = write("n.csv", "x,y\n" + "".join(f"{x},{y}\n" for x, y in points))
    svm("train", data, "--one-class", "--nu", 0.1)
    assert 85 <= svm("predict", "-m", "n.model", data).column("label").count("inlier") <= 95
    assert svm("predict", "-m", "n.model", stdin="x,y\n9,9\n").column("label") == ["outlier"]


@pytest.mark.parametrize(
    "options",
    [
        *(f"--multiclass {name}" for name in ("ovr", "ovo", "dag", "ecoc", "crammer-singer")),
        "--nu 0.4",
        "--penalty l1 -C 5",
        "--solver smo --memory 8M",
        "--calibration none",
        "--decide score --folds 3 --seed 4",
    ],
)
def test_every_kind_of_machine_learns_and_can_be_inspected(svm, trained, options):
    svm("train", trained.text.train, *options.split(), "-o", "m")
    svm("evaluate", "-m", "m", trained.text.test, "--fail-under", "accuracy=0.8")
    assert described(svm, "m")["classes"] == ["billing", "login", "shipping"]
    assert "Machines" in svm("inspect", "m", "-v").out
    assert svm("inspect", "m", "--support-vectors").rows


def test_rare_classes_can_be_dropped(svm):
    svm("train", write("a.tsv", tickets(30) + "x\tother\tsomething else\n"), "--min-class-size", 2)
    assert "other" not in described(svm, "a.model")["classes"]


def test_weights_need_a_linear_model(svm, trained):
    assert "no weights" in svm("inspect", trained.table.model, "--weights", code=2).err
