import pytest

from tests.io.files import load, read, refused, warned, write


def fasta(*headers):
    return "".join(f">{header}\nACGT\n" for header in headers)


def table(*labels):
    return "x\tlabel\n" + "".join(f"1\t{label}\n" for label in labels)


def labels_of(content, **arguments):
    return read(content, labels="required", **arguments).labels


@pytest.mark.parametrize(
    ("headers", "labels"),
    [
        (["s1 label=a len=4", "s2 gc=1 CLASS=b"], ["a", "b"]),
        (["s1|label=a|x", "s2;label=b;size=2"], ["a", "b"]),
        (['s1 label="trait A" x', "s2 [label=trait B] [k=v]"], ["trait A", "trait B"]),
        (["s1 label=trait A k=v", "s2 label=trait B"], ["trait A", "trait B"]),
        (["s1 label=a gene one", "s2 label=a two", "s3 label=b three"], ["a", "a", "b"]),
        (["s1 label=a,len=3", "s2 label = b, partial"], ["a", "b"]),
        (["s1 class=Mammalia label=a", "s2 sublabel=x label=b"], ["a", "b"]),
    ],
)
def test_stated_labels_need_no_warning(headers, labels):
    assert labels_of(fasta(*headers)) == labels


@pytest.mark.parametrize(
    ("headers", "labels", "rule"),
    [
        ("s1 trait A,s2 trait A,s3 trait B", "trait A,trait A,trait B", "text after the id"),
        ("s1 1,s2 1,s3 2,s4 2", "1,1,2,2", "text after the id"),
        ("s1 a len=4,s2 b len=5", "a,b", "text after the id"),
        ("gi|1|a,gi|2|b,gi|3|a", "a,b,a", "last '|' field"),
        ("pos_1,pos_2,neg_1,neg_2", "pos,pos,neg,neg", "without its counter"),
        ("pos 1,neg 1,pos 2,neg 2", "pos,neg,pos,neg", "without its counter"),
        ("A1,B1", "A,B", "without its counter"),
        ("seq1_pos,seq2_neg,seq3_pos", "pos,neg,pos", "after its counter"),
        ("seq1_0,seq2_1,seq3_0", "0,1,0", "after its counter"),
        ("c1_1,c1_2,c2_1,c2_2", "c1,c1,c2,c2", "without its last number"),
        ("1,0,1,0", "1,0,1,0", "whole header"),
        ("1,2,3,1,2,3", "1,2,3,1,2,3", "whole header"),
    ],
)
def test_a_rule_that_fits_is_used_and_named(headers, labels, rule):
    content = fasta(*headers.split(","))
    with warned(rule.replace("|", r"\|")):
        trained = read(content, labels="required")
    assert trained.labels == labels.split(",")
    assert labels_of(fasta(headers.split(",")[0]), like=trained) == trained.labels[:1]


@pytest.mark.parametrize(
    "headers",
    [
        "s1,s2",
        "1,2,3",
        "seq 1,seq 2",
        "a k=x,b k=y,c k=x",
        "chr1_5,chr1_9,chr2_5,chr2_7",
        "a u,b v,c w",
    ],
)
def test_counters_and_other_pairs_are_not_labels(headers):
    content = fasta(*headers.split(","))
    assert read(content).labels is None
    with refused("no labels.*Write headers like '>.* label=A'"):
        labels_of(content)


def test_huge_headers_are_read():
    records = read(fasta("a " + "x" * 10**6, "b " + "1" * 10**6 + "z", "c " + "[" * 10**6))
    assert (records.ids, records.labels) == (["a", "b", "c"], None)


def test_rules_that_disagree_are_shown():
    with refused("after the id gives 'x', 'y'; the id without its counter gives 'pos', 'neg'"):
        labels_of(fasta("pos_1 x", "pos_2 y", "neg_1 x", "neg_2 y"))


