import io
import json

from svmcli.report.tables import Table, as_json, draw, plain


def test_columns_line_up_whatever_the_script():
    table = Table(
        "Sizes", [["猫", 1234567], ["e\u0301cho", 0.123456789], ["x", None]], ["name", "n"]
    )
    assert plain([table]).splitlines() == [
        "Sizes",
        "  name         n",
        "  猫     1234567",
        "  e\u0301cho  0.123457",
        "  x            -",
    ]


def test_users_text_is_neither_markup_nor_terminal_codes():
    tables, screen = [Table("[b]", [["[red]a[/] :cat:", "\x1b[2J"]], ["[/x]", "b"])], io.StringIO()
    draw(tables, screen)
    for text in (screen.getvalue(), plain(tables)):
        assert all(part in text for part in ("[b]", "[/x]", "[red]a[/] :cat:", "\\x1b[2J"))


def test_json_is_strict_and_has_six_digits():
    figures = {"a": [float("nan"), float("inf"), 2 / 3], "n": 12345678}
    assert json.loads(as_json(figures)) == {"a": [None, None, 0.666667], "n": 12345678}
