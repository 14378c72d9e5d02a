"""`embed` and `cluster`, and the products that they stand on."""

import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.cluster import KMeans
from sklearn.decomposition import KernelPCA
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.pairwise import rbf_kernel

from svmcli.analysis.embedding import pca
from svmcli.analysis.products import Products
from tests.kernels.samples import dna, fit, numbers

DATA = Path(__file__).parents[2] / "data"
RINGS, SPLICE = DATA / "rings.csv", DATA / "splice.fasta"


def table(points, names="abcdefgh"):
    rows = [names[: points.shape[1]], *(map(repr, row) for row in points.tolist())]
    return "".join(",".join(row) + "\n" for row in rows)


def values(run, *names):
    return np.column_stack([run.column(name, float) for name in names])


@pytest.mark.parametrize("memory", [0, 1 << 30])
@pytest.mark.parametrize(
    "expression",
    ["spectrum(k=2)", "mismatch(k=4)", "rbf(spectrum(k=1))", "rbf(mismatch(k=3)) + spectrum(k=1)"],
)
def test_products_equal_the_matrix(expression, memory):
    random = np.random.default_rng(0)
    gram = fit(expression, dna(random, 700), learning=True)[1]
    products, whole = Products(gram, memory), gram.block(gram)
    for share in (1, 0.1):
        vectors = random.normal(size=(700, 19)) * (random.random((700, 1)) < share)
        assert_allclose(products.times(vectors), whole @ vectors, atol=1e-3)


@pytest.mark.parametrize("memory", ["1K", "1G"])
@pytest.mark.parametrize(("kernel", "size"), [("rbf", 400), ("poly", 400), ("rbf", 6)])
def test_pca_agrees_with_scikit_learn(svm, kernel, size, memory):
    points = np.random.default_rng(0).normal(size=(size, 4)) * [2, 1.5, 1, 0.5]
    options = "--kernel", kernel, "--gamma", 0.2, "--raw", "--memory", memory
    run = svm("embed", *options, "-n", 5, stdin=table(points))
    expected = KernelPCA(5, kernel=kernel, gamma=0.2, eigen_solver="dense").fit_transform(points)
    ours = values(run, "pc1", "pc2", "pc3", "pc4", "pc5")
    assert_allclose(ours, expected, atol=2e-5 * np.abs(expected).max())


def test_a_small_component_survives_beside_a_large_one(svm):
    points = np.random.default_rng(0).normal(size=(300, 3)) * [1e4, 1, 0.2]
    run = svm("embed", "--kernel", "linear", "--raw", "-n", 3, stdin=table(points))
    expected = KernelPCA(3, eigen_solver="dense").fit_transform(points)
    assert_allclose(values(run, "pc2", "pc3"), expected[:, 1:], atol=1e-4)


def test_pca_by_a_fast_product_and_after_restarts():
    gram = fit("mismatch(k=5)", dna(np.random.default_rng(0), 500), learning=True)[1]
    found = pca(Products(gram, 0), 20, np.random.default_rng(0))
    oracle = KernelPCA(kernel="precomputed").fit(gram.block(gram))
    assert_allclose(found.coordinates, oracle.transform(gram.block(gram))[:, :20], atol=1e-3)
    assert_allclose(found.strengths, oracle.eigenvalues_[:20] / oracle.eigenvalues_.sum(), 1e-5)


def test_ica_separates_known_sources(svm):
    time = np.linspace(0, 40, 1500)
    noise = np.random.default_rng(0).laplace(size=len(time))
    sources = np.column_stack([np.sin(2 * time), np.sign(np.sin(3 * time)), noise])
    mixed = table(sources @ [[1, 1, 1], [0.5, 2, 1], [1.5, 1, 2]])
    run = svm("embed", "--method", "ica", "--kernel", "linear", "-n", 3, stdin=mixed)
    found = values(run, "ic1", "ic2", "ic3")
    assert (np.abs(np.corrcoef(sources.T, found.T)[:3, 3:]).max(axis=1) > 0.995).all()
    assert_allclose(np.cov(found.T, bias=True), np.eye(3), atol=1e-4)
    assert run.err == ""


def test_cca_finds_a_planted_correlation_that_is_not_linear(svm):
    random = np.random.default_rng(0)
    hidden, other = random.uniform(-1, 1, (2, 400))
    points = np.column_stack([hidden, other, hidden**2 + random.normal(0, 0.02, 400)])
    second = "--method", "cca", "--second-kernel", "linear(column='c')", "-n", 1
    run = svm("embed", *second, stdin=table(points))
    correlations = np.corrcoef(values(run, "cc1", "cc1_second").T, hidden**2)
    assert correlations[0, 1] > 0.97
    assert abs(correlations[0, 2]) > 0.97
    assert run.err == ""


