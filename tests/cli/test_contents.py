"""Awkward sequences, texts and table cells, through every command that reads them."""

import re

import pytest

from tests.cli.readers import EVERY, FITTING, LOOKING, UNFOLDED, WITH_MODEL, readers
from tests.cli.samples import fasta, table, tickets, write

ROW_FOR_EACH = [*LOOKING, "predict"]
BRIEF = [line for line in EVERY if "explain" not in line]  # which has a row for each base or word


def with_cell(text, column, value, rows=(1,)):
    lines = [line.split(",") for line in text.splitlines()]
    for row in rows:
        lines[row][lines[0].index(column)] = value
    return write("a.csv", "".join(",".join(line) + "\n" for line in lines))


@readers(EVERY)
def test_featureless_and_repeated_records_keep_their_rows(reader):
    run = reader.run("dna", write("a.fa", fasta(24) + ">s1 label=pos\nNNNNNN\n>s2 label=neg\n\n"))
    assert re.search("2 .*no features.*'s1'", run.err)
    if reader.name in ROW_FOR_EACH:
        assert run.column("id")[-3:] == ["s23", "s1", "s2"]
        assert "nan" not in run.out


@readers(UNFOLDED)
def test_ambiguous_bases_are_never_read_as_a(reader):
    def result(code):
        found = reader.result("dna", write("a.fa", fasta(24).replace("GG", code * 2)))
        return re.sub(rb"\t[ANR]\t", b"\t", found) if reader.name == "explain" else found

    assert result("N") == result("R") != result("A")


@readers(BRIEF)
def test_a_record_of_megabases_is_read_to_its_end(reader):
    def result(tail):
        data = write("a.fa", f"{fasta(24)}>long label=pos\n{'N' * 5_000_000}{tail * 200}\n")
        return reader.result("dna", data, *["--kernel", "spectrum"] * (reader.line in FITTING))

    assert result("GC") != result("AT")


@readers(FITTING)
def test_protein_has_no_second_strand(reader):
    data = write("a.fa", fasta(24).replace("G", "E").replace("T", "L"))
    assert "protein" in reader.refusal("dna", data, "--kernel", "spectrum(strand=both)")


@readers(EVERY)
def test_a_leading_quote_in_tsv_swallows_no_rows(reader):
    text = tickets(24).replace("t3\tbilling\t", 't3\tbilling\t"').replace("\nt9\t", ' so" x\nt9\t')
    quoted = '"' + text.replace('"', '""').replace("\t", '","').replace("\n", '"\n"')[:-1]
    expected = reader.result("text", write("a.csv", quoted))
    assert reader.result("text", write("a.tsv", text)) == expected


@readers(BRIEF)
def test_a_field_of_ten_megabytes_is_read_to_its_end(reader):
    def result(word):
        text = f"{tickets(24)}long\tlogin\tplease{' ' * 10_000_000}{word}\n"
        return reader.result("text", write("a.tsv", text))

    assert result("password") != result("refund")


@readers(WITH_MODEL)
def test_texts_without_a_known_word_are_counted_in_one_warning(reader):
    text = tickets(24, seed=1) + "x\tlogin\tzebra\ny\tlogin\tgnu\n"
    (warning,) = reader.run("text", write("a.tsv", text)).err.splitlines()
    assert re.search("2 of 26 records have no features.*'x'", warning)


def test_a_blank_line_of_text_keeps_its_row_and_scores_the_bias(svm, trained):
    run = svm("predict", "-m", trained.text.model, stdin="refund please\n\nparcel late\n")
    assert run.column("id") == ["1", "2", "3"]
    assert run.column("label")[::2] == ["billing", "shipping"]
    machines = svm("inspect", trained.text.model, "--to", "json").json["machines"]
    assert run.column("score", float)[1] in [machine["bias"] for machine in machines]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("यह काम है", "यह कीमा है"),
        ("今天股票上涨", "今天足球比赛"),
        ("ฉันชอบแมว", "ฉันชอบรถไฟ"),
        ("a x", "a y"),
    ],
    ids=["vowel signs", "Chinese", "Thai", "one letter"],
)
def test_any_script_is_learned_by_default(svm, first, second):
    rows = "".join(f"a\t{first}{'.' * n}\nb\t{second}{'.' * n}\n" for n in range(12))
    svm("train", write("a.tsv", f"label\ttext\n{rows}"))
    run = svm("predict", "-m", "a.model", stdin=f"{first}\n{second}\n{second}\n")
    assert run.column("label") == ["a", "b", "b"]


@readers(EVERY)
def test_missing_numbers_are_filled_and_counted_however_they_are_spelled(reader):
    text = table(24, seed=1)
    assert (
        "2 missing values in 'size'" in reader.run("table", with_cell(text, "size", "", (1, 2))).err
    )
    expected = reader.result("table", "a.csv")
    for spelling in ("?", "NA", "n/a", "NaN"):
        assert reader.result("table", with_cell(text, "size", spelling, (1, 2))) == expected


@readers([line for line in FITTING if line in UNFOLDED])
def test_none_is_a_category_like_any_other(reader):
    text = table(24)
    expected = reader.result("table", write("a.csv", text.replace("NA", "Nb")))
    for name in ("NA", "None"):
        found = reader.result("table", write("a.csv", text.replace("NA", name)))
        assert (
            found.replace(name.encode(), b"Nb") if reader.line in LOOKING else found
        ) == expected


@readers(WITH_MODEL)
def test_unseen_categories_are_counted_in_one_warning(reader):
    data = with_cell(table(24, seed=1), "colour", "teal", (3, 4))
    (warning,) = reader.run("table", data).err.splitlines()
    assert re.search("2 of 24 records have a category not seen.*'r2'", warning)


@readers(WITH_MODEL)
def test_a_model_keeps_its_types_and_takes_one_point_zero_for_one(reader, svm):
    def coded(suffix):
        codes = {"red": "1", "green": "2", "blue": "3", "NA": "4"}
        return write("a.csv", re.sub("|".join(codes), lambda m: codes[m[0]] + suffix, table(24)))

    svm("train", coded(""), "--nominal", "colour", "--calibration", "none", "-o", "coded")
    expected = reader.result("table", coded(""), "-m", "coded")
    assert reader.result("table", coded(".0"), "-m", "coded") == expected
    assert "not seen" in reader.run("table", coded(".5"), "-m", "coded").err


@readers(FITTING)
def test_a_column_of_names_is_left_out_with_a_warning(reader):
    header, *rows = table(24).splitlines()
    named = f"{header},code\n" + "".join(f"{row},P{n}x\n" for n, row in enumerate(rows))
    assert "left out the column 'code'" in reader.run("table", write("a.csv", named)).err
    assert reader.result("table", "a.csv") == reader.result("table", write("a.csv", table(24)))


@readers(FITTING)
def test_categories_that_differ_only_in_case_are_named(reader):
    data = with_cell(table(24), "colour", "Green")
    assert "'Green', 'green'" in reader.run("table", data).err
    assert "Green" not in reader.run("table", data, "--nominal", "colour").err
