from svmcli.arrays import Floats
from svmcli.sparse import Sparse

def descend(
    by_feature: Sparse,
    sums: Floats,
    curvatures: Floats,
    roots: Floats,
    residuals: Floats,
    weights: Floats,
    target: float,
    work_limit: int,
) -> tuple[float, int]: ...
