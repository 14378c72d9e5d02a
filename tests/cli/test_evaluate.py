import csv
from pathlib import Path

import pytest
from sklearn import metrics

from tests.cli.samples import fasta, sequences, table, tickets, write


def figures(svm, *arguments, **settings):
    return svm("evaluate", *arguments, "--to", "json", **settings).json


def held_out_rows():
    return list(csv.DictReader(Path("rows.csv").read_text().splitlines()))


def test_a_saved_model_scores_as_scikit_learn_scores_its_predictions(svm, trained):
    files = trained.table
    run = svm("predict", "-m", files.model, files.test, "--keep", "label")
    true, chosen = run.column("label"), run.column("predicted_label")
    found = figures(svm, "-m", files.model, files.test)
    assert found["n"] == 60
    assert found["confusion"] == metrics.confusion_matrix(true, chosen).tolist()
    expected = {
        "accuracy": metrics.accuracy_score(true, chosen),
        "mcc": metrics.matthews_corrcoef(true, chosen),
        "roc_auc": metrics.roc_auc_score(true, run.column("score", float)),
        "log_loss": metrics.log_loss(true, run.column("p_yes", float)),
    }
    assert {key: found[key] for key in expected} == pytest.approx(expected, abs=1e-4)
    precision = metrics.precision_score(true, chosen, pos_label="no")
    assert found["per_class"]["no"]["precision"] == pytest.approx(precision, abs=1e-5)
    low, high = found["intervals"]["accuracy"]
    assert low < found["accuracy"] < high


def test_the_text_shows_every_figure(svm, trained):
    run = svm("evaluate", "-m", trained.text.model, trained.text.test)
    assert run.err == ""
    for title in ("balanced accuracy", "MCC", "PR area", "Brier", "95%", "recall", "Confusion"):
        assert title in run.out


def test_each_fold_is_what_train_and_predict_would_give(svm):
    header, *lines = tickets(60).splitlines(keepends=True)
    found = figures(svm, "--folds", 3, "--predictions", "rows.csv", stdin=tickets(60))
    rows = held_out_rows()
    assert [row["id"] for row in rows] == [f"t{number}" for number in range(60)]
    right = sum(row["label"] == row["true_label"] for row in rows)
    assert (found["folds"], found["accuracy"]) == (3, pytest.approx(right / 60, abs=1e-5))
    inside = [row["fold"] == "2" for row in rows]
    part = {
        side: header + "".join(line for line, i in zip(lines, inside, strict=True) if i == side)
        for side in (True, False)
    }
    svm("train", "--folds", 3, stdin=part[False])
    expected = svm("predict", "-m", "svm.model", stdin=part[True]).column("p_login")
    assert [row["p_login"] for row in rows if row["fold"] == "2"] == expected


def test_groups_stay_in_one_fold_and_can_be_held_out(svm):
    data = write(
        "a.fa",
        "".join(f">chr{n % 7}:{i} label={c}\n{s}\n" for n, (i, c, s) in enumerate(sequences(84))),
    )
    grouped = [data, "--group-regex", "(chr.)", "--predictions", "rows.csv"]
    svm("evaluate", *grouped)
    assert len({(row["id"][:4], row["fold"]) for row in held_out_rows()}) == 7
    assert figures(svm, *grouped, "--holdout", "chr1", "--holdout", "chr2")["n"] == 24
    assert {row["fold"] for row in held_out_rows()} == {"chr1", "chr2"}
    assert "'chr0'" in svm("evaluate", *grouped, "--holdout", "1", code=1).err


def test_an_unseen_class_is_wrong_and_named(svm, trained):
    data = tickets(30, seed=2).replace("\tlogin\t", "\tsign-in\t")
    run = svm("evaluate", "-m", trained.text.model, "--to", "json", stdin=data)
    assert "'sign-in'" in run.err
    assert run.json["per_class"]["sign-in"] == {"n": 10, "precision": None, "recall": 0, "f1": 0}
    assert run.json["accuracy"] <= 2 / 3 + 1e-5


def test_labels_match_the_models_classes_however_they_are_spelled(svm):
    svm("train", stdin=table(60).replace("yes", "+1").replace("no", "-1"))
    test = table(40, seed=1).replace("yes", "1.0").replace("no", "-1.0")
    assert figures(svm, "-m", "svm.model", stdin=test)["unseen_classes"] == []


def test_test_files_hold_the_classes_of_their_training_files(svm):
    for part, seed in (("train", 0), ("test", 1)):
        for name in ("pos", "neg"):
            own = (f">{i}\n{bases}\n" for i, label, bases in sequences(60, seed) if label == name)
            write(f"{name}_{part}.fa", "".join(own))
    svm("train", "pos_train.fa", "neg_train.fa", "-k", 1, "-o", "m")
    found = figures(svm, "-m", "m", "neg_test.fa", "pos_test.fa")
    assert (found["classes"], found["accuracy"] > 0.75) == (["neg_train", "pos_train"], True)


def test_a_class_of_one_record_is_cross_validated(svm):
    for data in (tickets(45) + "x\tother\ta lone one\n", table(40) + "x,9,9,red,maybe\n"):
        found = figures(svm, stdin=data)
        assert [own["recall"] for own in found["per_class"].values() if own["n"] == 1] == [0]
        assert found["accuracy"] > 0.7
        assert figures(svm, "--min-class-size", 2, stdin=data)["n"] == found["n"] - 1


def test_what_is_undefined_is_null(svm, trained):
    svm("train", trained.dna.train, "--calibration", "none")
    found = figures(svm, "-m", "dna.model", stdin=">a label=pos\nGGCC\n>b label=pos\nGCGC\n")
    assert [found[key] for key in ("mcc", "roc_auc", "log_loss", "brier", "ece")] == [None] * 5
    gate = ["--fail-over", "log_loss=9"]
    assert "undefined" in svm("evaluate", "-m", "dna.model", trained.dna.test, *gate, code=3).err


def test_overlap_with_training_is_counted(svm, trained):
    run = svm("evaluate", "-m", trained.dna.model, stdin=fasta(4) + fasta(6, seed=9))
    assert "4 of 10 records also occur" in run.err


def test_gates_compare_with_a_limit_and_a_baseline(svm, trained):
    good, test = trained.table.model, trained.table.test
    svm("train", trained.table.train, "--use-column", "weight", "-o", "poor")
    gate = ["--fail-under", "accuracy=0.8"]
    svm("evaluate", "-m", good, test, *gate)
    assert "accuracy" in svm("evaluate", "-m", "poor", test, *gate, code=3).out
    for drop in ("accuracy=0.05", "log_loss=0.05"):
        svm("evaluate", "-m", good, test, "--baseline", "poor", "--max-drop", drop)
        worse = svm("evaluate", "-m", "poor", test, "--baseline", good, "--max-drop", drop, code=3)
        assert "worse than the baseline" in worse.err


def test_plots_repeat_exactly_and_keep_labels_as_text(svm):
    data = write("a.fa", fasta(40).replace("=pos", "=$\\x{$").replace("=neg", "=_low"))
    for name in ("a.svg", "b.svg", "c.png"):
        svm("evaluate", data, "--plot", name)
    assert Path("a.svg").read_text() == Path("b.svg").read_text()
    assert ">$\\x{$<" in Path("a.svg").read_text()
    assert Path("c.png").read_bytes().startswith(b"\x89PNG")
