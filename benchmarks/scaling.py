"""Each command's time and peak memory at a usual size and at ten times it, under a memory cap."""

import random
from pathlib import Path

from harness import main, random_dna, row, svm, write_fasta

QUIET = ["-q", "-o", "/dev/null"]


def compare(run, job, size, unit, need, command):
    """`command(size)` makes the inputs, and returns the arguments."""
    cap = int(run.cap * 2**30)
    small, large = (svm(*command(n), repeats=1, memory_cap=cap) for n in (size, 10 * size))
    times = small.seconds, large.seconds, f"{large.seconds / small.seconds:.1f}×"
    row(job, f"{size:,} {unit}", *times, need, round(small.megabytes), round(large.megabytes))


def peaks(run, count):
    records = random.Random(0).sample(run.data.sequences("gue_human_tf_0"), count)
    return write_fasta("peaks.fa", records)


def rows(run, name, count):
    """Of a table, with repeats if it has too few."""
    header, *lines = run.data.text(name).splitlines(keepends=True)
    lines = random.Random(0).sample(lines, len(lines)) * (1 + count // len(lines))
    path = Path(run.data.path(name).stem)
    path.write_text(header + "".join(lines[:count]))
    return path


def inputs(run):
    """For each kind: a maker of records, and a usual training size. Kernels are the defaults."""
    return {
        "DNA": (lambda count: peaks(run, count), 1000),
        "text": (lambda count: rows(run, "20news", count), 1000),
        "table": (lambda count: rows(run, "adult", count), 1500),
    }


def model(run, kind):
    make, size = inputs(run)[kind]
    if not Path(f"{kind}.model").exists():
        svm("train", make(size), "-o", f"{kind}.model", repeats=1)
    return f"{kind}.model"


def records(run, kind, size, need, name, *arguments):
    make, _ = inputs(run)[kind]
    job = f"`{name}`, {kind}"
    compare(run, job, size, "records", need, lambda n: [*name.split(), *arguments, make(n), *QUIET])


def learning(run):
    records(run, "DNA", 1000, "n", "train")
    records(run, "text", 500, "n", "train")
    records(run, "table", 1500, "n²", "train")
    records(run, "text", 500, "n", "evaluate --calibration none")
    records(run, "DNA", 500, "n", "tune --trials 2")


def scoring(run):
    dna = ["predict", "-m", model(run, "DNA"), *QUIET]
    job = "`predict -m`, DNA"
    compare(run, job, 20_000, "records", "n", lambda n: [*dna, random_dna("a.fa", n, 100)])
    compare(run, job, 500_000, "bases in one", "n", lambda n: [*dna, random_dna("a.fa", 1, n)])
    for kind, size in (("text", 5000), ("table", 30_000)):
        records(run, kind, size, "n", "predict -m", model(run, kind))
        records(run, kind, size, "n", "evaluate -m", model(run, kind))
    records(run, "text", 200, "n", "explain -m", model(run, "text"))
    records(run, "DNA", 500, "n", "explain -m", model(run, "DNA"))


def looking(run):
    records(run, "text", 1000, "n", "featurize --to svmlight")
    records(run, "table", 10_000, "n", "featurize")
    records(run, "table", 500, "n²", "kernel")
    gapped = ["kernel", "--kernel", "gkm", *QUIET]
    job = "`kernel --kernel gkm`, DNA"
    compare(run, job, 500_000, "bases each", "n", lambda n: [*gapped, random_dna("a", 2, n)])
    for name in ("embed", "cluster"):
        records(run, "text", 1000, "n", name)
        records(run, "table", 1000, "n²", name)


def libsvm_model(count):
    chance = random.Random(0)
    header = (
        f"svm_type c_svc\nkernel_type rbf\ngamma 0.1\nnr_class 2\ntotal_sv {count}\nrho 0\n"
        f"label 1 -1\nnr_sv {count // 2} {count // 2}\nSV\n"
    )
    vectors = (" ".join(f"{j}:{chance.random():.4f}" for j in range(1, 21)) for _ in range(count))
    lines = (f"{1 if at < count // 2 else -1} {pairs}\n" for at, pairs in enumerate(vectors))
    Path("libsvm.txt").write_text(header + "".join(lines))
    return "libsvm.txt"


def models(run):
    def imported(count):
        svm("import", libsvm_model(count), "-o", "imported.model", repeats=1)
        return ["inspect", "imported.model", "--support-vectors", *QUIET]

    unit = "support vectors"
    # Finding the margin takes the kernel of every pair.
    compare(run, "`import`", 2000, unit, "n²", lambda n: ["import", libsvm_model(n), *QUIET])
    compare(run, "`inspect --support-vectors`", 2000, unit, "n", imported)


def genome(run):
    def sites(size, line):
        """A chromosome, with one site in each 2,000 bases."""
        bases = Path(random_dna("genome.fa", 1, size)).read_text().split()[-1]
        lines = (line(place, bases[place]) for place in range(1000, size - 1000, 2000))
        Path("sites").write_text("".join(lines))
        return ["sites", "--reference", "genome.fa", *QUIET]

    def peak(place, _):
        return f"s0\t{place}\t{place + 100}\n"

    def variant(place, base):
        return f"s0\t{place + 1}\t.\t{base}\t{'C' if base == 'A' else 'A'}\t.\t.\t.\n"

    scorer = ["-m", model(run, "DNA")]
    for name, command in {
        "extract": lambda n: ["extract", *sites(n, peak)],
        "scan": lambda n: ["scan", *scorer, random_dna("genome.fa", 1, n), *QUIET],
        "variants": lambda n: ["variants", *scorer, *sites(n, variant)],
    }.items():
        compare(run, f"`{name}`", 2_500_000, "bases", "n", command)


if __name__ == "__main__":
    main(
        __doc__,
        {job.__name__: job for job in (learning, scoring, looking, models, genome)},
        ["job", "usual size", "s", "s at 10×", "growth", "job's need", "MB", "MB at 10×"],
        cap={"type": float, "default": 2.0, "help": "the memory cap in GB (default: 2)"},
    )
