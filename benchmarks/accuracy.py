"""Test-set figures. Every choice is made on `train` and `dev`, and `test` is scored once."""

import json

from harness import SVM, main, measure, row, svm, svm_json

TEXT = ("20news", "r8", "mr", "trec6", "banking77", "thucnews_zh_small")
GUE = ("prom_core_all", "prom_core_tata", "human_tf_0", "human_tf_2", "mouse_tf_0", "mouse_tf_4")
SCHEMES = ("ovr", "ovo", "dag", "ecoc", "crammer-singer")


def report(run, name, how, made, note=""):
    figures = svm_json("evaluate", "-m", "ours.model", run.data.path(name, "test"))
    shares = (f"{100 * figures[key]:.2f}" for key in ("accuracy", "mcc"))
    losses = (f"{figures[key]:.3f}" for key in ("log_loss", "ece"))
    row(f"`{name}`", how, *shares, *losses, made.seconds, round(made.megabytes), note)


def train(run, name, *flags):
    made = svm("train", run.data.path(name), *flags, "-o", "ours.model", repeats=1)
    report(run, name, " ".join(map(str, flags)), made)


def tune(run, name, time, *flags):
    arguments = [run.data.path(name), "--time", time, *flags, "-o", "ours.model", "--to", "json"]
    made = measure(SVM, "tune", *arguments, repeats=1)
    command = json.loads(made.output)["command"]
    report(run, name, f"tune {time}", made, command.split("--kernel ")[1].split(" --")[0])


def plain(run):
    for name in (*TEXT, "adult", "mushroom", "16s_genus"):
        train(run, name)
    train(run, "ecoli_sigma70", "-k", 2)


def schemes(run):
    for scheme in SCHEMES:
        train(run, "statlog_dna", "--kernel", "positional(k=3)", "--multiclass", scheme)
    for scheme in SCHEMES:
        train(run, "usps", "--multiclass", scheme)


def tuned_dna(name):
    def job(run):
        tune(run, name, run.time or "10m", "--validation", run.data.path(name, "dev"))

    return job


def tuned_text(name):
    return lambda run: tune(run, name, run.time or "2m")


if __name__ == "__main__":
    main(
        __doc__,
        {"plain": plain, "schemes": schemes}
        | {f"gue_{task}": tuned_dna(f"gue_{task}") for task in GUE}
        | {name: tuned_text(name) for name in TEXT},
        ["set", "options", "accuracy", "MCC", "log loss", "ECE", "s", "MB", "winner"],
        time={"help": "for each `svm tune`; by default 10m for DNA and 2m for text"},
    )
