import io
import re
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import svmcli
from svmcli.analysis.explain.parts import Explanation, Part
from svmcli.records import Kind
from svmcli.report.explanations import draw_explanations

DATA = Path(__file__).parents[2] / "data"
WORDS = [
    "refund",
    "Card",
    "İstanbul",
    "ΟΔΟΣ",
    "don't",
    "退款很慢",
    "[b]",
    "$x$",
    "e\u0301te\u0301",
    "a-b",
    "!",
]


def mixed_table(count=40):
    random = np.random.default_rng(1)
    lines = ["label\tage\tcolour\ttags\tnote\tdna\n"]
    for row in range(count):
        note = "  ".join(random.choice(WORDS, 6))
        dna = "".join(random.choice(list("ACGTN"), 30 + row % 3, p=[0.245] * 4 + [0.02]))
        tags = "{" + ",".join(sorted(random.choice(list("wxyz"), 2, replace=False))) + "}"
        colour = random.choice(["red", "blue"])
        lines.append(
            f"{'abc'[row % 3]}\t{random.normal(40, 9):.1f}\t{colour}\t{tags}\t{note}\t{dna}\n"
        )
    return "".join(lines)


@pytest.mark.parametrize(
    ("kernel", "options"),
    [
        ("spectrum(k=3, min_k=1, length_weight=2, strand='both')", ()),
        ("spectrum(k=10)", ()),
        ("spectrum(k=2, column='note')", ()),
        ("gkm(l=6, k=4, half_life=5) + 0.5 * mismatch(k=3)", ("--multiclass", "ovo")),
        ("gkm(l=13, k=10) + positional(k=3, width=4, anchor='center', strand='both')", ()),
        ("bow(ngrams=2) + bow(unit='char', ngrams=3)", ("--multiclass", "ecoc")),
        ("bow(weighting='nb', lowercase=false)", ()),
        ("linear(bow + 2 * positional(k=2, anchor='end') + nominal, normalize=true)", ()),
        ("linear + nominal(column='tags') + bow + spectrum + 1", ("--multiclass", "ovo")),
    ],
)
def test_contributions_and_bias_add_up_to_the_score(svm, kernel, options):
    Path("t.tsv").write_text(mixed_table(30))
    Path("new.tsv").write_text(mixed_table(36) + "a\t\tgreen\t{}\t\t\n")
    kinds = "--set", "tags", "--text", "note", "--sequence", "dna"
    svm(
        "train",
        "t.tsv",
        "--kernel",
        kernel.replace("'", '"'),
        *kinds,
        "--calibration",
        "none",
        *options,
    )
    predictions = svm("predict", "-m", "t.model", "new.tsv").rows
    for top in ((), ("--top", 2)):
        run, totals = svm("explain", "-m", "t.model", "new.tsv", *top), Counter()
        for row in run.rows:
            totals[row["id"], row["class"]] += float(row["contribution"])
        assert totals == pytest.approx(
            {(p["id"], p["label"]): float(p["score"]) for p in predictions}, abs=1e-4
        )
        assert "not linear" not in run.err
        unplaced = {row["part"] for row in run.rows if not row["position"]}
        assert all(re.match(r"\(|age$|colour=|tags=", name) for name in unplaced)


def test_a_words_contribution_is_its_weight(svm):
    svm(
        "train",
        "--raw",
        "--kernel",
        "bow",
        stdin="good\tfine nice day\nbad\tawful day\nbad\tpoor\n",
    )
    weights = {
        r["feature"]: float(r["weight"]) for r in svm("inspect", "svm.model", "--weights").rows
    }
    rows = svm("explain", "-m", "svm.model", "-", stdin="Nice, nice and awful").rows
    assert [(r["part"], r["position"]) for r in rows] == [
        ("Nice", "1"), ("nice", "7"), ("and", "12"), ("awful", "16"), ("(bias)", "")
    ]  # fmt: skip
    expected = [weights["nice"], weights["nice"], 0, weights["awful"]]
    assert [float(r["contribution"]) for r in rows[:4]] == pytest.approx(expected)
    listed = svm("explain", "-m", "svm.model", "--top", "all", "--class", "good").rows
    assert {r["feature"]: float(r["weight"]) for r in listed} == weights


