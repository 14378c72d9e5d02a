import csv
import hashlib
import json
from pathlib import Path

import pytest

from tests.cli import processes
from tests.cli.samples import sequences, write


@pytest.fixture
def predict(svm, trained):
    def run(kind, *options, **settings):
        files = getattr(trained, kind)
        source = [] if "stdin" in settings else [files.test]
        return svm("predict", "-m", files.model, *source, *options, **settings)

    return run


def test_columns_of_two_classes(predict):
    run = predict("dna")
    assert run.err == ""
    assert list(run.rows[0]) == ["id", "label", "score", "probability", "p_neg", "p_pos"]
    assert run.column("id") == [f"s{number}" for number in range(60)]
    for row in run.rows:
        assert row["probability"] == row[f"p_{row['label']}"]
        assert float(row["p_neg"]) + float(row["p_pos"]) == pytest.approx(1, abs=1e-5)
    by_score = sorted(run.rows, key=lambda row: float(row["score"]))
    assert by_score == sorted(run.rows, key=lambda row: float(row["p_pos"]))


def test_formats_agree(predict):
    rows = predict("text").rows
    predict("text", "-o", "out.csv")
    assert list(csv.DictReader(Path("out.csv").read_text().splitlines())) == rows
    first = json.loads(predict("text", "--to", "jsonl").out.splitlines()[0])
    assert first == {k: v if k in ("id", "label") else float(v) for k, v in rows[0].items()}
    assert predict("text", "--no-output-header").out == predict("text").out.partition("\n")[2]


def test_a_score_does_not_depend_on_the_other_records(predict):
    _, _, bases = list(sequences(60, seed=1))[7]
    alone = predict("dna", stdin=bases.lower()).column("score", float)
    assert alone == pytest.approx(predict("dna").column("score", float)[7:8], rel=2e-5)


def test_top_lists_the_likeliest_first(predict):
    for row in predict("text", "--top", 2).rows:
        ranked = sorted(("billing", "login", "shipping"), key=lambda c: -float(row[f"p_{c}"]))
        assert [row["label_1"], row["label_2"]] == ranked[:2]
        assert row["probability_2"] == row[f"p_{ranked[1]}"]


def test_many_classes_list_their_probabilities_on_request(svm):
    lines = "".join(f"c{n % 11}\tabout topic{n % 11} and word{n}\n" for n in range(132))
    svm("train", write("many.tsv", "label\ttext\n" + lines))
    assert len(svm("predict", "-m", "many.model", "many.tsv").rows[0]) == 4
    assert len(svm("predict", "-m", "many.model", "many.tsv", "--all-probabilities").rows[0]) == 15


def test_threshold_and_min_probability(predict):
    cut = predict("dna", "--threshold", 0.8)
    assert cut.column("label") != predict("dna").column("label")
    for row in cut.rows:
        assert (row["label"] == "pos") == (float(row["p_pos"]) >= 0.8)
        assert row["probability"] == row[f"p_{row['label']}"]
    unsure = predict("dna", "--min-probability", 0.8)
    assert set(unsure.column("label")) == {"neg", "pos", "unclassified"}
    for row in unsure.rows:
        assert (row["label"] == "unclassified") == (float(row["probability"]) < 0.8)


def test_probability_options_need_a_model_that_suits_them(svm, predict, trained):
    assert "two classes" in predict("text", "--threshold", 0.5, code=2).err
    svm("train", trained.text.train, "--calibration", "none", "-o", "m")
    test = ["predict", "-m", "m", trained.text.test]
    assert "not calibrated" in svm(*test, "--min-probability", 0.5, code=2).err
    assert list(svm(*test, "--top", 1).rows[0]) == ["id", "label", "score", "label_1", "score_1"]


def test_keep_copies_fields_unchanged_and_renames_ours(predict):
    data = 'id,size,weight,colour,label,score\nr1,01.50,5e1,red,no,"a, ""b"""\n'
    (row,) = csv.DictReader(
        predict("table", "--keep", "all", "--to", "csv", stdin=data).out.split("\n")
    )
    assert list(row)[:4] == ["id", "predicted_label", "predicted_score", "probability"]
    assert (row["size"], row["weight"], row["label"], row["score"]) == (
        "01.50",
        "5e1",
        "no",
        'a, "b"',
    )
    assert list(predict("table", "--keep", "colour", stdin=data).rows[0])[-2:] == [
        "p_yes",
        "colour",
    ]
    assert "shape" in predict("table", "--keep", "shape", stdin=data, code=1).err


