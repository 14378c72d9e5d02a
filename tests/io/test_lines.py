"""Text, labelled text, documents, svmlight and JSON Lines."""

import io
import json

import pytest
from scipy import sparse
from sklearn.datasets import dump_svmlight_file

from svmcli.records import Kind
from tests.io.files import batches, kinds, load, read, refused, streamed, values, warned, write

TEXT = "label\ttext\nx\tthe first one\ny\tthe second one\n"


def test_every_line_of_text_is_a_record():
    lines = ["one, two", "", '"three\x0cfour\u2028five', "", "> six: 12:30"]
    records = streamed("\n" + "\n".join(lines) + "\n", read(TEXT))
    assert (records.ids, values(records)) == (list("123456"), {"text": ["", *lines]})


@pytest.mark.parametrize(
    "content",
    [
        "hello, world\nthanks, bye\n",
        "hello,world\nthanks,bye\n",
        "text me, please\nno\n",
        "meet 12:30\n",
        "> you wrote this\nagreed\n",
        "@you thanks\n",
        "[urgent] help\n",
        "cant login\n",
        "text\nclass\n",
        "attack at dawn\ncatch a cat\n",
    ],
)
def test_text_that_resembles_another_format_stays_text_for_a_text_model(content):
    assert values(streamed(content, read(TEXT))) == {"text": content.splitlines()}


def test_format_text_never_splits_a_line():
    assert values(read("a\tb c\n", format="text")) == {"text": ["a\tb c"]}


def test_ids_count_across_files():
    assert load([write("a", "one two\nthree\n"), write("b", "four\n")]).ids == ["1", "2", "3"]


def test_accents_are_composed():
    assert values(read("cafe\u0301 noir\nहिन्दी\n")) == {"text": ["café noir", "हिन्दी"]}


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ("spam\twin a big prize now\nham\tsee you\n", "a.txt"),
        ("spam\twin a big prize now\nham\tsee you\n", "a.tsv"),
        ("win a big prize now\tspam\nsee you\tham\n", "a.tsv"),
        ("__label__spam win a big prize now\nsee you __label__ham\n", "a.txt"),
    ],
)
def test_labelled_text(content, name):
    records = read(content, name, labels="required")
    assert records.labels == ["spam", "ham"]
    assert values(records) == {"text": ["win a big prize now", "see you"]}


def test_a_header_of_common_names_is_not_a_labelled_line():
    content = "category\tmessage\nspam\twin a prize\nham\tsee you soon\n"
    assert values(streamed(content, read("x\ta b\n"))) == {"text": ["win a prize", "see you soon"]}


@pytest.mark.parametrize("gap", ["   ", "\t"])
def test_a_sequence_followed_by_its_label(gap):
    records = read(f"gggaggtgacctaag{gap}trait A\naggctgccgg{gap}trait B\n")
    assert records.labels == ["trait A", "trait B"]
    assert values(records) == {"sequence": ["GGGAGGTGACCTAAG", "AGGCTGCCGG"]}


@pytest.mark.parametrize(
    ("content", "wanted", "expected"),
    [
        ("ataat\ngtacgtg\n", (), {"sequence": ["ATAAT", "GTACGTG"]}),
        ("1.5\n-2\n", (), {"numeric": [1.5, -2]}),
        ("1 2\n3 4\n", (Kind.TEXT,), {"text": ["1 2", "3 4"]}),
        ("1 2\n3 4\n", (Kind.SET, Kind.NUMERIC), {"set": [("1", "2"), ("3", "4")]}),
        ("hello\nworld\n", (Kind.SEQUENCE, Kind.TEXT), {"text": ["hello", "world"]}),
        ("MKV\nLEQ\n", (Kind.SEQUENCE, Kind.TEXT), {"sequence": ["MKV", "LEQ"]}),
        ("cat\ntag\n", (Kind.TEXT, Kind.NOMINAL), {"text": ["cat", "tag"]}),
        ("{x,a,m}\n{a, b,c}\n", (), {"set": [("a", "m", "x"), ("a", "b", "c")]}),
        ("x,a\nb;a;b\nc d\n{}\n", (Kind.SET,), {"set": [("a", "x"), ("a", "b"), ("c", "d"), ()]}),
        ("1,2\n2,3\n", (Kind.SET,), {"set": [("1", "2"), ("2", "3")]}),
        ("(N dog)\n(S (N a))\n", (Kind.TREE,), {"tree": ["(N dog)", "(S (N a))"]}),
    ],
)
def test_lines_are_what_the_kernel_calls_for(content, wanted, expected):
    records = read(content, wanted={None: wanted})
    assert values(records) == expected
    assert values(streamed(content, records)) == expected


