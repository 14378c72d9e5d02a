"""Every solver against scikit-learn's SVC, and against the conditions that define the optimum."""

import threading
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.svm import SVC

from svmcli import parallel
from svmcli.errors import DataError
from svmcli.records import Kind, Records
from svmcli.solvers.cache import CachedGram, RowStore
from svmcli.solvers.plan import Plan, make_plan
from svmcli.solvers.problem import Problem, restore_sum
from svmcli.solvers.solve import solve
from svmcli.sparse import Sparse
from tests.kernels.samples import fit, sequences

PEERS = {
    "linear": {"kernel": "linear"},
    "poly(degree=2, gamma=0.2)": {"kernel": "poly", "degree": 2, "gamma": 0.2, "coef0": 1},
    "rbf(gamma=0.3)": {"kernel": "rbf", "gamma": 0.3},
}


def blobs(count, width=6, seed=0, apart=0.5):
    random = np.random.default_rng(seed)
    signs = np.where(random.random(count) < 0.35, 1.0, -1.0)
    return random.normal(size=(count, width)) + apart * signs[:, None], signs


def gram_of(points, expression="linear"):
    return fit(expression, Records.of(Kind.VECTOR, Sparse.from_dense(points)))[1]


def decisions(solution):
    return solution.products - solution.levels[0]


def assert_optimal(gram, signs, costs, solution, tol):
    """By the whole matrix, trusting nothing that the solver kept."""
    beta, alpha = solution.beta, solution.beta * signs
    assert solution.converged
    assert ((alpha >= 0) & (alpha <= costs)).all()
    assert abs(beta.sum()) < 1e-9 * alpha.sum()
    margins = signs * (gram.block(gram) @ beta - solution.levels[0])
    assert margins[alpha < costs].min() > 1 - 1.1 * tol
    assert margins[alpha > 0].max() < 1 + 1.1 * tol


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("count", [60, 1100])
@pytest.mark.parametrize("expression", PEERS)
def test_smo_equals_scikit_learn(expression, count, weighted):
    points, signs = blobs(count)
    costs = np.random.default_rng(1).uniform(0.1, 3, count) if weighted else np.ones(count)
    peer = SVC(tol=1e-6, **PEERS[expression]).fit(points, signs, sample_weight=costs)
    solution = solve(
        Plan(gram_of(points, expression), "smo"), Problem.classification(signs, costs), 1e-6
    )
    assert_allclose(decisions(solution), peer.decision_function(points), atol=0.002)


def sparse_problem():
    random = np.random.default_rng(0)
    points = random.random((900, 700)) * (random.random((900, 700)) < 0.03)
    noisy = points @ random.normal(size=700) + random.normal(size=900)
    points[:50], points[60:70] = points[100:150], 0
    return gram_of(points), np.where(noisy > 1, 1.0, -1.0)


def repeats_problem():
    random = np.random.default_rng(0)
    signs = random.choice([-1.0, 1.0], 300)
    tails = random.choice(["GATAAGGC", "CACACACACACACACACACA", ""], 300)
    values = [s + t for s, t in zip(sequences(random, 300), tails, strict=True)]
    return fit("gkm(l=7, k=5) + 0.5 * positional(k=3)", Records.of(Kind.SEQUENCE, values), True)[
        1
    ], signs


def correlated_problem():
    points, signs = blobs(900, 4)
    return gram_of(points + 3 * points[:, :1] + 10), signs


@pytest.mark.parametrize("cost", [0.01, 1, 20])
@pytest.mark.parametrize(
    ("make", "solvers"),
    [
        (sparse_problem, ["smo", "coordinate", "gradient"]),
        (correlated_problem, ["smo", "coordinate", "gradient"]),
        (repeats_problem, ["smo", "gradient"]),
    ],
)
def test_the_solvers_reach_the_same_optimum(make, solvers, cost):
    gram, signs = make()
    costs = np.full(len(gram), cost)
    problem = Problem.classification(signs, costs)
    solutions = [solve(make_plan(gram, solver, 1 << 30), problem, 1e-3) for solver in solvers]
    for solver, solution in zip(solvers, solutions, strict=True):
        assert_optimal(gram, signs, costs, solution, 1e-3)
        assert solution.objective == pytest.approx(solutions[0].objective, rel=1e-4)
        assert solution.solver == solver or make is correlated_problem


def test_smo_takes_over_from_a_method_that_has_given_up():
    gram, signs = sparse_problem()
    costs = np.ones(len(gram))
    solution = solve(
        Plan(gram, "coordinate", patience=0), Problem.classification(signs, costs), 1e-3
    )
    assert solution.solver == "smo"
    assert_optimal(gram, signs, costs, solution, 1e-3)