def test_keep_does_not_lose_our_id_to_another_column_of_that_name(predict):
    data = "ref,id,size,weight,colour\nA,7,1,50,red\n"
    (row,) = predict("table", "--keep", "all", "--id-column", "ref", stdin=data).rows
    assert (row["predicted_id"], row["id"]) == ("A", "7")


def test_a_skipped_record_keeps_an_empty_row(predict):
    data = "id,size,weight,colour\na,1,50,red\nb,big,50,red\nc,0,40,red\n"
    assert "line 3" in predict("table", stdin=data, code=1).err
    run = predict("table", "--on-error", "skip", "--report", "r.json", stdin=data)
    assert run.out.splitlines()[2] == "b\t\t\t\t\t"
    assert run.rows[::2] == predict("table", stdin=data.replace("big", "1")).rows[::2]
    assert "line 3" in run.err
    assert "missing" not in run.err
    report = json.loads(Path("r.json").read_text())
    assert (report["n"], report["skipped"]) == (2, 1)


def test_each_oddity_is_one_counted_warning(predict):
    data = "id,size,weight,colour\na,1,50,red\nb,?,50,pink\nc,NA,,red\ne,1,50,teal\nd,1,50,gold\n"
    number, category = predict("table", stdin=data).err.splitlines()
    assert "3 of 5 records have a category" in category
    assert "3 missing values" in number
    run = predict("dna", stdin=">a\nACGT\n>b\nNNNN\n>c\nA\n>d\n")
    assert len(run.rows) == 4
    assert "nan" not in run.out
    assert run.err.count("\n") == 1
    assert "3 of 4 records have no features" in run.err
    assert "'b'" in run.err


def test_the_report_describes_the_rows(predict, trained):
    run = predict("text", "--report", "r.json")
    report = json.loads(Path("r.json").read_text())
    assert (report["n"], report["skipped"], report["unknown_features"]) == (60, 0, 0)
    mean = sum(run.column("probability", float)) / 60
    assert report["mean_probability"] == pytest.approx(mean, abs=1e-5)
    share = run.column("label").count("login") / 60
    assert report["class_shares"]["login"] == pytest.approx(share, abs=1e-5)
    assert report["held_out"]["mean_probability"] == pytest.approx(mean, abs=0.1)
    assert report["model_sha256"] == hashlib.sha256(trained.text.model.read_bytes()).hexdigest()


def test_a_tripped_gate_leaves_the_old_output_and_a_new_report(predict):
    gate = [
        "-o",
        write("out.tsv", "old"),
        "--report",
        "r.json",
        "--fail-over",
        "unknown_features=0.2",
    ]
    run = predict("text", *gate, stdin="refund wheat barley oats\n", code=3)
    assert "unknown_features is 0.75" in run.err
    assert Path("out.tsv").read_text() == "old"
    assert json.loads(Path("r.json").read_text())["unknown_features"] == 0.75
    predict("text", *gate, "--fail-under", "class_shares.login=0.1", "--fail-under", "n=60")
    assert Path("out.tsv").read_text().count("\n") == 61


def test_an_empty_input_gives_a_header_and_can_trip_a_gate(predict):
    run = predict("dna", stdin="")
    assert run.out == "id\tlabel\tscore\tprobability\tp_neg\tp_pos\n"
    assert "empty" in run.err
    assert "n is 0" in predict("dna", "--fail-under", "n=1", stdin="", code=3).err
    assert "unknown_features" in predict("dna", "--fail-under", "acuracy=1", code=2).err


def test_line_buffered_answers_each_line_before_the_next(trained):
    options = ["--line-buffered", "--no-output-header"]
    with processes.start("predict", "-m", trained.text.model, *options, bufsize=0) as process:
        for line, label in ((b"refund my invoice\n", b"billing"), (b"parcel late\n", b"shipping")):
            process.stdin.write(line)
            assert processes.read_line(process.stdout).split(b"\t")[1] == label
        assert processes.finish(process) == (0, b"", b"")


def test_column_options_may_repeat_the_model_but_not_contradict_it(predict):
    assert predict("table", "--nominal", "colour", "--ignore-column", "notes") == predict("table")
    assert "as numeric" in predict("table", "--nominal", "size", code=2).err
    assert "'size'" in predict("table", "--ignore-column", "size", code=2).err
    assert "'weight'" in predict("table", "--use-column", "size", code=2).err
