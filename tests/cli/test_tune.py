import math
import random
import shlex
from pathlib import Path

import pytest

from svmcli import parallel
from svmcli.analysis.metrics import METRICS
from svmcli.analysis.tuning import budget, outcome, search
from svmcli.cli.commands.tune import METRIC_NAMES
from tests.cli.samples import fasta, sequences, table, tickets, write


def boxes(count, seed):
    """Every sequence holds TATA, but only the promoters hold it at position 10."""
    chance, records = random.Random(seed), []
    for number in range(count):
        bases = chance.choices("ACGT", k=40)
        start = 10 if number % 2 else chance.randrange(16, 36)
        bases[start : start + 4] = "TATA"
        records.append(f">s{number} label={number % 2}\n{''.join(bases)}\n")
    return "".join(records)


def mixed(count):
    rows = zip(table(count).splitlines(), tickets(count).splitlines(), strict=True)
    return "".join(f"{row},{ticket.split(chr(9))[2]}\n" for row, ticket in rows)


def tuned(svm, *arguments, **settings):
    return svm("tune", *arguments, "--to", "json", "-o", "best.model", **settings).json


def kernels(result):
    return [row["kernel"] for row in result["leaderboard"]]


def accuracy(svm, model, path):
    return svm("evaluate", "-m", model, path, "--to", "json").json["accuracy"]


def test_it_finds_the_signal_that_the_default_kernel_misses(svm):
    train, test = write("train.fa", boxes(200, 0)), write("test.fa", boxes(200, 1))
    result = tuned(svm, train, "--trials", 9, "--validation", write("dev.fa", boxes(100, 2)))
    svm("train", train, "-o", "plain.model")
    assert "positional" in kernels(result)[0]
    assert accuracy(svm, "plain.model", test) < 0.7
    assert accuracy(svm, "best.model", test) > 0.95
    assert len(kernels(result)) == 9


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("a b.fa", fasta(60), "--kernel spectrum --kernel rbf --positive neg --seed 3 --folds 3"),
        ("a.fa", fasta(60), "--kernel mismatch --strand both --validation a.fa --no-normalize"),
        ("a.tsv", tickets(60), "--class-weight login=2.5 --multiclass ovo --memory 1.5M"),
        ("a.csv", mixed(60), "--ignore-column weight --class-weight balanced --tol 0.01"),
    ],
    ids=["folds", "validation", "text", "mixed"],
)
def test_the_printed_command_makes_the_same_model(svm, name, content, options):
    result = tuned(svm, write(name, content), "--trials", 7, *options.split())
    model = Path("best.model").read_bytes()
    Path("best.model").unlink()
    svm(*shlex.split(result["command"])[1:])
    assert Path("best.model").read_bytes() == model
    assert svm("inspect", "best.model", "--to", "json").json["calibrated"]


def test_trials_give_the_same_bytes_on_any_threads(svm):
    path, runs = write("a.fa", fasta(80)), []
    for threads in (1, 3):
        arguments = ["--kernel", "spectrum", "--kernel", "positional", "--kernel", "rbf"]
        out = svm("tune", path, "--trials", 14, "--threads", threads, *arguments).out
        runs.append((out, Path("a.model").read_bytes()))
    assert runs[0] == runs[1]
    assert "optimistic" in runs[0][0]
    assert "rbf(" in runs[0][0]


def test_a_grid_is_tried_exactly_and_scores_as_evaluate_does(svm):
    path = write("a.csv", mixed(90))
    grid = ["--grid", "C=0.1,3", "--grid", "ngrams=1,2;gamma=0.5"]
    rows = tuned(svm, path, "--kernel", "bow + rbf", *grid, "--metric", "roc_auc")["leaderboard"]
    assert {(row["kernel"], row["C"]) for row in rows} == {
        (f"{words} + rbf(gamma=0.5)", cost)
        for words in ("bow", "bow(ngrams=2)")
        for cost in (0.1, 3)
    }
    scores = [row["score"] for row in rows]
    assert scores == sorted(scores, reverse=True)
    for row in rows:
        options = ["--kernel", row["kernel"], "-C", row["C"], "--calibration", "none"]
        folds = svm("evaluate", path, *options, "--to", "json").json
        assert row["score"] == pytest.approx(folds["roc_auc"], abs=0.002)