def test_an_unbalanced_tree_is_an_error():
    with refused("line 2: .* is not a tree"):
        read("(N dog)\n(S (N a)\n", wanted={None: (Kind.TREE,)})


@pytest.mark.parametrize(
    ("paths", "options"),
    [
        (["mail"], {}),
        (["mail/ham", "mail/spam/"], {"label_from": "directory"}),
        (["mail/ham/1.txt", "mail/spam/1", "mail/spam/2"], {"label_from": "directory"}),
    ],
)
def test_folders_of_documents(paths, options):
    write("mail/ham/1.txt", "see you\r\ntomorrow\r\n")
    write("mail/ham/.DS_Store", b"\0")
    write("mail/spam/1", "win\ta prize")
    write("mail/spam/2", "")
    records = load(paths, labels="required", **options)
    assert records.ids == ["mail/ham/1.txt", "mail/spam/1", "mail/spam/2"]
    assert records.labels == ["ham", "spam", "spam"]
    assert values(records) == {"text": ["see you\ntomorrow", "win\ta prize", ""]}


def test_an_unreadable_document_can_be_skipped():
    write("mail/a/1", b"caf\xe9")
    write("mail/b/1", "fine")
    with warned("mail/a/1.*--charset"):
        assert load(["mail"], on_error="skip").labels == ["b"]


def test_svmlight_as_scikit_learn_writes_it():
    matrix, file = (
        sparse.random(30, 12, 0.2, random_state=0).toarray().round(9) * 1e-3,
        io.BytesIO(),
    )
    dump_svmlight_file(matrix, [0, 1, 2] * 10, file, comment="note", query_id=list(range(30)))
    records = read(file.getvalue())
    assert (records.labels, kinds(records)) == (["0", "1", "2"] * 10, {"features": "vector"})
    assert records.columns[0].values.dense() == pytest.approx(matrix, rel=1e-14)


def test_svmlight_may_be_unordered_and_unlabelled():
    records = read("2:1 1:-3 # note\n0:1e2\n")
    assert (records.labels, values(records)) == (None, {"features": [[0, -3, 1], [100, 0, 0]]})


@pytest.mark.parametrize(
    "pairs", ["1:x", "1:nan", "1:", "-1:2", "7", "99999999999999999999:1", "2:1 2:3"]
)
def test_a_bad_svmlight_pair_is_an_error(pairs):
    with refused("line 2: .*(is not index:value|given twice)"):
        read(f"1 1:1\n-1 {pairs}\n", "a.svm")


OBJECTS = [
    {"id": 7, "label": 1, "user": {"age": 3.5, "paid": True}, "tags": ["b", "a,c"], "v": [1, 2]},
    {"id": 8, "label": 1.0, "user": {"age": None, "paid": False}, "v": [3, 4]},
]


@pytest.mark.parametrize(
    "content",
    [
        "\n".join(map(json.dumps, OBJECTS)),
        json.dumps(OBJECTS),
        json.dumps(OBJECTS, indent=2),
        "\n".join(json.dumps(value, indent=2) for value in OBJECTS),
    ],
    ids=["lines", "array", "indented array", "indented objects"],
)
def test_json(content):
    with warned("1 missing value in 'user.age'"):
        records = read(content)
    assert (records.ids, records.labels) == (["7", "8"], ["1", "1"])
    assert values(records) == {
        "user.age": [3.5, None],
        "user.paid": ["true", "false"],
        "tags": [("a,c", "b"), ()],
        "v.1": [1, 3],
        "v.2": [2, 4],
    }


@pytest.mark.parametrize("line", ['{"text": "cut', "[1]", '{"text": "\\ud83d"}', '{"a":' * 5000])
def test_a_bad_json_line_is_an_error_or_skipped(line):
    content = f'{{"text": "a b"}}\n{line}\n{{"text": "c"}}\n'
    with refused("line 2"):
        read(content)
    with warned("skipped new, line 2"):
        [batch] = batches(content, read(TEXT), on_error="skip")
    assert (batch.skipped, values(batch.records)) == ([1], {"text": ["a b", "", "c"]})


def test_a_cut_json_array_is_an_error():
    with refused("cut short"):
        read('[{"text": "a"},\n')


def test_records_inside_an_envelope_are_not_read_as_one():
    with refused("records inside 'data'.*jq"):
        read('{"count": 2, "data": [{"text": "a b"}, {"text": "c"}]}')
    assert len(read('{"text": "a b", "replies": [{"text": "c"}]}')) == 1
