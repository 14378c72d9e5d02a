from svmcli.arrays import Floats, Indices
from svmcli.sparse import Sparse

def on_block(
    block: Floats, beta: Floats, upper: Floats, gradient: Floats, target: float, work_limit: int
) -> int: ...
def on_features(
    features: Sparse,
    targets: Indices,
    beta: Floats,
    upper: Floats,
    weights: Floats,
    biases: Floats,
    order: Indices,
    random: int,
    target: float,
) -> tuple[float, int]: ...