def test_a_named_family_and_its_flags_bound_the_search(svm):
    result = tuned(
        svm, write("a.fa", fasta(60)), "--kernel", "gkm", "-l", 6, "-C", 2, "--trials", 6
    )
    assert len(kernels(result)) > 3
    assert all(kernel.startswith("gkm(l=6,") and "+" not in kernel for kernel in kernels(result))
    assert {row["C"] for row in result["leaderboard"]} == {2}


def test_a_curve_named_alone_is_always_used(svm):
    result = tuned(svm, write("a.tsv", tickets(45)), "--kernel", "poly", "--trials", 4)
    assert kernels(result)
    assert all(kernel.startswith("poly(bow") for kernel in kernels(result))


def test_later_rounds_retest_the_best_on_more_records(svm, monkeypatch):
    monkeypatch.setattr(search, "first_size", lambda records, effort: 30)
    rows = tuned(svm, write("a.fa", fasta(100)), "-k", 2, "--trials", 6)["leaderboard"]
    assert [row["trained_on"] for row in rows] == [80] * 4 + [30] * (len(rows) - 4)


def test_a_kernel_that_is_forecast_to_take_too_long_cannot_win(svm, monkeypatch):
    def forecast(self, score):
        return 1e6 if score.candidate.curve else 0.0

    monkeypatch.setattr(budget.Budget, "final_seconds", forecast)
    rows = tuned(svm, Path(__file__).parents[2] / "data/rings.csv", "--time", "1h")["leaderboard"]
    assert rows[0]["kernel"].startswith("linear")
    assert not rows[-1]["in_time"]
    assert rows[-1]["score"] < rows[0]["score"]


def test_a_quicker_kernel_replaces_a_winner_that_runs_over(svm, monkeypatch):
    def slow_under_rbf(records, options, validation, train=outcome.train):
        with parallel.time_limit(-1 if "(linear" in options.kernel.expression else math.inf):
            return train(records, options, validation)

    monkeypatch.setattr(budget.Budget, "final_seconds", lambda _, s: bool(s.candidate.curve))
    monkeypatch.setattr(outcome, "train", slow_under_rbf)
    run = svm("tune", Path(__file__).parents[2] / "data/rings.csv", "--time", "1h", "--trials", 5)
    assert "did not finish within --time" in run.err
    assert "--kernel linear" in run.out


@pytest.mark.parametrize(
    ("options", "kernel"),
    [("", "--kernel 'rbf(linear)' -C auto"), ("--penalty l1 --grid C=5", "--kernel linear -C 5")],
)
def test_no_time_at_all_still_gives_the_usual_model(svm, options, kernel):
    run = svm("tune", write("a.csv", table(40)), "--time", "0.001s", *options.split())
    assert kernel in run.out
    assert "ran out" in run.err
    assert accuracy(svm, "a.model", "a.csv") > 0.8


def test_ctrl_c_offers_the_best_so_far_and_writes_nothing(svm, monkeypatch):
    def interrupted(bench, trial, run=search.run_trial):
        if trial.candidate.curve is None:
            raise KeyboardInterrupt
        return run(bench, trial)

    monkeypatch.setattr(search, "run_trial", interrupted)
    run = svm("tune", write("a.csv", table(40)), "--threads", 1, code=130)
    assert not Path("a.model").exists()
    assert "best so far" in run.out
    svm(*shlex.split(run.out.splitlines()[-1])[1:])
    assert Path("a.model").exists()


