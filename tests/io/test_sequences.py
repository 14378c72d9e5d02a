import io

import pytest
from Bio import SeqIO
from Bio.Seq import Seq
from Bio.SeqIO.FastaIO import SimpleFastaParser
from Bio.SeqRecord import SeqRecord
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.io.files import batches, kinds, read, refused, streamed, values, warned

DNA = ">a label=x\nACGTACGT\n>b label=y\nGGTTGGTT\n"
PROTEIN = ">a label=x\nMKVLEQFPWU*\n>b label=y\nmeepqsdpsv\n"


def sequences(records):
    return values(records)["sequence"]


def test_case_wrapping_rna_and_gaps_do_not_matter():
    records = read(">a label=x\nac-gu\n\nAC GT \n> b label=y\nGG..UU\nggtt\n")
    assert (records.ids, sequences(records)) == (["a", "b"], ["ACGTACGT", "GGTTGGTT"])


def test_protein_keeps_its_u_and_loses_its_stop():
    assert sequences(read(PROTEIN)) == ["MKVLEQFPWU", "MEEPQSDPSV"]


def test_iupac_codes_empty_records_and_repeated_ids_are_kept():
    records = read(">a\nACGTNNRYACGTACGTACGTAC\n>a\n>a\nNNNN\n")
    assert records.ids == ["a"] * 3
    assert sequences(records) == ["ACGTNNRYACGTACGTACGTAC", "", "NNNN"]


def test_comments_are_skipped():
    text = "# made today\n;old style\n>a\n;note\nAC\n# more\nGT\n"
    assert sequences(read(text)) == ["ACGT"]


@pytest.mark.parametrize("name", ["a.fa", "a"])
def test_other_text_before_the_first_header_is_an_error(name):
    with refused("line 2: 'my sequences' stands before the first '>'"):
        read("\nmy sequences\n" + DNA, name)


@pytest.mark.parametrize("letter", ["7", "E", "é", "*"])
def test_a_letter_outside_the_alphabet_is_an_error(letter):
    with refused("line 5: .* not in the DNA alphabet"):
        read(f"{DNA}>c label=x\nACGT{letter}ACGT\n")


def test_files_joined_without_a_newline_are_explained():
    with refused("line 3: .*joined without a newline"):
        read(DNA[:-1] + DNA)


def test_a_long_record_is_whole():
    chromosome = ">chr\n" + "ACGTACGTAC\n" * 500_000
    assert sequences(streamed(chromosome + DNA, read(DNA)))[0] == "ACGTACGTAC" * 500_000


@pytest.mark.parametrize(
    "content",
    [
        "ataat\n",
        "ataat  trait B\n",
        "x\tataat\n",
        "id,size,dna\nr,3,ATAAT\n",
        "@r\nATAAT\n+\nIIIII\n",
    ],
)
def test_a_sequence_model_reads_any_format(content):
    assert sequences(streamed(content, read(DNA))) == ["ATAAT"]


@pytest.mark.parametrize(
    ("trained", "content", "reason"),
    [
        (DNA, "please help me with my order\n", "not in the DNA alphabet; it looks like text"),
        (DNA, PROTEIN, "not in the DNA alphabet; it looks like protein"),
        (DNA, "1 1:2 3:4\n", "holds svmlight, where sequence data is expected"),
        (PROTEIN, "please help me with my order\n", "is text, where a sequence is expected"),
        ("x\tsome words\n", DNA, "holds sequences, where text data is expected"),
        ("x\tsome words\n", "ACGT" * 10, "holds DNA sequences, where text data is expected"),
        ("1 1:2\n", DNA, "holds sequences, where svmlight data is expected"),
    ],
)
def test_data_of_another_kind_than_the_models_is_an_error(trained, content, reason):
    with refused(reason):
        streamed(content, read(trained))


def test_a_skipped_record_keeps_its_row():
    with warned("skipped new, line 3"):
        [batch] = batches(">a\nac\n>b\nA?\n>c\nGT\n", read(DNA), on_error="skip", keep=["all"])
    assert (batch.skipped, sequences(batch.records)) == ([1], ["AC", "", "GT"])
    assert batch.kept == {"header": ["a", "b", "c"], "sequence": ["ac", "A?", "GT"]}


def test_fastq_with_short_qualities_is_an_error():
    with refused("record 2: is not valid FASTQ"):
        read("@a\nACGT\n+\nIIII\n@b\nACGT\n+\nII\n")


def test_genbank():
    annotations = {"molecule_type": "DNA"}
    entries = [
        SeqRecord(Seq(bases * 40), f"X{n}.1", description=f"label={n}", annotations=annotations)
        for n, bases in enumerate(["acgt", "ggta"])
    ]
    text = io.StringIO()
    SeqIO.write(entries, text, "genbank")
    records = read(text.getvalue())
    assert (records.ids, records.labels) == (["X0.1", "X1.1"], ["0", "1"])
    assert (kinds(records), sequences(records)) == (
        {"sequence": "sequence"},
        ["ACGT" * 40, "GGTA" * 40],
    )
    with refused("cut short"):
        read(text.getvalue()[:-30])


HEADERS = st.from_regex(r"[a-zé>0-9|]{1,5}( [a-z >;]{0,6})?", fullmatch=True)


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(st.lists(st.tuples(HEADERS, st.lists(st.text("ACGTacgt ", max_size=9))), min_size=1))
def test_fasta_agrees_with_biopython(entries):
    text = "".join(f">{header}\n" + "".join(f"{s}\n" for s in lines) for header, lines in entries)
    parts = batches(text, read(DNA), "a.fa", keep=["header"])
    found = [p for b in parts for p in zip(b.kept["header"], sequences(b.records), strict=True)]
    assert found == [(h, s.upper()) for h, s in SimpleFastaParser(io.StringIO(text))]
