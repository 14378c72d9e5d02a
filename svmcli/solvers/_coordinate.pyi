from svmcli.arrays import Floats
from svmcli.solvers.problem import Iterate
from svmcli.sparse import Sparse

class Descent:
    drift: float
    work: int
    def __init__(
        self, features: Sparse, point: Iterate, means: Floats, curvatures: Floats, penalty: float
    ) -> None: ...
    def run(self, target: float, work_limit: int) -> bool: ...
