#!/usr/bin/env bash
# A short tour on the example data, with whichever `svm` is on the PATH. `make demo` runs it.
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp -R "$(dirname "$0")/../data" "$scratch"
cd "$scratch"

step() { printf '\n# %s\n' "$1"; }
run() { printf '\n$ %s\n' "$1"; eval "$1"; }

step "DNA: learn E. coli promoters from pairs of bases, keeping every fifth sequence for a test"
awk '/^>/ { n++ } { print > (n % 5 ? "seqs.fasta" : "new.fasta") }' data/promoters.fasta
run "svm train --kernel spectrum -k 2 seqs.fasta"
run "svm predict -m seqs.model new.fasta | head -n 5"
run "svm evaluate -m seqs.model new.fasta"

step "Text through pipes: route support tickets"
run "cat data/tickets.tsv | svm train -o tickets.model"
run "echo 'I was charged twice for my order' | svm predict -m tickets.model"

step "A table through pipes: tell a party from its votes"
run "head -n 300 data/votes.csv | svm train -q -o - | svm predict -m - data/votes.csv | tail -n 3"
run "gzip -c data/votes.csv | svm evaluate"
