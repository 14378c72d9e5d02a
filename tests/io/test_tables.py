import csv
import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from svmcli.io import reading
from svmcli.io.chunks import Chunk
from tests.io.files import batches, contents, load, read, refused, streamed, values, warned, write

CLEAN = "size,colour,label\n1.5,red,a\n1200.25,dark blue,b\n-3,red,a\n"
VALUES = {"size": [1.5, 1200.25, -3], "colour": ["red", "dark blue", "red"]}
SAVED = {
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "quoted": '"' + CLEAN.replace(",", '","').replace("\n", '"\n"')[:-1],
    "spaces": CLEAN.replace(",", " , ").replace("red", '"red"'),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "thousands": CLEAN.replace("1200.25", '"1,200.25"'),
    "german": CLEAN.replace(",", ";").replace(".", ",").replace("1200", "1.200"),
    "ledger brackets": CLEAN.replace("-3", "($3.00)"),
    "ledger minus": CLEAN.replace("-3", "3.00-"),
    "typeset": CLEAN.replace("-", "−").replace("1200", "$1\u202f200").replace("1.5", "150%"),
    "empty rows": CLEAN.replace("a\n", "a\n,,\n\n"),
    "trailing column": CLEAN.replace("\n", ",\n"),
    "trailing delimiter": CLEAN.replace("a\n", "a,\n"),
    "title": "Sizes, by colour\n\n" + CLEAN,
    "padded title": "Sizes,,\n,,\n" + CLEAN,
    "comments": "# made by a, b, c, d\n" + CLEAN,
    "commented header": "# " + CLEAN,
    "aligned": CLEAN.replace(",", "   ").replace("dark blue", '"dark blue"'),
    "full width": CLEAN.replace("1.5", "１．５"),
    "joined": CLEAN.replace("-3", '"Size","Colour","Label"\n-3'),
    "R": '"size" "colour" "label"\n'
    '"1" 1.5 "red" "a"\n"2" 1200.25 "dark blue" "b"\n"3" -3 "red" "a"',
    "wrapped header": CLEAN.replace("colour", '"colour\n"'),
}


@pytest.mark.parametrize("name", ["a.csv", "a"])
@pytest.mark.parametrize("saving", SAVED)
def test_a_table_as_people_save_it_reads_like_a_clean_one(saving, name):
    clean = read(CLEAN)
    assert values(clean) == VALUES
    assert contents(read(SAVED[saving], name)) == contents(clean)
    assert values(streamed(SAVED[saving], clean, name)) == VALUES


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("LABEL,extra, Colour,SIZE\na,,red,1.5\nb,x,dark blue,1200.25\n,y,red,-3\n", {}),
        ("colour,size\nred,1.5\ndark blue,1200.25\nred,-3\n", {}),
        (CLEAN.partition("\n")[2], {"no_header": True}),
        ("1.5,red\n1200.25,dark blue\n-3,red\n", {"no_header": True}),
        (
            'a,b,c,d\nsize  colour\n1.5  red\n 1200.25 "dark blue"\n-3 red ',
            {"delimiter": " ", "skip_rows": 1},
        ),
    ],
)
def test_a_model_finds_its_columns(content, options):
    assert values(streamed(content, read(CLEAN), **options)) == VALUES


@pytest.mark.parametrize("content", ["1,2\n3,4\n", "1  2\n3  4\n"])
def test_bare_numbers_are_a_table_without_a_header(content):
    with refused("--no-header"):
        read(content)
    assert values(read(content, no_header=True)) == {"1": [1, 3], "2": [2, 4]}


def test_joined_files_with_columns_in_another_order_are_refused():
    with refused("line 5: the header comes again in another order"):
        read(CLEAN + "colour,size,label\nred,2,a\n")


def test_a_missing_column_is_named():
    with refused("lacks the column 'colour'"):
        streamed("size,color\n1,red\n", read(CLEAN))
    with refused("lacks the column 'body'"):
        streamed("id,title\n1,a b c\n", read("body,label\nd e f,x\n"))