def test_auto_keeps_small_problems_with_smo_and_gives_large_ones_a_fast_solver():
    random = np.random.default_rng(0)
    many = Records.of(
        Kind.SEQUENCE, ["".join(row) for row in random.choice(list("ACGT"), (4000, 80))]
    )

    def chosen(expression, count):
        return make_plan(fit(expression, many.take(np.arange(count)))[1], "auto", 1 << 30).solver

    assert [chosen(name, 50) for name in ("gkm", "spectrum(k=6)")] == ["smo", "smo"]
    large = [chosen(name, 4000) for name in ("gkm", "spectrum(k=6)", "spectrum(k=2)")]
    assert large == ["gradient", "coordinate", "coordinate"]


@pytest.mark.parametrize("rows", [2, 100, 5000])
def test_the_cache_keeps_to_its_budget_and_changes_nothing(rows):
    points, signs = blobs(900)
    gram, costs = gram_of(points, "rbf(gamma=0.3)"), np.ones(900)
    store = RowStore(gram, rows * 900 * 8)
    solution = solve(Plan(CachedGram(store), "smo"), Problem.classification(signs, costs), 1e-3)
    assert store.values.nbytes <= rows * 900 * 8
    assert_optimal(gram, signs, costs, solution, 1e-3)


@pytest.mark.parametrize("solver", ["smo", "coordinate", "gradient"])
def test_a_warm_start_leaves_no_trace_of_the_records_held_out(solver):
    gram, signs = sparse_problem()
    plan, costs, held = Plan(gram, solver), np.ones(len(gram)), np.arange(len(gram)) % 5 == 0
    whole = solve(plan, Problem.classification(signs, costs), 1e-5)
    warm = solve(plan, Problem.classification(signs * ~held, costs, whole.beta), 1e-5)
    kept = np.flatnonzero(~held)
    cold = solve(
        replace(plan, gram=gram.take(kept)), Problem.classification(signs[kept], costs[kept]), 1e-5
    )
    assert not warm.beta[held].any()
    assert_allclose(decisions(warm), gram.times(kept, cold.beta) - cold.levels[0], atol=1e-3)


@pytest.mark.parametrize("solver", ["smo", "coordinate", "gradient"])
def test_a_hard_margin_separates_or_says_that_it_cannot(solver):
    points, signs = blobs(150, apart=2)
    problem = Problem.classification(signs, np.full(150, np.inf))
    peer = SVC(kernel="linear", C=1e9, tol=1e-6).fit(points, signs)
    solution = solve(Plan(gram_of(points), solver), problem, 1e-5)
    assert_allclose(decisions(solution), peer.decision_function(points), atol=0.002)
    for overlapping in (blobs(150, apart=0.2)[0], np.ones((150, 2))):
        with pytest.raises(DataError, match="no hard margin"):
            solve(Plan(gram_of(overlapping), solver), problem, 1e-3)


def test_awkward_kernels_end():
    points, signs = blobs(80)
    problem = Problem.classification(signs, np.ones(80))
    assert solve(Plan(gram_of(points, "sigmoid(gamma=3, coef0=2)"), "smo"), problem, 1e-3).converged
    assert np.isfinite(solve(Plan(gram_of(points * 1e6, "poly"), "smo"), problem, 1e-3).objective)
    with pytest.raises(DataError, match="overflow"):
        solve(Plan(gram_of(points * 1e120, "poly"), "smo"), problem, 1e-3)


@pytest.mark.parametrize("solver", ["smo", "coordinate", "gradient"])
def test_every_solver_heeds_a_time_limit(solver):
    gram, signs = sparse_problem()
    with parallel.time_limit(-1), pytest.raises(parallel.Stopped):
        solve(Plan(gram, solver), Problem.classification(signs, np.ones(len(gram))), 1e-3)


def test_a_failure_on_one_thread_stops_the_others():
    started, stopped = threading.Event(), threading.Event()

    def job(fails):
        if fails:
            started.wait(10)
            raise DataError("bad")
        started.set()
        try:
            while True:
                parallel.checkpoint()
        finally:
            stopped.set()

    with parallel.threads(2), pytest.raises(DataError):
        parallel.each(job, [True, False])
    assert stopped.wait(10)


@pytest.mark.parametrize("seed", range(20))
def test_restoring_the_sum_stays_in_the_box(seed):
    random = np.random.default_rng(seed)
    signs, costs = random.choice([-1, 1], 12), random.choice([0, 1, np.inf], 12)
    lower, upper = np.where(signs < 0, -costs, 0), np.where(signs > 0, costs, 0)
    restored = restore_sum(np.clip(random.normal(size=12) * 2, lower, upper), lower, upper, 0)
    assert abs(restored.sum()) < 1e-12
    assert ((restored >= lower) & (restored <= upper)).all()
