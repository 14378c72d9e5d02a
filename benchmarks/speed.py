"""svm beside its peers: whole processes, one thread each, in one run."""

import os
import random
import re
import sys
from pathlib import Path

from harness import SVM, main, measure, random_dna, row, svm, svm_json, write_fasta

PEERS = Path(__file__).resolve().with_name("peers.py")
PLAIN = ["--calibration", "none", "-o", "ours.model"]


def peer(run, *arguments):
    return measure(Path(run.peers, "bin/python"), PEERS, *arguments)


def gkmsvm(run, *arguments):
    return measure(Path(run.peers, "bin/gkmsvm"), *arguments, "--device", "cpu", repeats=1)


def compare(job, ours, name, theirs, check=""):
    ratio = theirs.seconds / ours.seconds
    row(job, ours.seconds, round(ours.megabytes), name, theirs.seconds, f"{ratio:.1f}×", check)


def accuracy(test):
    return svm_json("evaluate", "-m", "ours.model", test)["accuracy"]


def accuracies(ours, theirs):
    return f"accuracy {ours:.4f}, {float(theirs):.4f}"


def last_column(text):
    return [float(line.split()[-1]) for line in text.splitlines() if re.search(r"\d$", line)]


def train_gkm(run, name):
    """Also scores a few test records with both models, to show that they are the same model."""
    pure = [record for record in run.data.sequences(name) if "N" not in record[1]]
    for label in "01":
        write_fasta(f"{label}.fa", [record for record in pure if record[0].endswith(label)])
    ours = svm("train", "1.fa", "0.fa", "--kernel", "gkm", "-C", 1, *PLAIN)
    theirs = gkmsvm(run, "train", "-p", "1.fa", "-n", "0.fa", "-o", "peer.npz")
    few = write_fasta("few.fa", run.data.sequences(name, "test")[:20])
    scoring = gkmsvm(run, "predict", "-m", "peer.npz", "-i", few)
    scores = last_column(svm("predict", "-m", "ours.model", few, repeats=1).output)
    apart = max(abs(a - b) for a, b in zip(scores, last_column(scoring.output), strict=True))
    compare(f"`gkm` train, `{name}`", ours, "gkmsvm-lite", theirs, f"scores within {apart:.4f}")
    return scoring


def gkm_ctcf(run):
    few = train_gkm(run, "fastsk_ctcf")
    test = run.data.sequences("fastsk_ctcf", "test")
    more = gkmsvm(run, "predict", "-m", "peer.npz", "-i", write_fasta("more.fa", test[:520]))
    ours = svm("predict", "-m", "ours.model", write_fasta("many.fa", test * 50), "-o", "out.tsv")
    theirs, each = (more.seconds - few.seconds) / 500, ours.seconds / (50 * len(test))
    job = "`gkm` predict, a sequence, of 100,000"
    note = "the peer's start-up is left out"
    row(job, each, round(ours.megabytes), "gkmsvm-lite", theirs, f"{theirs / each:.0f}×", note)


def gkm_ep300(run):
    train_gkm(run, "fastsk_ep300_47848")


def gkm_growth(run):
    records = run.data.sequences("gue_human_tf_0")
    tenth = svm("train", write_fasta("tenth.fa", records[::10]), "--kernel", "gkm", *PLAIN)
    whole = svm("train", write_fasta("whole.fa", records), "--kernel", "gkm", *PLAIN)
    note = f"{whole.seconds / tenth.seconds:.1f} times the time"
    job = "`gkm` train, `gue_human_tf_0`"
    row(job, whole.seconds, round(whole.megabytes), "a tenth of it", tenth.seconds, "", note)


def a9a(run):
    train, test = run.data.plain("a9a"), run.data.plain("a9a", "test")
    ours = svm("train", train, "--kernel", "rbf", "--gamma", 0.05, "-C", 1, *PLAIN)
    scoring, right = svm("predict", "-m", "ours.model", test, "-o", "out.tsv"), accuracy(test)
    objective = svm_json("inspect", "ours.model")["machines"][0]["objective"]

    theirs = measure("svm-train", "-g", 0.05, "-c", 1, "-m", 2000, train, "peer.model")
    found = float(re.search(r"obj = (\S+),", theirs.output)[1])
    compare("`rbf` train, `a9a`", ours, "LIBSVM", theirs, f"objective {objective:.6g}, {found:.6g}")
    theirs = measure("svm-predict", test, "peer.model", "peer.out")
    found = float(re.search(r"= (\S+)%", theirs.output)[1]) / 100
    compare("`rbf` predict, `a9a`", scoring, "LIBSVM", theirs, accuracies(right, found))
    for flavour, name in (("stock", "scikit-learn"), ("intel", "its Intel extension")):
        compare(
            "`rbf` train, `a9a`", ours, name, peer(run, "rbf_train", flavour, train, "peer.pkl")
        )
        theirs = peer(run, "rbf_predict", "peer.pkl", test)
        compare("`rbf` predict, `a9a`", scoring, name, theirs, accuracies(right, theirs.output))