def test_a_kmers_weight_is_shared_by_its_bases(svm):
    svm("train", DATA / "examples/traits.fasta", "-k", 2, "--raw")
    w = {r["feature"]: float(r["weight"]) for r in svm("inspect", "traits.model", "--weights").rows}
    found = svm("explain", "-m", "traits.model", "-", stdin="ACGNT").column("contribution", float)
    assert found[:5] == pytest.approx(
        [w["AC"] / 2, (w["AC"] + w["CG"]) / 2, w["CG"] / 2, 0, 0], abs=1e-6
    )


@pytest.mark.parametrize("scheme", ["ovr", "ovo"])
def test_each_class_has_its_own_features(svm, scheme):
    text = "".join(f"{name}\tthe {name}word {n}\n" for name in "abc" for n in range(4))
    svm("train", "--kernel", "bow", "--multiclass", scheme, stdin=text)
    run = svm("explain", "-m", "svm.model", "--top", 1, "--plot", "bars.svg")
    assert [(r["class"], r["feature"]) for r in run.rows] == [(c, f"{c}word") for c in "abc"]
    assert "cword" in Path("bars.svg").read_text()


def test_a_curved_model_is_explained_by_removal_and_says_so(svm):
    Path("t.tsv").write_text(mixed_table())
    kinds = "--set", "tags", "--text", "note", "--sequence", "dna"
    svm(
        "train",
        "t.tsv",
        *kinds,
        "--kernel",
        'rbf(linear + nominal(column="tags") + bow + spectrum)',
    )
    record = {"age": 60, "colour": "red", "tags": "{w,x}", "note": "refund Card", "dna": "ACGTA"}
    table = "\t".join(record) + "\n" + "\t".join(map(str, record.values())) + "\n"
    run = svm("explain", "-m", "t.model", "--class", "b", "-", stdin=table)
    assert "removed or mutated" in run.err

    def fall(column, *values):
        rows = [record, *(record | {column: value} for value in values)]
        scores = svmcli.load("t.model").decision_function(rows)[:, 1]
        return pytest.approx(scores[0] - scores[1:].mean(), abs=1e-5)

    found = {row["part"]: float(row["contribution"]) for row in run.rows}
    assert found["colour=red"] == fall("colour", "unheard of")
    assert found["tags=w"] == fall("tags", "{x}")
    assert found["Card"] == fall("note", "refund")
    assert found["G"] == fall("dna", "ACATA", "ACCTA", "ACTTA")
    with pytest.warns(UserWarning, match="missing"):
        assert found["age"] == fall("age", None)


@pytest.mark.parametrize("line", ["{label},{x},{y}", "{label} 1:{x} 2:{y}"])
def test_the_values_that_matter_to_a_curved_model(svm, line):
    points = np.random.default_rng(0).uniform(0, 3, (150, 2))
    lines = [line.format(label=int(x > 2), x=x, y=y) for x, y in points]
    svm("train", "--kernel", "rbf", stdin="\n".join(["label,1x,2y"] * ("," in line) + lines))
    run = svm("explain", "-m", "svm.model", "--top", 1, "--class", "1")
    assert re.fullmatch(r"1x?>[12][\d.]*", run.rows[0]["feature"])
    assert "not linear" in run.err


def test_a_terminal_shows_the_text_in_colour(monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("COLORTERM", "truecolor")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    parts = [Part("good", 1.0, "t", 4), Part("bad", -1.0, "t", 9), Part("(bias)", 0.5)]
    screen = io.StringIO()
    draw_explanations(
        [Explanation("7", "x", 0.5, parts, {"t": (Kind.TEXT, "[b]\x1bgood bad")})], screen
    )
    assert re.search(r"\[b\] \S*230;97;1mgood\S* \S*44;123;182mbad", screen.getvalue())


@pytest.mark.parametrize(
    ("options", "code", "cause"),
    [
        (("--motifs", 1), 1, "model of sequences"),
        (("--to", "meme"), 2, "does not suit"),
        (("--to", "deltasvm"), 2, "needs a gkm"),
        (("--motifs", 1, "-"), 2, "no input"),
        (("--class", "nobody"), 2, "the classes are"),
        (("--format", "csv"), 2, "without an input"),
        (("--top", 0), 2, "'all'"),
    ],
)
def test_what_cannot_be_asked(svm, options, code, cause):
    svm("train", "--kernel", "bow", stdin="good\tfine day\nbad\tawful day\n")
    assert cause in svm("explain", "-m", "svm.model", *options, code=code).err
