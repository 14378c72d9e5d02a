"""Short DNA k-mers, few enough to have a column each whether they occur or not."""

from itertools import product

from svmcli.features import _ngrams
from svmcli.features.alphabets import LETTERS
from svmcli.features.trie import Stream, tallied
from svmcli.sparse import Sparse

LONGEST = 8


def count_kmers(stream: Stream, min_k: int, k: int) -> Sparse:
    lengths = range(min_k, k + 1)
    return tallied(
        lambda out: _ngrams.tally_dna(stream.symbols, stream.offsets, min_k, k, out),
        (len(stream), sum(4**length for length in lengths)),
        len(stream.symbols) * len(lengths),
    )


def kmer_names(min_k: int, k: int) -> list[str]:
    return [
        "".join(letters)
        for length in range(min_k, k + 1)
        for letters in product(LETTERS["dna"], repeat=length)
    ]
