import gzip
from pathlib import Path

import pytest

HEADER = "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n"


def vcf(*calls):
    return HEADER + "".join(f"{n}\t{pos}\t.\t{ref}\t{alt}\t.\t.\t.\n" for n, pos, ref, alt in calls)


@pytest.fixture
def variants(svm, world):
    def run(text, *options, model=world.gkm, code=0):
        arguments = "-m", model, "--reference", world.genome, *options
        return svm("variants", *arguments, stdin=text, code=code)

    return run


@pytest.mark.parametrize(
    "kernel",
    ["gkm(l=8, k=6)", "positional(k=3)", "rbf(gkm(l=6, k=4) + positional(k=2))"],
)
def test_variants_equal_predict(world, variants, trained, predicted, kernel):
    s = world.chromosomes["chr2"].upper()
    calls = [
        ("chr2", 701, s[700], f"C,{s[700]}GG"),
        ("chr2", 2001, s[2000:2005], s[2000]),
        ("chr2", 3001, s[3000:3100], s[3000]),
        ("chr2", 1, s[0], "N"),
        ("chr2", 90000, s[-1], "a"),
    ]
    windows = [
        (s[690:710], s[690:700] + "C" + s[701:710]),
        (s[690:710], s[691:701] + "GG" + s[701:709]),
        (s[1992:2012], s[1990:2001] + s[2005:2014]),
        (s[3040:3060], s[2990:3001] + s[3100:3109]),
        ("N" * 10 + s[:10], "N" * 11 + s[1:10]),
        (s[-11:] + "N" * 9, s[-11:-1] + "A" + "N" * 9),
    ]
    run = variants(vcf(*calls), "--window", 20, model=trained(kernel))
    assert run.out.startswith(
        "chrom\tpos\tid\tref\talt\tref_score\talt_score\tdelta\nchr2\t701\t.\tT\tC\t"
    )
    refs, alts = (predicted(trained(kernel), own) for own in zip(*windows, strict=True))
    assert run.column("ref_score", float) == pytest.approx(refs, abs=1e-5)
    assert run.column("alt_score", float) == pytest.approx(alts, abs=1e-5)
    assert run.column("delta", float) == pytest.approx(
        [a - r for a, r in zip(alts, refs, strict=True)], abs=2e-5
    )


def test_breaking_the_motif_costs_most(world, variants):
    name, site = world.sites[3]
    s = world.chromosomes[name].upper()
    calls = [
        (name, at + 1, s[at], ",".join(sorted(set("ACGT") - {s[at]})))
        for at in range(site - 100, site + 100)
    ]
    ranked = sorted(variants(vcf(*calls)).rows, key=lambda row: float(row["delta"]))
    assert len(ranked) == 600
    assert all(site < int(row["pos"]) <= site + len(world.motif) for row in ranked[:10])


def test_alleles_without_a_sequence_keep_their_rows(variants):
    run = variants(
        vcf(
            ("chr2", 701, "T", "<DEL>,A,*"),
            ("chr2", 701, "T", "T]chr10:5]"),
            ("chr2", 701, "T", "."),
        )
    )
    assert [bool(delta) for delta in run.column("delta")] == [False, True, False, False, False]
    assert "4 ALT alleles without a sequence; the first is '<DEL>' on line 3" in run.err


def test_vcf_as_people_save_it(variants):
    text = vcf(("chr2", 701, "T", "A"), ("chrM", 2501, "A", "C"))
    clean = variants(text).out
    Path("calls.vcf.gz").write_bytes(gzip.compress(text.encode()))
    assert variants("", "calls.vcf.gz").out == clean
    assert variants("\ufeff" + text.replace("\n", "\r\n") + "\r\n").out == clean
    assert variants("chr2 701 . T A\nchrM  2501 . A C").out == clean
    assert (
        variants(f"##source=Müller\n{text}".encode("latin-1"), "--charset", "latin-1").out == clean
    )
    assert "stdin is empty" in variants("").err
    assert variants(HEADER).out == clean.splitlines(keepends=True)[0]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (("chr2", 701, "G", "A"), "REF is 'G', but"),
        (("2", 701, "T", "A"), "calls '2' 'chr2'"),
        (("chr2", 90001, "T", "A"), "genome build"),
        (("chr2", 0, "T", "A"), "counts from 1"),
        (("chr2", "x", "T", "A"), "is not VCF"),
        (("chr2", 701, "T", "-"), "base before it"),
    ],
)
def test_a_bad_line_is_named_or_skipped(variants, call, cause):
    text = vcf(("chr2", 701, "T", "A"), call)
    failed = variants(text, code=1)
    assert (failed.out, "stdin, line 4" in failed.err, cause in failed.err) == ("", True, True)
    skipped = variants(text, "--on-error", "skip")
    assert [bool(delta) for delta in skipped.column("delta")] == [True, False]


def test_the_header_gives_away_another_build(variants):
    contigs = "##contig=<ID=chr10,length=70000>\n##contig=<ID=chr2,assembly=x,length=90500>\n"
    assert "line 2: chr2 has 90,500 bases here but 90,000" in variants(contigs + HEADER, code=1).err


def test_a_cluster_gives_the_same_bytes(svm, world, variants):
    distributed = pytest.importorskip("distributed")
    text, scan = vcf(("chr2", 701, "T", "A,C")), ("scan", "-m", world.gkm, world.genome)
    settings = {"protocol": "tcp", "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(
        n_workers=1,
        processes=False,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        **settings,
    ) as cluster:
        scheduler = "--scheduler", cluster.scheduler_address
        remote = variants(text, *scheduler).out, svm(*scan, *scheduler).out
    assert remote == (variants(text).out, svm(*scan).out)