def with_sequences(count, note=lambda number, ticket: ticket):
    rows = zip(sequences(count, length=60), tickets(count).splitlines()[1:], strict=True)
    return "label\tdna\tnote\n" + "".join(
        f"{label}\t{bases}\t{note(number, ticket.split(chr(9))[2])}\n"
        for number, ((_, label, bases), ticket) in enumerate(rows)
    )


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("a.tsv", with_sequences(30), "--trials 12 --folds 2"),
        ("a.tsv", with_sequences(30, lambda n, text: text * (n == 3)), "--trials 2 --text note"),
        ("a.fa", fasta(40, length=5), "--trials 1"),
        ("a.csv", table(40), "--trials 1 --penalty l1"),
        ("a.fa", fasta(40), "--kernel gkm --grid l=4,6 --grid k=3,5 -C 1"),
    ],
    ids=["text beside DNA", "a nearly empty column", "short", "l1", "a grid's corner"],
)
def test_candidates_that_cannot_work_are_passed_over(svm, name, content, options):
    assert kernels(tuned(svm, write(name, content), *options.split()))


def test_svmlight_is_tried_scaled_and_a_held_gamma_is_tried_once(svm):
    lines = (f"{n % 2} 1:{n % 2 + n % 3 / 9} 2:{1000 * (n * 7 % 11)}\n" for n in range(60))
    found = kernels(tuned(svm, write("a.svm", "".join(lines)), "--gamma", 1, "--trials", 30))
    assert any("scale=true" in kernel for kernel in found)
    assert len(set(found)) == len(found)


def test_a_grid_cut_short_says_so(svm):
    run = svm("tune", write("a.csv", table(40)), "--grid", "gamma=1,2", "--trials", 1)
    assert "ran out before 'rbf(gamma=2)'" in run.err


def test_the_model_does_not_keep_a_losers_file(svm):
    write("patterns.txt", "GATTACA\nN\n")
    line = ["--kernel", "motif('patterns.txt')", "--kernel", "spectrum(k=1)"]
    result = tuned(svm, write("a.fa", fasta(60)), *line)
    model = Path("best.model").read_bytes()
    svm(*shlex.split(result["command"])[1:])
    assert (len(kernels(result)), Path("best.model").read_bytes()) == (2, model)


def test_a_model_on_stdout_moves_the_leaderboard_to_stderr(svm):
    run = svm("tune", "--trials", 2, "-o", "-", stdin=table(40))
    assert "Leaderboard" in run.err
    assert len(svm("predict", "-m", "-", write("a.csv", table(5)), stdin=run.bytes).rows) == 5


def test_an_expression_that_does_not_suit_the_records_is_named(svm):
    path = write("a.csv", table(40))
    assert "left out" in svm("tune", path, "--kernel", "gkm(l=8)", "--kernel", "nominal").err
    assert "needs a sequence" in svm("tune", path, "--kernel", "gkm(l=8)", code=1).err
    assert "cannot be tuned" in svm("tune", path, "--kernel", "gkm", code=1).err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--time soon", "such as 90s"),
        ("--time 0", "such as 90s"),
        ("--grid 1,2", "such as C=0.1"),
        ("--grid C=1,", "such as C=0.1"),
        ("--grid C=-1", "positive number"),
        ("--grid C=1 -C 2", "both"),
        ("--kernel spectrum --grid gamma=1", "parameter 'gamma'"),
        ("--kernel gkm --ngrams 2", "parameter 'ngrams'"),
        ("--kernel spectrum --grid k=0,1", "whole number"),
        ("--kernel spectrum -k 0", "whole number"),
        ("--kernel rbf --grid scale=true,false", "cannot vary scale"),
        ("--kernel spectra", "did you mean spectrum"),
        ("--validation other.fa --folds 3", "cannot be used"),
    ],
)
def test_options_are_checked_before_the_input_is_read(svm, options, message):
    assert message in svm("tune", "missing.fa", *options.split(), code=2).err


def test_every_metric_is_offered():
    assert set(METRIC_NAMES) == set(METRICS)
