"""Awkward labels and hard training sets, through every command that learns or tests."""

import json
import re

import pytest

from tests.cli.readers import LEARNING, readers
from tests.cli.samples import fasta, sequences, table, tickets, write

NEED_LABELS = [*LEARNING, "evaluate -m MODEL"]


def classes_of(reader, *arguments):
    run = reader.run(*arguments)
    if reader.name != "evaluate":
        run = reader.svm("inspect", "out", "--to", "json")
    return run.json["classes"]


@readers(LEARNING)
def test_labels_come_back_exactly_as_written(reader, svm):
    names = {"billing": "007", "login": '[red]é "x", y[/]', "shipping": "two words"}
    rows = (line.split("\t") for line in tickets(45).splitlines()[1:])
    data = "".join(json.dumps({"label": names[c], "text": text}) + "\n" for _, c, text in rows)
    assert set(classes_of(reader, "text", write("a.jsonl", data))) == set(names.values())
    if reader.name != "evaluate":
        assert set(svm("predict", "-m", "out", "a.jsonl").column("label")) == set(names.values())
        assert all(name in svm("inspect", "out").out for name in names.values())


@readers(LEARNING)
def test_one_number_is_one_class_however_it_is_spelled(reader):
    text = fasta(24).replace("neg", "0").replace("pos", "+1", 2).replace("pos", "1.0", 2)
    assert classes_of(reader, "dna", write("a.fa", text.replace("pos", "1"))) == ["0", "1"]


@readers(NEED_LABELS)
def test_labels_that_differ_only_in_case_are_named(reader):
    data = write("a.tsv", tickets(30).replace("login", "Login", 4))
    assert "'Login', 'login'" in reader.run("text", data).err


@readers(NEED_LABELS)
def test_no_label_or_several_are_errors_with_their_line(reader):
    for label, cause in (("", "no label"), ("login,billing", "several labels")):
        data = write("a.tsv", f"{tickets(30)}x\t{label}\tsome words\n")
        assert re.search(f"line 32.*{cause}", reader.refusal("text", data))


@readers(NEED_LABELS)
def test_a_join_fails_only_on_conflicting_labels(reader):
    data = write("a.fa", re.sub(" label=.*", "", fasta(24)))
    labels = "".join(f"{name}\t{label}\n" for name, label, _ in sequences(24))
    joined = reader.result("dna", data, "--labels", write("l.tsv", labels + "s1\tpos\n"))
    assert "'s1'" in reader.refusal("dna", data, "--labels", write("l.tsv", labels + "s1\tneg\n"))
    assert joined == reader.result("dna", write("a.fa", fasta(24)))


@readers(LEARNING)
def test_one_class_or_only_unique_labels_are_refused(reader):
    assert "two classes" in reader.refusal("dna", write("a.fa", fasta(20).replace("neg", "pos")))
    unique = "".join(f">s{n} label=c{n}\nACGT{'A' * n}\n" for n in range(60))
    assert "unique" in reader.refusal("dna", write("a.fa", unique))


@readers(LEARNING)
@pytest.mark.parametrize("text", [fasta(4), fasta(30).replace("pos", "neg", 13)], ids=["4", "rare"])
def test_very_few_records_train_and_probabilities_follow_the_scores(reader, svm, text):
    run = reader.run("dna", write("a.fa", text), "--folds", 5)
    if reader.name != "evaluate":
        assert "warning" in run.err
        rows = svm("predict", "-m", "out", stdin=fasta(30, seed=1))
        by_score = sorted(
            zip(rows.column("score", float), rows.column("p_pos", float), strict=True)
        )
        assert [p for _, p in by_score] == sorted(p for _, p in by_score)


@readers(LEARNING)
def test_the_order_of_the_rows_does_not_choose_the_positive_class(reader):
    header, *rows = table(24).replace("yes", "cat").replace("no", "dog").splitlines(keepends=True)
    for reverse in (False, True):
        text = header + "".join(sorted(rows, key=lambda row: row[-4:], reverse=reverse))
        assert classes_of(reader, "table", write("a.csv", text)) == ["cat", "dog"]


@pytest.mark.parametrize("command", ["train", "evaluate"])
@pytest.mark.parametrize(
    ("options", "exponent", "code", "cause"),
    [
        ("--kernel poly --raw", "e200", 1, "too large"),
        ("--kernel sigmoid --gamma 5", "", 0, "indefinite"),
        ("--kernel linear -C inf --use-column weight", "", 1, "no hard margin"),
    ],
)
def test_a_hopeless_problem_ends_and_names_its_cause(svm, command, options, exponent, code, cause):
    data = write("a.csv", re.sub(r"(\.\d+)", rf"\1{exponent}", table(40)))
    assert cause in svm(command, data, *options.split(), code=code).err
