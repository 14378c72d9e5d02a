import math
import subprocess
from pathlib import Path
from shutil import which

import numpy as np
import pytest
from Bio.Seq import reverse_complement

needs_libsvm = pytest.mark.skipif(not which("svm-train"), reason="LIBSVM is not installed")

LIBSVM = (
    "svm_type c_svc\nkernel_type rbf\ngamma 0.5\nnr_class 2\ntotal_sv 2\nrho 0.25\nlabel 1 -1\n"
    "nr_sv 1 1\nSV\n1 1:1 \n-1 2:2 \n"
)
SUPPORT = {"ACGTTGCAAGGCTA": 0.75, "GGNTCCATGGAT": 0.25, "TTGACGGCATAGC": -1.0}


def write_points(path, labels, count, width, seed):
    random = np.random.default_rng(seed)
    with open(path, "w") as file:
        for row in range(count):
            point = random.normal(size=width) * (random.random(width) < 0.8)
            point[row % len(labels) % width] += 1
            pairs = (f"{index}:{x:.4f}" for index, x in enumerate(point, 1) if x)
            print(labels[row % len(labels)], *pairs, file=file)


def libsvm_answers(labels, training, predicting=""):
    write_points("train.svm", labels, 150, 4, seed=0)
    write_points("test.svm", labels, 400, 5, seed=1)  # with an index that training never saw
    subprocess.run(f"svm-train -q {training} train.svm theirs".split(), check=True)
    subprocess.run(f"svm-predict -q {predicting} test.svm theirs answers".split(), check=True)
    return [line.split() for line in Path("answers").read_text().splitlines()]


@needs_libsvm
@pytest.mark.parametrize("labels", [("-1", "+1"), ("0", "1"), ("7", "2", "30", "4", "1")])
@pytest.mark.parametrize(
    "options", ["-t 0", "-t 1 -r 1 -d 2", "-t 2 -c 30", "-t 3", "-s 1", "-s 2"]
)
def test_libsvm_models_give_libsvms_labels(svm, labels, options):
    expected = [label for (label,) in libsvm_answers(labels, options)]
    svm("import", "theirs", "-o", "ours")
    assert svm("predict", "-m", "ours", "test.svm").column("label") == expected


@needs_libsvm
@pytest.mark.parametrize("labels", [("1", "0"), ("0", "1"), ("3", "1", "2")])
def test_libsvms_probabilities(svm, labels):
    (_, *classes), *rows = libsvm_answers(labels, "-b 1", "-b 1")
    svm("import", "theirs", "-o", "ours")
    ours = svm("predict", "-m", "ours", "test.svm")
    for at, name in enumerate(classes, 1):
        # LIBSVM stops coupling the pairs at an error of 0.005 / classes.
        assert ours.column(f"p_{name}", float) == pytest.approx(
            [float(r[at]) for r in rows], abs=0.006
        )


def test_a_worked_libsvm_model(svm):
    svm("import", "-", "-o", "m", stdin="\ufeff" + LIBSVM.replace("\n", "\r\n"))
    assert svm("predict", "-m", "m", stdin="0 1:1\n").column("score", float) == [
        pytest.approx(1 - math.exp(-2.5) - 0.25, abs=1e-6)
    ]
    assert (
        svm("evaluate", "-m", "m", "--to", "json", stdin="+1 1:1\n-1 2:2\n").json["accuracy"] == 1
    )
    [machine] = svm("inspect", "m", "--to", "json").json["machines"]
    assert machine["objective"] == pytest.approx(1 - math.exp(-2.5) - 2, abs=1e-5)


def lsgkm(kernel_type, *lines):
    header = ["svm_type c_svc", f"kernel_type {kernel_type}", "L 5", "k 3", "d 2", *lines]
    header += ["nr_class 2", "total_sv 3", "rho 0.1", "label 1 -1", "nr_sv 2 1", "SV"]
    return "\n".join([*header, *(f"{value} {letters}" for letters, value in SUPPORT.items()), ""])


@pytest.mark.parametrize("forward", [0, 1])
def test_an_lsgkm_model_by_the_definition(svm, forward):
    def product(x, y):
        strands = [y, reverse_complement(y)][: 2 - forward]
        pairs = (
            (x[i : i + 5], s[j : j + 5])
            for s in strands
            for i in range(len(x) - 4)
            for j in range(len(y) - 4)
        )
        return sum(math.comb(sum(map(str.__eq__, *pair)), 3) for pair in pairs)

    x, support = "CCATGGCATTGCA", {y.replace("N", "A"): value for y, value in SUPPORT.items()}
    score = sum(
        v * product(x, y) / math.sqrt(product(x, x) * product(y, y)) for y, v in support.items()
    )
    svm("import", "-", "-o", "m", stdin=lsgkm("gkm_cnt", f"norc {forward}"))
    assert svm("predict", "-m", "m", stdin=x).column("score", float) == [
        pytest.approx(score - 0.1, abs=1e-5)
    ]


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        (lsgkm("gkm_estfull"), ['estimator="full"', "d=2", 'strand="both"']),
        (lsgkm("gkmrbf", "gamma 3"), ["rbf(gkm(l=5, k=3, d=2", "gamma=1.5"]),
        (lsgkm("wgkmrbf", "gamma 1", "M 50", "H 20"), ["rbf(", "half_life=20", "gamma=0.5"]),
    ],
)
def test_lsgkms_other_kernels(svm, text, parts):
    svm("import", "-", "-o", "m", stdin=text)
    kernel = svm("inspect", "m", "--to", "json").json["kernel"]
    assert [part for part in parts if part not in kernel] == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty or cut short"),
        ("1 1:2\n", "is not a LIBSVM or LS-GKM model"),
        ("solver_type L2R_LR\n", "LIBLINEAR"),
        (LIBSVM.replace("c_svc", "nu_svr"), "line 1: svm_type 'nu_svr' cannot be imported"),
        (LIBSVM.replace("rbf", "precomputed"), "line 2: kernel_type"),
        (LIBSVM.replace("gamma 0.5\n", ""), "has no line 'gamma'"),
        (LIBSVM.replace("gamma 0.5", "gamma -1"), "cannot be imported: rbf's gamma"),
        (LIBSVM.replace("0.25", "nan"), "line 6: rho"),
        (LIBSVM.replace("nr_sv 1 1", "nr_sv 2 1"), "line 8: nr_sv"),
        (LIBSVM.replace("-1 2:2 \n", ""), "line 5: total_sv '2' is followed by 1"),
        (LIBSVM.replace("-1 2:2", "2:2"), "line 11: '2:2' should start with 1 coefficient"),
        (LIBSVM.replace("2:2", "2:x"), "line 11: '2:x' is not index:value"),
        (lsgkm("wgkm", "M 40", "H 50"), "line 6: M '40' cannot be imported"),
        (lsgkm("gkm_cnt").replace("GGNT", "1:2 "), "line 13"),
    ],
)
def test_a_bad_file_is_refused(svm, text, cause):
    assert cause in svm("import", "-", "-o", "m", stdin=text, code=1).err
    assert not Path("m").exists()
