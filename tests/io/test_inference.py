from pathlib import Path

import pytest

from svmcli.records import Kind
from tests.io.files import kinds, load, read, refused, values, warned

DATA = Path(__file__).parents[2] / "data"
NAMES = [f"{first} {last}" for first in ("Ann", "Bo", "Cy", "Di") for last in ("Oak", "Elm", "Ash")]


def table(cells):
    return "c\tx\tlabel\n" + "".join(f"{cell}\t{2 * n}\ta\n" for n, cell in enumerate(cells))


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (["1", "2"], "numeric"),
        (["1,5", "2,25"], "numeric"),
        (["ataat", "gtacgtg"], "sequence"),
        (["SIINFEKL", "GILGFVFTL"], "sequence"),
        (["AA", "AG", "GG"], "nominal"),
        (["cat", "ant"], "nominal"),
        (["APPROVED", "REJECTED"] * 3, "nominal"),
        (["+", "-"], "nominal"),
        (["United States of America", "Isle of Man"] * 20, "nominal"),
        (["where is it", "not here yet"], "text"),
        (["今天的天气非常好啊", "股票市场大幅下跌"], "text"),
        (["{a,b}", "{}"], "set"),
        (["(S (N a))", "(S (V b) (N c))"], "tree"),
    ],
)
def test_natural_kinds(cells, kind):
    assert kinds(read(table(cells)))["c"] == kind


@pytest.mark.parametrize(
    ("cells", "reason"),
    [
        (NAMES, "nearly all different"),
        ([f"NM_{n:06}.1" for n in range(12)], "nearly all different"),
        (["2024-01-02", "2024-01-02T10:00:00Z", "3/4/24", "5 Jan 2024", "May 5, 2024"], "dates"),
        (["", ""], "empty"),
    ],
)
def test_columns_that_are_left_out(cells, reason):
    with warned(rf"left out the column 'c' \({reason}\)"):
        assert kinds(read(table(cells))) == {"x": "numeric"}
    assert kinds(read(table(cells), kinds={"c": "nominal"}))["c"] == "nominal"


def test_a_lone_column_of_short_phrases_is_text():
    assert kinds(read("name,label\n" + "".join(f"{n},a\n" for n in NAMES))) == {"name": "text"}


def test_a_column_of_numbers_and_many_words_is_not_silently_nominal():
    with warned("'c' has 6 numbers and 3 other values"):
        assert kinds(read(table(["2", "4", "more"] * 3)))["c"] == "nominal"


def test_a_table_needs_a_feature():
    with refused("no column to use as a feature"):
        read("id,label\n1,a\n")


@pytest.mark.parametrize(
    ("cells", "wanted", "kind"),
    [
        (["red", "blue"], {None: (Kind.TEXT, Kind.NOMINAL)}, "nominal"),
        (["red", "blue"], {"C": (Kind.TEXT, Kind.NOMINAL)}, "text"),
        (["ACG", "TTA"], {None: (Kind.SEQUENCE, Kind.TEXT)}, "sequence"),
        (NAMES, {None: (Kind.SEQUENCE, Kind.TEXT)}, "text"),
        (["1", "2"], {"c": (Kind.SET, Kind.NOMINAL)}, "nominal"),
        (["New York", "Portland, OR"], {"c": (Kind.SET, Kind.NOMINAL)}, "nominal"),
        (["a,b", "c"], {None: (Kind.SET, Kind.NUMERIC)}, "set"),
        (["1", "2"], {None: (Kind.SET, Kind.NUMERIC)}, "numeric"),
    ],
)
def test_kinds_that_a_kernel_calls_for(cells, wanted, kind):
    assert kinds(read(table(cells), wanted=wanted)) == {"c": kind, "x": "numeric"}


def test_codes_stop_being_numbers_when_asked():
    records = load([str(DATA / "examples/gender.csv")], kinds={"gender": "nominal"})
    assert values(records) == {"gender": ["1", "2"]}


@pytest.mark.parametrize(
    ("name", "size", "kind", "classes"),
    [
        ("promoters.fasta", 106, "sequence", 2),
        ("splice.fasta", 900, "sequence", 3),
        ("votes.csv", 435, "nominal", 2),
        ("tickets.tsv", 90, "text", 3),
        ("rings.csv", 200, "numeric", 2),
    ],
)
def test_the_example_data(name, size, kind, classes):
    records = load([str(DATA / name)], labels="required")
    assert (len(records), set(kinds(records).values())) == (size, {kind})
    assert len(set(records.labels)) == classes


def test_a_column_that_counts_the_rows_is_named():
    content = "row,x\n" + "".join(f"{n + 1},{n % 3}\n" for n in range(12))
    with warned("'row' only counts the rows"):
        read(content)
    assert list(kinds(read(content, kinds={"row": "numeric"}))) == ["row", "x"]


def test_a_second_column_of_a_models_name_is_named():
    with warned("two columns named 'x'"):
        assert values(read("x,y,x\n1,2,3\n", like=read("x,y\n1,2\n"))) == {"x": [1], "y": [2]}
