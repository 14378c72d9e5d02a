from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.svm import SVC

from svmcli import parallel
from svmcli.errors import DataError, SvmWarning, UsageError
from svmcli.kernels.choice import KernelChoice
from svmcli.model.classes import order_classes
from svmcli.model.file import dumps
from svmcli.model.options import TrainingOptions
from svmcli.model.training import train
from svmcli.records import Kind, Records
from svmcli.sparse import Sparse
from tests.kernels.samples import sequences


def blobs(count, classes="ab", seed=0, shares=None):
    random = np.random.default_rng(seed)
    targets = random.choice(len(classes), count, p=shares)
    points = random.normal(size=(count, 8)) + 2 * np.eye(8)[targets]
    return points, Records.of(Kind.VECTOR, Sparse.from_dense(points), [classes[t] for t in targets])


def options(expression=None, **settings):
    return TrainingOptions(KernelChoice(expression), **settings)


def test_the_lectures_margin():
    values = [
        "tattcccgcaacttacgcca",
        "gggaggtgacctaag",
        "ggcccccgcctgcacagtatgggcg",
        "aggctgccgggttcacatgc",
    ]
    records = Records.of(Kind.SEQUENCE, [value.upper() for value in values], list("AABB"))
    model = train(records, options("spectrum(k=2)", raw=True, C=np.inf))
    assert model.machines[0].margin == pytest.approx(3.871, abs=5e-4)
    assert model.predict(records).chosen.tolist() == [0, 0, 1, 1]


@pytest.mark.parametrize("class_weight", [None, "balanced", {"b": 3.0}])
def test_class_and_record_weights_equal_scikit_learns(class_weight):
    points, records = blobs(200, shares=[0.75, 0.25])
    weights = np.random.default_rng(1).uniform(0.2, 2, 200)
    if class_weight == "balanced":
        weights[:] = 1
    peer = SVC(gamma=0.1, C=2, tol=1e-6, class_weight=class_weight)
    peer.fit(points, records.labels, sample_weight=weights)
    settings = options("rbf(gamma=0.1)", C=2, tol=1e-6, class_weight=class_weight)
    model = train(replace(records, weights=weights), settings)
    assert_allclose(model.predict(records).scores, peer.decision_function(points), atol=0.002)


def test_pairwise_machines_equal_scikit_learns():
    points, records = blobs(300, "abcd")
    peer = SVC(gamma=0.1, tol=1e-6, decision_function_shape="ovo").fit(points, records.labels)
    model = train(records, options("rbf(gamma=0.1)", C=1, tol=1e-6, calibration="none"))
    assert model.scheme == "ovo"
    decisions = model.decisions(model.kernel.bind(records))
    assert_allclose(decisions, peer.decision_function(points), atol=0.002)


def test_one_versus_rest_machines_equal_scikit_learns():
    points, records = blobs(300, "abc")
    model = train(records, options(C=1, tol=1e-6))
    assert model.scheme == "ovr"
    for name, scores in zip("abc", model.predict(records).class_scores.T, strict=True):
        peer = SVC(kernel="linear", tol=1e-6).fit(points, np.array(records.labels) == name)
        assert_allclose(scores, peer.decision_function(points), atol=0.002)


def test_automatic_c_is_one_over_the_total_variance():
    points, records = blobs(100)
    assert pytest.approx(1 / points.var(axis=0).sum(), rel=1e-5) == train(records, options()).C
    identical = Records.of(Kind.VECTOR, Sparse.from_dense(np.full((4, 2), 0.1)), list("abab"))
    assert train(identical, options(calibration="none")).C == 1


@pytest.mark.parametrize(
    ("negative", "positive"),
    [
        ("0", "1"), ("-1", "+1"), ("neg", "Pos"), ("no", "yes"), ("false", "true"), ("1", "2"),
        ("2", "10"), ("control", "case"), ("random", "peak"), ("non-promoter", "enhancer"),
        ("unbound", "bound"), ("nonsense", "sense"), ("ham", "spam"), ("zero", "1"),
    ],
)  # fmt: skip
def test_the_positive_class_follows_the_names_not_the_order(negative, positive):
    for labels in ([negative, positive], [positive, negative]):
        records = Records.of(Kind.TEXT, ["x", "y"], labels)
        assert order_classes(records, None) == [negative, positive]
        assert order_classes(records, negative) == [positive, negative]


def test_of_two_files_the_first_is_positive():
    records = Records.of(Kind.TEXT, ["x", "y"], ["liver", "muscle"])
    assert order_classes(replace(records, reading={"label_from": "filename"}), None)[1] == "liver"


@pytest.mark.parametrize(
    ("labels", "settings", "message"),
    [
        (["a"] * 12, {}, "every record is 'a'"),
        (list("abcdefghijkl"), {}, "nearly every label is unique"),
        (list("ab") * 6, {"positive": "c"}, "--positive names 'c'"),
        (list("abc") * 4, {"positive": "c"}, "needs two classes"),
        (list("ab") * 6, {"class_weight": {"z": 2}}, "--class-weight names 'z'"),
    ],
)
def test_unusable_labels_are_named(labels, settings, message):
    with pytest.raises(DataError, match=message):
        train(replace(blobs(12)[1], labels=labels), options(**settings))


def test_rare_classes_can_be_dropped():
    records = replace(blobs(41)[1], labels=[*"ab" * 20, "c"])
    with pytest.warns(SvmWarning, match="left out .*'c'"):
        assert train(records, options(min_class_size=2)).classes == ["a", "b"]


@pytest.mark.parametrize(
    ("expression", "settings"),
    [
        ("rbf", {"solver": "coordinate"}),
        (None, {"C": 1, "nu": 0.5}),
        (None, {"C": float("nan")}),
        (None, {"decide": "probability", "raw": True}),
        (None, {"tol": 0}),
    ],
)
def test_senseless_options_are_refused_before_any_data(expression, settings):
    with pytest.raises(UsageError):
        options(expression, **settings)


def test_records_without_features_are_counted_and_score_the_bias():
    values = [*sequences(np.random.default_rng(0), 1), "ACGTTTGA", "GGCCGCAA", "AC", "NNNN"]
    records = Records.of(Kind.SEQUENCE, values, list("ababa"))
    with pytest.warns(SvmWarning, match="2 records have no features.* the first is '4'"):
        model = train(records, options("spectrum", calibration="none"))
    assert model.predict(records).scores[3:].tolist() == [model.machines[0].bias] * 2


@pytest.mark.filterwarnings("ignore::svmcli.errors.SvmWarning")
@pytest.mark.parametrize(
    ("expression", "settings"),
    [
        ("gkm(l=9, k=6)", {"solver": "gradient"}),
        ("spectrum(k=6)", {"solver": "coordinate"}),
        ("rbf(spectrum(k=5))", {"memory": 1 << 20}),
        ("rbf(spectrum(k=3))", {}),
    ],
)
def test_the_model_has_the_same_bytes_on_any_number_of_threads(expression, settings):
    random = np.random.default_rng(0)
    records = Records.of(
        Kind.SEQUENCE, sequences(random, 1200), random.choice(list("abc"), 1200).tolist()
    )
    files = set()
    for count in (1, 3):
        with parallel.threads(count):
            files.add(dumps(train(records, options(expression, folds=2, **settings))))
    assert len(files) == 1