def test_a_table_without_a_header():
    content = "a,5.1,3.5\nb,4.9,3\n"
    with refused("line 1: .*looks like data; give --no-header"):
        read(content, "a.csv")
    trained = read(content, no_header=True, label_column="1")
    assert (trained.labels, values(trained)) == (["a", "b"], {"2": [5.1, 4.9], "3": [3.5, 3]})
    assert values(streamed("7,8\n", trained)) == {"2": [7], "3": [8]}
    assert contents(read(content, like=trained)) == contents(trained)


@pytest.mark.parametrize(
    "content",
    [
        "ACGTACGTAA\nGGTACGTAAC\n",
        "where is my parcel now\nthanks\n",
        "39,State,Single,no\n50,Self,Married,yes\n",
        "p,x,s\ne,x,y\np,b,y\n",
    ],
)
def test_a_first_record_is_never_taken_for_a_header(content):
    with refused("--no-header"):
        read(content, "a.csv")


@pytest.mark.parametrize("header", [",x,label", '"","x","label"', "Unnamed: 0,x,label"])
def test_row_names_are_ids(header):
    records = read(f"{header}\n0,5,a\n1,6,b\n")
    assert (records.ids, values(records)) == (["0", "1"], {"x": [5, 6]})


def test_columns_are_chosen_by_name_or_number():
    content = "key,a,b,w,site,queue\nk1,1,2,0.5,s,x\nk2,3,4,2,t,y\n"
    roles = {"id_column": "1", "label_column": "Queue", "weight_column": "w", "group_column": "5"}
    records = read(content, ignore_columns=("a",), **roles)
    assert contents(records) == (["k1", "k2"], ["x", "y"], {"b": "numeric"}, {"b": [2, 4]})
    assert (records.weights.tolist(), records.groups) == ([0.5, 2], ["s", "t"])
    assert contents(read(content, use_columns=("3",), **roles)) == contents(records)
    assert contents(read(content, like=records)) == contents(records)
    with refused("no column 'nope' for --use-column.*'key', 'a'"):
        read(content, use_columns=("nope",))


@pytest.mark.parametrize("weight", ["-1", "", "heavy"])
def test_a_bad_weight_is_an_error(weight):
    with refused("line 3: .*column 'w'"):
        read(f"x,w,label\n1,1,a\n2,{weight},b\n", weight_column="w")


def test_groups_from_ids():
    assert read("id,x\np1_a,1\np2_a,2\n", group_regex=r"(p\d)_").groups == ["p1", "p2"]
    with refused("line 3: record 'q' has no group"):
        read("id,x\np1_a,1\nq,2\n", group_regex=r"(p\d)_")


def test_a_second_file_is_matched_by_name():
    paths = [write("a.csv", CLEAN), write("b.tsv", "label\tColour\tsize\nc\tgreen\t9\n")]
    records = load(paths)
    assert (records.labels[-1], values(records)["size"][-1]) == ("c", 9)
    with warned("c.csv: left out 'age'"):
        load(["a.csv", write("c.csv", "label,colour,size,age\nc,green,9,1\n")])


def test_missing_numbers_are_counted():
    with warned("5 missing values in 'x'"):
        trained = read("x,label\n1,a\n,a\n?,a\nNA,b\nn/a,b\nNaN,b\n")
    assert values(trained) == {"x": [1, *[None] * 5]}
    assert values(streamed("id,x\na,?\n", trained)) == {"x": [None]}
    with warned("1 missing value in 'size'"):
        streamed("size,colour\n,red\n", read(CLEAN))


@pytest.mark.parametrize("stray", ["abc", "inf", "1e999", "1.2.3", "0x10"])
def test_a_stray_among_numbers_is_an_error(stray):
    with refused(f"line 4: '{stray}' in column 'size'"):
        read(CLEAN.replace("-3", stray))


def test_an_ambiguous_number_needs_decimal():
    content = 'x,label\n"1,234",a\n5,b\n'
    with refused("line 2: '1,234' .*--decimal"):
        read(content)
    assert values(read(content, decimal=".")) == {"x": [1234, 5]}
    assert values(read(content, decimal=",")) == {"x": [1.234, 5]}
    assert values(read("x;label\n1,234;a\n")) == {"x": [1.234]}
    assert values(read("x;y;label\n1.234;0,5;a\n")) == {"x": [1234], "y": [0.5]}


