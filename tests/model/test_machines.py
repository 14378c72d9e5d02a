"""nu, one-class, L1 and the multi-class schemes, against scikit-learn or their definitions."""

from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.svm import SVC, LinearSVC, NuSVC, OneClassSVM

from svmcli import parallel
from svmcli.errors import DataError
from svmcli.kernels.choice import KernelChoice
from svmcli.model.file import dumps, loads
from svmcli.model.options import TrainingOptions
from svmcli.model.schemes import Scheme
from svmcli.model.training import train
from svmcli.records import Kind, Records
from svmcli.solvers.joint import solve_joint
from svmcli.solvers.plan import Plan
from svmcli.sparse import Sparse
from tests.kernels.samples import fit
from tests.model.test_training import blobs

DATA = Path(__file__).parents[2] / "data"
SCHEMES = ["ovr", "ovo", "dag", "ecoc", "crammer-singer"]

# LIBLINEAR is asked for more digits than it can confirm.
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def decisions(records, expression, **settings):
    model = train(
        records, TrainingOptions(KernelChoice(expression), raw=True, tol=1e-6, **settings)
    )
    model = loads(dumps(model), "model")
    assert all(machine.converged for machine in model.machines)
    return model, model.decisions(model.kernel.bind(records)).squeeze()


def weighted(records):
    return replace(records, weights=np.random.default_rng(1).uniform(0.5, 2, len(records)))


@pytest.mark.parametrize("classes", ["ab", "abc"])
@pytest.mark.parametrize(("kernel", "nu"), [("rbf", 0.2), ("rbf", 0.7), ("linear", 0.5)])
def test_nu(classes, kernel, nu):
    points, records = blobs(240, classes)
    oracle = NuSVC(nu=nu, kernel=kernel, gamma=0.1, tol=1e-8, decision_function_shape="ovo")
    expression = "rbf(gamma=0.1)" if kernel == "rbf" else kernel
    _, ours = decisions(records, expression, nu=nu, multiclass="ovo")
    assert_allclose(ours, oracle.fit(points, records.labels).decision_function(points), atol=1e-3)


def test_only_records_at_their_limit_have_slack():
    _, records = blobs(200)
    model, ours = decisions(records, "linear", C=0.5)
    rows = np.array(model.support.ids, int) - 1
    beta, slack = model.support.coefficients.values, model.support.slack
    assert_allclose(slack, 1 - np.sign(beta) * ours[rows], atol=1e-5)
    assert ((slack > 0) == (np.abs(beta) == 0.5)).all()


def test_an_impossible_nu_says_what_is_possible():
    _, records = blobs(100, shares=[0.9, 0.1])
    largest = 2 * records.labels.count("b") / 100
    with pytest.raises(DataError, match=f"at most {largest:g}"):
        decisions(records, "rbf", nu=0.9)
    with pytest.raises(DataError, match="overlap too much"):
        decisions(blobs(400)[1], "linear", nu=0.01)


@pytest.mark.parametrize("solver", ["auto", "smo", "gradient", "coordinate"])
@pytest.mark.parametrize("nu", [0.05, 0.5])
def test_one_class(solver, nu):
    points, records = blobs(200)
    records = weighted(Records.of(Kind.VECTOR, Sparse.from_dense(points + 2)))
    kernel = "linear" if solver == "coordinate" else "rbf"
    oracle = OneClassSVM(nu=nu, kernel=kernel, gamma=0.1, tol=1e-8)
    expected = oracle.fit(points + 2, sample_weight=records.weights).decision_function(points + 2)
    expression = "rbf(gamma=0.1)" if kernel == "rbf" else kernel
    model, ours = decisions(records, expression, one_class=True, nu=nu, solver=solver)
    assert_allclose(ours, expected, atol=1e-3, rtol=1e-4)
    assert model.classes == ["outlier", "inlier"]


@pytest.mark.parametrize("classes", ["ab", "abc"])
@pytest.mark.parametrize("cost", [0.01, 1])
def test_l1(classes, cost):
    points, records = blobs(200, classes)
    records = weighted(records)
    # A large constant feature makes LIBLINEAR's bias as good as free.
    oracle = LinearSVC(penalty="l1", C=cost, intercept_scaling=1e4, tol=1e-12, max_iter=10**4)
    oracle.fit(points, records.labels, records.weights)
    model, ours = decisions(records, "linear", penalty="l1", C=cost)
    assert_allclose(ours, oracle.decision_function(points), atol=1e-3)
    assert ((model.weights.T == 0) == (oracle.coef_ == 0)).all()
    assert cost == 1 or (model.weights == 0).mean() > 0.4


def test_l1_with_more_features_than_records_meets_the_optimality_conditions():
    random = np.random.default_rng(0)
    points = random.normal(size=(80, 600)) * (random.random((80, 600)) < 0.2)
    signs = np.sign(points[:, :20].sum(axis=1) + 0.01)
    records = Records.of(Kind.VECTOR, Sparse.from_dense(points), [f"{s:g}" for s in signs])
    model, ours = decisions(records, "linear", penalty="l1", C=2)
    forces, w = 2 * 2 * signs * np.maximum(0, 1 - signs * ours), model.weights[:, 0]
    assert_allclose((forces @ points)[w != 0], np.sign(w[w != 0]), atol=1e-5)
    assert np.abs(forces @ points).max() < 1 + 1e-5
    assert abs(forces.sum()) < 1e-5


@pytest.mark.parametrize("classes", ["ab", "abcd"])
@pytest.mark.parametrize("kernel", ["linear", "poly(degree=2, coef0=0)"])
def test_crammer_singer(classes, kernel):
    points, records = blobs(150, classes)
    if kernel != "linear":
        points = np.einsum("ij,ik->ijk", points, points).reshape(len(points), -1)
    oracle = LinearSVC(multi_class="crammer_singer", C=0.02, tol=1e-9).fit(points, records.labels)
    _, ours = decisions(records, kernel, multiclass="crammer-singer", C=0.02)
    assert_allclose(ours, oracle.decision_function(points), atol=1e-3)