@pytest.mark.parametrize("headers", ["1,2,3", "seq1,seq2", "chr1:5-9,chr2:1-5", "a"])
def test_several_files_without_labels_are_the_classes(headers):
    content, size = fasta(*headers.split(",")), headers.count(",") + 1
    trained = load([write("in/pos.fa", content), write("neg.v2.fa.gz", content)], labels="required")
    assert trained.labels == ["pos"] * size + ["neg.v2"] * size
    assert load(["in/pos.fa"], labels="required", like=trained).labels == ["pos"] * size


def test_labels_from_paths_override_the_headers():
    paths = [write("a/x.fa", fasta("s label=1")), write("b/y.fa", fasta("s label=1"))]
    assert load(paths, label_from="filename").labels == ["x", "y"]
    assert load(paths, label_from="directory").labels == ["a", "b"]


def test_a_pattern_is_remembered():
    trained = read(fasta("s1 g__Vibrio;s__x", "s2 g__Bacillus;"), label_regex="g__(.*?);")
    assert trained.labels == ["Vibrio", "Bacillus"]
    assert labels_of(fasta("s9 g__Vibrio;"), like=trained) == ["Vibrio"]


@pytest.mark.parametrize(
    "listed",
    ["id,label\nb,y\na,x\n", "b\ty\n>a\tx\na\tx\nc\tz\n", "b y\na x\n", "label;id\ny;b\nx;a\n"],
)
def test_labels_are_joined_by_id(listed):
    assert labels_of(fasta("a", "b note", "a"), labels_file=write("l", listed)) == ["x", "y", "x"]


def test_a_join_needs_one_label_for_each_id():
    with refused("l, line 2: id 'a' is labelled both 'x' and 'y'"):
        labels_of(fasta("a"), labels_file=write("l", "a,x\na,y\n"))
    with refused("line 3: record 'b' has no label .labels come from l"):
        labels_of(fasta("a", "b"), labels_file=write("l", "a,x\n"))


def test_labels_come_back_as_written():
    written = ["trait A", "cafe\u0301", "007", "7", "NA", "1.10", "1.1", "a, b"]
    with warned("'NA' counts as a class"):
        assert labels_of(table(*written)) == written


def test_spellings_of_a_number_or_an_accent_are_one_class():
    trained = read(table("1", "+1", "1.0", "+1", "-1", "é", "e\u0301", "é"))
    assert trained.labels == ["+1"] * 4 + ["-1"] + ["é"] * 3
    assert labels_of(table("1.0", "-1.00", "2"), like=trained) == ["+1", "-1", "2"]


def test_labels_that_differ_in_case_or_spacing_are_named():
    with warned("'Trait A', 'trait  a'"):
        assert len(set(labels_of(table("Trait A", "trait  a", "b")))) == 3


@pytest.mark.parametrize(
    ("content", "line"),
    [(table("a", " ", "b"), 3), (fasta("s label=a", "t"), 3), ("a\tone\nb\ttwo\nthree\n", 3)],
)
def test_a_record_without_a_label_is_an_error(content, line):
    with refused(f"line {line}: .*has no label"):
        labels_of(content)


@pytest.mark.parametrize(
    "content",
    [
        "__label__a one\n__label__a __label__b two\n",
        "1 1:1\n1,2 1:1\n",
        '{"label": ["a"], "x": 1}\n{"label": ["a", "b"], "x": 1}\n',
        table("a;b", "a", "b"),
        "\n" + fasta("s label=a label=b"),
    ],
)
def test_several_labels_on_one_record_are_an_error(content):
    with refused("line 2: .*has several labels"):
        labels_of(content)


def test_an_empty_label_does_not_take_the_next_pair():
    with warned("1 of 2 records has no label"):
        assert read(fasta("s label= len=3", "t label=b")).labels == ["", "b"]


@pytest.mark.parametrize("name", ["a.tsv", "a"])
def test_a_label_may_be_the_name_of_a_column(name):
    content = "target\tACGTACGTAA\nother\tACGTACGTCC\ntarget\tACGTACGTGG\n"
    assert labels_of(content, name=name) == ["target", "other", "target"]


def test_input_without_labels_says_how_to_give_them():
    with refused("'x', 'queue' with --label-column"):
        labels_of("x,queue\n1,a\n")
    with refused("label<TAB>text"):
        labels_of("some words\nmore words\n")
