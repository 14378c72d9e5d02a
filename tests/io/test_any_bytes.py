"""Whatever the input, reading gives records that keep their promises, or one of our errors."""

import re
import warnings
from contextlib import suppress

import numpy as np
from hypothesis import example, given, settings
from hypothesis import strategies as st

from svmcli.errors import DataError
from svmcli.io.options import FORMATS
from svmcli.io.rows import format_rows
from svmcli.records import Kind
from tests.io.files import batches, read
from tests.io.test_sources import SAMPLES

PIECES = [
    *'\n\n\n\r\t\t,,;|"" >@+#:{}[]()=-.%019eé²\xa0\x1c\u2028\ufeff',
    *("label", "label=", "id", "text", "ACGT", "__label__", "sep=", "LOCUS   ", "//", "1:1", "NA"),
]
OPTIONS = [
    {},
    {"on_error": "skip"},
    {"no_header": True, "on_error": "skip"},
    {"delimiter": " "},
    {"label_column": "1", "decimal": ","},
    {"skip_rows": 1, "group_regex": "(a)|."},
    *({"format": name, "on_error": "skip"} for name in FORMATS),
]
scraps = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)


@st.composite
def damaged(draw):
    text = draw(st.sampled_from(list(SAMPLES.values())))
    start = draw(st.integers(0, len(text)))
    return text[:start] + draw(scraps) + text[start + draw(st.integers(0, 5)) :]


def check(records):
    assert records.labels is None or len(records.labels) == len(records)
    for column in records.columns:
        assert len(column.values) == len(records)
        if column.kind is Kind.SEQUENCE:
            assert re.fullmatch("[A-Z]*", "".join(column.values))
        if column.kind is Kind.NUMERIC:
            assert not np.isinf(column.values).any()
        if column.kind is Kind.VECTOR:
            assert (column.values.columns < column.values.width).all()


def read_every_way(content, options, wanted, trained, line_buffered):
    with warnings.catch_warnings(action="ignore"):
        for labels in ("required", "optional"):
            with suppress(DataError):
                check(read(content, labels=labels, wanted={None: tuple(wanted)}, **options))
        like = read(SAMPLES[trained], trained)
        with suppress(DataError):
            check(read(content, labels="required", like=like, **options))
        with suppress(DataError):
            for batch in batches(
                content, like, keep=["all"], line_buffered=line_buffered, **options
            ):
                check(batch.records)
                format_rows(["id", *batch.kept], [batch.records.ids, *batch.kept.values()], "csv")


@settings(derandomize=True, deadline=None, max_examples=500, database=None)
@given(
    st.one_of(damaged(), scraps, st.binary(max_size=40)),
    st.sampled_from(OPTIONS),
    st.lists(st.sampled_from(Kind), max_size=2),
    st.sampled_from(list(SAMPLES)),
    st.booleans(),
)
@example("1 1:1", {"no_header": True}, [], "a.svm", False)
@example('{"": "a b"}', {}, [], "a.txt", False)
def test_any_input_gives_records_or_a_data_error(content, options, wanted, trained, line_buffered):
    read_every_way(content, options, wanted, trained, line_buffered)