def test_linear_cca_without_a_ridge_is_the_classical_one(svm):
    random = np.random.default_rng(0)
    points = random.normal(size=(200, 4)) @ random.normal(size=(4, 4))
    bases = [np.linalg.qr(view - view.mean(axis=0))[0] for view in np.hsplit(points, 2)]
    kernels = "--kernel", "linear(column=a) + linear(column=b)", "--second-kernel"
    options = *kernels, "linear(column=c) + linear(column=d)", "--ridge", 0
    run = svm("embed", "--method", "cca", *options, stdin=table(points))
    found = (values(run, "cc1", "cc2") * values(run, "cc1_second", "cc2_second")).mean(axis=0)
    assert_allclose(found, np.linalg.svd(bases[0].T @ bases[1])[1], atol=1e-5)


@pytest.mark.parametrize("seed", range(5))
def test_k_means_separates_two_rings(svm, seed):
    run = svm("cluster", RINGS, "--seed", seed)
    assert adjusted_rand_score(run.column("label"), run.column("cluster")) == 1


def test_linear_k_means_is_as_good_as_scikit_learns(svm):
    random = np.random.default_rng(0)
    points = (
        random.normal(size=(300, 3)) + 3 * random.normal(size=(6, 3))[random.integers(6, size=300)]
    )
    run = svm("cluster", "--kernel", "linear", "--raw", "--clusters", 6, stdin=table(points))
    best = KMeans(6, n_init=20, random_state=0).fit(points).inertia_
    assert (values(run, "distance") ** 2).sum() == pytest.approx(best, rel=1e-3)
    sizes = np.bincount(run.column("cluster", int))[1:].tolist()
    assert sizes == sorted(sizes, reverse=True)


def test_each_record_is_nearest_to_its_own_clusters_mean(svm):
    points = np.random.default_rng(0).normal(size=(300, 8))
    run = svm("cluster", "--gamma", 0.1, "--raw", "-n", 3, "--memory", "1K", stdin=table(points))
    clusters, whole = np.array(run.column("cluster", int)) - 1, rbf_kernel(points, gamma=0.1)
    shares = np.eye(3)[clusters] / np.bincount(clusters)
    squares = 1 - 2 * whole @ shares + (shares.T @ whole @ shares).diagonal()
    assert (squares.argmin(axis=1) == clusters).all()
    assert_allclose(run.column("distance", float), np.sqrt(squares.min(axis=1)), 1e-5)


def test_the_matrix_is_never_held_past_the_budget():
    gram = fit("rbf(gamma=0.1)", numbers(np.random.default_rng(0), 3000))[1]
    tracemalloc.start()
    pca(Products(gram, 1 << 20), 2, np.random.default_rng(0))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * 3000**2 / 3


@pytest.mark.parametrize("command", ["embed", "cluster"])
def test_neither_labels_nor_threads_change_the_result(svm, command):
    lines = (DATA / "promoters.fasta").read_text().splitlines()
    labelled = svm(command, DATA / "promoters.fasta", "--threads", 1).rows
    bare = svm(command, stdin="".join(line.split()[0] + "\n" for line in lines)).rows
    assert [{k: v for k, v in row.items() if k != "label"} for row in labelled] == bare
    options = command, SPLICE, "--kernel", "rbf(spectrum(k=2))", "--memory", "1K", "--threads"
    assert svm(*options, 1) == svm(*options, 3)


def test_a_models_kernel_can_be_used(svm):
    svm("train", RINGS, "--gamma", 2)
    assert svm("embed", RINGS, "-m", "rings.model") == svm("embed", RINGS, "--gamma", 2)


def test_records_with_too_little_variety(svm):
    line = table(np.array([[1.0, 2], [1, 2], [3, 6], [3, 6], [3, 6]]))
    for method in ("pca", "ica"):
        run = svm("embed", "--method", method, stdin=line)
        assert run.column(f"{method[0]}c2", float) == [0] * 5
        assert "only 1 of the 2 components" in run.err
    run = svm("cluster", "-n", 3, stdin=line)
    assert (run.column("cluster", int), run.column("distance", float)) == ([2, 2, 1, 1, 1], [0] * 5)
    assert "more than 2 of the 3" in run.err
    assert "cannot make 6 clusters" in svm("cluster", "-n", 6, stdin=line, code=1).err
    for same in ("ACGT\n", "ACGT\n" * 7):
        assert "do not differ" in svm("embed", "-k", 2, stdin=same, code=1).err


@pytest.mark.parametrize(
    "line",
    [
        "embed --method cca",
        "embed --second-kernel linear",
        "embed --ridge 0.1",
        "embed --method cca --second-kernel linear --ridge -1",
        "embed --method cca --second-kernel bow(weighting=nb)",
        "embed -m absent.model --raw",
        "embed -m absent.model -k 3",
        "cluster --weighting nb",
        "cluster --clusters 1",
        "cluster --plot clusters.gif",
    ],
)
def test_nonsense_is_refused_before_the_input_is_read(svm, line):
    assert "absent" not in svm(*line.split(), "absent.csv", code=2).err