def test_the_joint_solvers_two_ways_agree_from_any_start():
    points, records = blobs(1500, "abc")
    gram, targets = fit("linear", records)[1], np.unique(records.labels, return_inverse=True)[1]
    costs = np.where(np.arange(1500) % 5, 0.05, 0)
    rough = solve_joint(Plan(gram, "smo"), targets, np.ones(1500), np.zeros((3, 1500)), 0.1).beta
    oracle = LinearSVC(multi_class="crammer_singer", C=0.05, tol=1e-7)
    expected = oracle.fit(points[costs > 0], targets[costs > 0]).decision_function(points)
    for solver in ("smo", "coordinate"):
        solution = solve_joint(Plan(gram, solver), targets, costs, rough, 1e-6)
        assert_allclose(solution.scores.T, expected, atol=1e-3)


def test_dag_eliminates_the_loser_of_each_pair():
    points, records = blobs(300, "abcde")
    model, _ = decisions(records, "linear", multiclass="dag")
    oracle = SVC(kernel="linear", tol=1e-8, decision_function_shape="ovo")
    pairs = oracle.fit(points, records.labels).decision_function(points)
    expected = []
    for row in pairs:
        wins, standing = dict(zip(combinations(range(5), 2), row > 0, strict=True)), [*range(5)]
        while len(standing) > 1:
            standing.pop(-1 if wins[standing[0], standing[-1]] else 0)
        expected += standing
    assert model.predict(records).chosen.tolist() == expected


def test_ecoc_takes_the_nearest_code_word():
    points, records = blobs(200, "abcd")
    model, ours = decisions(records, "rbf(gamma=0.1)", multiclass="ecoc")
    code, targets = model.coding.code, np.unique(records.labels, return_inverse=True)[1]
    fits = (SVC(gamma=0.1, tol=1e-8).fit(points, sides) for sides in code[targets].T)
    expected = np.column_stack([machine.decision_function(points) for machine in fits])
    assert_allclose(ours, expected, atol=1e-3)
    nearest = ((expected[:, None] - code) ** 2).sum(axis=2).argmin(axis=1)
    assert model.predict(records).chosen.tolist() == nearest.tolist()


@pytest.mark.parametrize("classes", [4, 6, 7, 8, 10, 50, 249])
def test_codes_correct_errors_and_repeat_no_machine(classes):
    code = Scheme.of("ecoc", classes).code.astype(int)
    distances = (code[:, None] != code).sum(axis=2)[np.triu_indices(classes, 1)]
    assert distances.min() >= max(3, code.shape[1] / 4)
    assert (np.abs(code.sum(axis=0)) < classes).all()
    assert np.unique(code * code[0], axis=1).shape == code.shape


@pytest.mark.parametrize(
    "settings",
    [*({"multiclass": name} for name in SCHEMES), {"penalty": "l1"}, {"nu": 0.4}],
    ids=str,
)
def test_probabilities_are_near_the_true_ones_at_any_thread_count(settings):
    options = TrainingOptions(KernelChoice("linear"), **settings)
    model = train(blobs(600, "abc")[1], options)
    points, records = blobs(500, "abc", seed=1)
    likelihoods = np.exp(2 * points[:, :3])
    true = likelihoods / likelihoods.sum(axis=1, keepdims=True)
    assert np.abs(model.predict(records).probabilities - true).mean() < 0.04
    with parallel.threads(3):
        assert dumps(train(blobs(600, "abc")[1], options)) == dumps(model)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_every_scheme_finds_splice_sites(svm, scheme):
    options = "--kernel", "positional(k=3)", "--multiclass", scheme
    svm("train", DATA / "splice.fasta", *options)
    figures = svm("inspect", "splice.model", "--to", "json").json
    assert (figures["scheme"], figures["calibrated"]) == (scheme, True)
    assert figures["training"]["held_out"]["accuracy"] > 0.93


def test_one_class_flags_what_is_unlike_its_training(svm):
    svm("train", DATA / "rings.csv", "--one-class", "--nu", 0.2, "--gamma", 2)
    labels = svm("predict", "-m", "rings.model", DATA / "rings.csv").column("label")
    assert labels.count("outlier") == pytest.approx(40, abs=15)
    assert svm("predict", "-m", "rings.model", stdin="x,y\n9,9\n").column("label") == ["outlier"]


@pytest.mark.parametrize(
    "options",
    [
        "--nu 0.5 -C 1",
        "--nu 1.5",
        "--nu 0.5 --solver gradient",
        "--one-class -C 1",
        "--one-class --multiclass ovo",
        "--one-class --calibration sigmoid",
        "--one-class --penalty l1",
        "--one-class --weighting nb",
        "--penalty l1 --kernel rbf",
        "--penalty l1 --kernel gkm",
        "--penalty l1 -C inf",
        "--penalty l1 --solver smo",
        "--penalty l1 --multiclass crammer-singer",
        "--multiclass crammer-singer --nu 0.5",
        "--multiclass crammer-singer --weighting nb",
    ],
)
def test_nonsense_is_refused_before_the_input_is_read(svm, options):
    assert "absent" not in svm("train", "absent.csv", *options.split(), code=2).err


def test_l1_takes_a_tables_columns_as_they_are(svm):
    svm("train", DATA / "votes.csv", "--penalty", "l1")
    weights = svm("inspect", "votes.model", "--weights").column("weight", float)
    assert 0 < np.count_nonzero(weights) < len(weights) / 2
