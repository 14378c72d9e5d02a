from svmcli.arrays import Array, Floats, Indices
from svmcli.kernels.hamming import Lmers
from svmcli.sparse import Sparse

HEIGHT: int
LARGEST: int

def lmer_cells(lmers: Lmers, length: int, both_strands: bool) -> tuple[Indices, Indices]: ...
def gapped_block(
    row_offsets: Indices,
    row_cells: Indices,
    offsets: Indices,
    cells: Indices,
    terms: Array,
    block: Floats,
) -> None: ...
def prefix_block(
    rows: Sparse, columns: Sparse, parents: Indices, weights: Array, factor: float, block: Floats
) -> None: ...