def test_categories_have_one_spelling():
    trained = read("c,label\nNA,a\nNone,b\n1,a\ncafé,b\n")
    assert values(trained) == {"c": ["NA", "None", "1", "café"]}
    new = streamed("id,c\na,1.0\nb,+1\nc,01\nd,cafe\u0301\n", trained)
    assert values(new) == {"c": ["1", "1", "01", "café"]}


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ("7,red", "the row has 2 fields, but the header has 3"),
        ("7,red,a,b", "the row has 4 fields"),
        ('7,"red,a', "a quote is opened and never closed"),
        ('7,"red"dish,a', "a quote is not closed at the end of its field"),
    ],
)
def test_a_bad_row_is_an_error_or_skipped(row, reason):
    content = CLEAN.replace("-3", f"{row}\n-3")
    with refused(f"a.csv, line 4: {reason}"):
        read(content, "a.csv")
    with warned(f"skipped a.csv, line 4: {reason}"):
        records = read(content, "a.csv", on_error="skip")
    assert (records.ids, values(records)) == (["1", "2", "4"], VALUES)
    with warned("skipped"):
        assert values(streamed(content, records, on_error="skip"))["size"] == [
            1.5,
            1200.25,
            None,
            -3,
        ]


def test_skipped_records_are_counted():
    with warned("skipped") as messages:
        read(CLEAN + "short\n" * 30, "a.csv", on_error="skip")
    assert (len(messages), str(messages[-1].message)) == (11, "skipped 30 records in all")


def test_line_numbers_count_the_lines_inside_quotes():
    with refused("line 6: the row has 1 field,"):
        read('Title\ntext,label\n"a\nb\nc",x\nshort\n', "a.csv")


def test_a_quote_in_tsv_swallows_no_rows():
    cells = ['"open', 'close"', '"a" and "b"', '"all ""quoted"""', '"two\nlines"', '"last']
    records = read("label\ttext\n" + "".join(f"x\t{cell}\n" for cell in cells))
    assert values(records)["text"] == [*cells[:3], 'all "quoted"', "two\nlines", '"last']


def test_a_field_of_ten_megabytes():
    text = 'many "words"\n' * 800_000 + "end"
    content = 'text,label\nshort,x\n"' + text.replace('"', '""') + '",y\n'
    assert values(streamed(content, read(content))) == {"text": ["short", text]}


def test_kept_fields_are_unchanged():
    content = 'size,Colour,note\n1.50, red,"a, ""b"""\n'
    [batch] = batches(content, read(CLEAN), keep=["all"])
    assert batch.kept == {"size": ["1.50"], "Colour": [" red"], "note": ['a, "b"']}
    assert batches(content, read(CLEAN), keep=["note", "1"])[0].kept.keys() == {"note", "size"}
    assert batches("size,colour\n", read(CLEAN), keep=["all"])[0].kept == {"size": [], "colour": []}
    with refused("no column 'nope' for --keep"):
        batches(content, read(CLEAN), keep=["nope"])


ROWS = st.lists(st.tuples(*[st.text('ab é,;"\n', max_size=6)] * 2), min_size=1, max_size=8)


@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(ROWS, st.sampled_from(",;\t"), st.sampled_from([1, 9, 999]), st.booleans())
def test_cells_agree_with_the_csv_module(rows, delimiter, size, quote_all):
    file, quoting = io.StringIO(), csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL
    writer = csv.writer(file, delimiter=delimiter, quoting=quoting)
    writer.writerows([("text", "id", "b"), *((a, "k", b) for a, b in rows)])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(reading, "BATCH_CHARACTERS", size)
        parts = batches(file.getvalue(), read("x\ta b\n"), keep=["text", "b"])
    assert [row for part in parts for row in zip(*part.kept.values(), strict=True)] == rows


def test_numbers_agree_with_python():
    random = np.random.default_rng(0)
    numbers = random.normal(size=3000) * 10.0 ** random.integers(-12, 20, 3000)
    texts = [format(x, form) for x in numbers for form in ("", ".3f", ".9f", ".0f", "+.4E")]
    texts += [".5", "5.", "-0", "007", "1e-400"]
    chunk = Chunk("", "csv", {"x": texts}, np.zeros(len(texts)))
    assert chunk.numbers(["x"])[0].tolist() == list(map(float, texts))
