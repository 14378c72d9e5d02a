import csv
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy.sparse import csr_matrix
from sklearn.base import clone, is_classifier
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import SVC

import svmcli
from svmcli import SVMClassifier

DATA = Path(__file__).parents[1] / "data"
LINES = (DATA / "promoters.fasta").read_text().splitlines()
SEQUENCES, LABELS = LINES[1::2], [header.split("label=")[1].split()[0] for header in LINES[::2]]


def table(name, **dialect):
    with open(DATA / name) as file:
        return list(csv.DictReader(file, **dialect))


@pytest.mark.parametrize(
    ("name", "records"),
    [("promoters.fasta", SEQUENCES), ("votes.csv", table("votes.csv"))],
)
def test_a_loaded_model_answers_as_predict_does(svm, name, records):
    svm("train", DATA / name, "-o", "m")
    model, run = svmcli.load(Path("m")), svm("predict", "-m", "m", DATA / name)
    assert model.predict(records).tolist() == run.column("label")
    assert model.decision_function(records) == pytest.approx(run.column("score", float), rel=1e-5)
    assert model.predict_proba(records)[:, 0] == pytest.approx(
        run.column(f"p_{model.classes[0]}", float), rel=1e-5
    )
    assert model.predict([]).shape == (0,)


def test_fitting_gives_the_model_that_train_gives(svm):
    svm("train", DATA / "promoters.fasta", "-k", 4, "-o", "theirs")
    SVMClassifier("spectrum(k=4)").fit(SEQUENCES, LABELS).save("ours")
    ours, theirs = (svm("predict", "-m", m, DATA / "promoters.fasta") for m in ("ours", "theirs"))
    assert ours.out == theirs.out


def test_pipeline_clone_and_grid_search(tmp_path):
    lower = FunctionTransformer(lambda texts: [text.lower() for text in texts])
    grid = {
        "svmclassifier__kernel": ["spectrum(k=1)", "spectrum(k=4)"],
        "svmclassifier__C": np.arange(1, 3),
    }
    search = GridSearchCV(
        make_pipeline(lower, SVMClassifier()),
        grid,
        cv=3,
        scoring="neg_log_loss",
        error_score="raise",
    )
    best = search.fit(SEQUENCES, LABELS).best_estimator_[-1]
    assert best.kernel == "spectrum(k=4)"
    assert search.best_estimator_.score(SEQUENCES, LABELS) > 0.95
    assert is_classifier(best)
    assert clone(best).get_params() == best.get_params()
    assert not hasattr(clone(best), "classes_")
    best.save(tmp_path / "m")
    for copy in (pickle.loads(pickle.dumps(best)), svmcli.load(tmp_path / "m")):
        assert copy.decision_function(SEQUENCES) == pytest.approx(best.decision_function(SEQUENCES))


def test_without_calibration_scikit_learn_uses_the_scores():
    model = SVMClassifier("spectrum(k=4)", calibration="none")
    assert not hasattr(model, "predict_proba")
    assert cross_val_score(model, np.array(SEQUENCES), LABELS, cv=3, scoring="roc_auc").min() > 0.9


@pytest.mark.parametrize("form", [np.array, np.ndarray.tolist, csr_matrix])
def test_numbers_agree_with_svc(form):
    random = np.random.default_rng(0)
    points, weights = random.normal(size=(80, 3)), random.uniform(0.5, 2, 80)
    labels = np.where(
        points[:, 0] * points[:, 1] > 0, "yes", "zzz"
    )  # by name, yes would be positive
    theirs = SVC(gamma=0.5, C=2, tol=1e-6, class_weight={"yes": 2}).fit(points, labels, weights)
    ours = SVMClassifier("rbf(gamma=0.5)", C=2, raw=True, tol=1e-6, class_weight={"yes": 2})
    ours.fit(form(points), labels, weights)
    assert ours.decision_function(form(points)) == pytest.approx(
        theirs.decision_function(points), abs=1e-3
    )
    assert ours.decision_function(points) == pytest.approx(
        theirs.decision_function(points), abs=1e-3
    )


@pytest.mark.parametrize("classes", [["10", "9", "x"], [10, 9, -1], [True, False], [2.0, 0.5, 1.0]])
def test_labels_come_back_as_they_were_given(classes):
    texts = [f"some {w} {n}" for n in range(12) for w in ["red", "green", "blue"][: len(classes)]]
    model = SVMClassifier().fit(texts, classes * 12)
    assert model.classes_.tolist() == sorted(classes)
    assert model.predict(texts).tolist() == classes * 12
    assert model.classes_[model.predict_proba(texts).argmax(axis=1)].tolist() == classes * 12


def test_named_columns_are_typed_like_a_files():
    columns = {
        "sex": [1, 2, 1, 2],
        "age": [30, 41.5, 50, 62],
        "tags": [{"a"}, {"b"}, {"a", "c"}, set()],
    }
    model = SVMClassifier(kinds={"sex": "nominal"}, calibration="none").fit(columns, list("mfmf"))
    assert model.predict([{"tags": ["a"], "age": 45, "SEX": 1.0}]).tolist() == ["m"]
    assert model.predict([[2, 45, {"b"}]]).tolist() == ["f"]
    codes = SVMClassifier("linear", kinds={"1": "nominal"}, raw=True, C=9)
    assert codes.fit([[1], [2], [3]], list("aba")).score([[1], [2], [3]], list("aba")) == 1


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda model: clone(model).predict(["ACGT"]), "not fitted"),
        (lambda model: model.predict("ACGT"), "single string"),
        (lambda model: model.predict(["ACGT", "so it goes"]), "line 2"),
        (lambda model: model.predict(["ACGT", None]), "should be strings"),
        (lambda model: model.predict([[1.0, 2.0]]), "has 2 columns"),
        (lambda model: model.fit(SEQUENCES, LABELS[1:]), "y: needs one value"),
        (lambda model: model.fit(["AA", "CC"], ["a", None]), "y: needs one label"),
        (lambda model: model.fit(["AA", "CC"], "ab", [1, -1]), "y: needs one label"),
        (lambda model: model.fit(["AA", "CC"], [0, 1], [1, -1]), "sample_weight"),
        (lambda model: model.set_params(gamma=1), "no parameter is named 'gamma'"),
        (lambda model: model.set_params(C=-1).fit(SEQUENCES, LABELS), "C must be"),
    ],
)
def test_mistakes_are_value_errors(call, cause):
    with pytest.raises(ValueError, match=cause):
        call(SVMClassifier("spectrum", raw=True).fit(SEQUENCES, LABELS))


def test_importing_is_light_and_needs_no_scikit_learn():
    script = (
        "import sys, svmcli; assert 'numpy' not in sys.modules;"
        "svmcli.SVMClassifier('spectrum', raw=True).fit(['AAAA', 'CCCC'], [0, 1]).predict(['AAA']);"
        "assert 'sklearn' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
