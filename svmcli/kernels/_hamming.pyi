from svmcli.arrays import Array, Floats, Indices
from svmcli.kernels.hamming import Lmers, Similarity

def whole_windows(letters: Array, length: int) -> Array: ...
def compare(
    lmers: Lmers,
    letters: Array,
    weights: Array,
    owners: Indices,
    similarity: Similarity,
    block: Floats,
) -> None: ...
def squares(lmers: Lmers, similarity: Similarity) -> Floats: ...