def usps(run):
    train, gamma = run.data.plain("usps"), 0.008
    ours = svm("train", train, "--kernel", "rbf", "--gamma", gamma, "--no-scale", "-C", 1, *PLAIN)
    compare(
        "`rbf` train, `usps`",
        ours,
        "scikit-learn",
        peer(run, "digits_train", train, gamma, "peer.pkl"),
    )


def news(run):
    train, test = run.data.plain("20news"), run.data.plain("20news", "test")
    for calibration, job in (("sigmoid", "`bow` train, calibrated"), ("none", "`bow` train")):
        ours = svm("train", train, "--calibration", calibration, "-o", "ours.model")
        theirs = peer(run, "text_train", calibration, train, "peer.pkl")
        their_scoring, right = peer(run, "text_predict", "peer.pkl", test), accuracy(test)
        compare(
            f"{job}, `20news`",
            ours,
            "scikit-learn",
            theirs,
            accuracies(right, their_scoring.output),
        )
    scoring = svm("predict", "-m", "ours.model", test, "-o", "out.tsv")
    compare("`bow` predict, `20news`", scoring, "scikit-learn", their_scoring)

    for path in (train, test):
        lines = path.read_text().lower().split("\n")[1:-1]
        random.Random(0).shuffle(lines)  # fastText learns in the file's order
        spaced = (re.sub(r"[^\w\s]", " ", line) for line in lines)
        words = (line.split("\t", 1) for line in spaced)
        path.with_suffix(".ft").write_text(
            "".join(f"__label__{a.replace(' ', '')} {b}\n" for a, b in words)
        )
    theirs = peer(run, "fasttext_train", train.with_suffix(".ft"), "peer.bin")
    their_scoring = peer(run, "fasttext_predict", "peer.bin", test.with_suffix(".ft"))
    compare(
        "`bow` train, `20news`", ours, "fastText", theirs, accuracies(right, their_scoring.output)
    )
    compare("`bow` predict, `20news`", scoring, "fastText", their_scoring)

    svm("featurize", "-m", "ours.model", train, "--to", "svmlight", "-o", "news.svm", repeats=1)
    ours = svm("train", "news.svm", "-C", 1, *PLAIN)
    theirs = measure("liblinear-train", "-q", "-s", 3, "-B", 1, "news.svm", "peer.model")
    compare(
        "`linear` train, `20news` as svmlight",
        ours,
        "LIBLINEAR",
        theirs,
        "its default, looser tolerance",
    )


def million(run):
    ours = svm("train", random_dna("train.fa", 100_000, 200), "-k", 2, *PLAIN)
    converged = svm_json("inspect", "ours.model")["machines"][0]["converged"]
    row(
        "`-k 2` train, 100,000 sequences",
        ours.seconds,
        round(ours.megabytes),
        "",
        "",
        "",
        f"converged: {converged}",
    )
    svm("train", random_dna("train.fa", 2000, 200), "-k", 5, "-o", "ours.model", repeats=1)
    path = random_dna("million.fa", 1_000_000, 200, seed=1)
    ours = svm("predict", "-m", "ours.model", path, "-o", "out.tsv")
    compare(
        "`-k 5` predict, a million sequences",
        ours,
        "Biopython, parsing only",
        peer(run, "parse_fasta", path),
    )


def start_up(run):
    svm("train", run.data.path("ecoli_sigma70"), "-o", "ours.model", repeats=1)
    one = write_fasta("one.fa", run.data.sequences("ecoli_sigma70", "test")[:1])
    imports, name = (
        measure(sys.executable, "-c", "import numpy, click", repeats=20),
        "importing NumPy and click",
    )
    compare(
        "`gkm` predict, one record",
        svm("predict", "-m", "ours.model", one, repeats=20),
        name,
        imports,
    )
    compare("`--help`", measure(SVM, "--help", repeats=20), name, imports)


def second_thread(run):
    svm("train", run.data.path("fastsk_ctcf"), "-o", "ours.model", repeats=1)
    many = random_dna("many.fa", 500_000, 200)
    jobs = {
        "`gkm` train, `gue_human_tf_0`": ["train", run.data.path("gue_human_tf_0")],
        "`rbf` train, `adult`": ["train", run.data.path("adult")],
        "`bow` train, `20news`": ["train", run.data.path("20news")],
        "`gkm` predict, 500,000 sequences": ["predict", "-m", "ours.model", many],
    }
    for job, arguments in jobs.items():
        one, two = (svm(*arguments, "-o", f"out{n}", threads=n, repeats=2) for n in (1, 2))
        same = Path("out1").read_bytes() == Path("out2").read_bytes()
        compare(
            f"{job}, two threads", two, "one thread", one, "the same bytes" if same else "DIFFERENT"
        )


JOBS = (gkm_ctcf, gkm_ep300, gkm_growth, a9a, usps, news, million, start_up, second_thread)

if __name__ == "__main__":
    main(
        __doc__,
        {job.__name__: job for job in JOBS},
        ["job", "svm, s", "MB", "peer", "peer, s", "ratio", "check (svm, peer)"],
        peers={"type": os.path.abspath, "default": sys.prefix, "help": "the peers' environment"},
    )
