from svmcli.arrays import Floats
from svmcli.solvers.problem import Iterate

def optimise(block: Floats, point: Iterate, target: float, limit: int) -> int: ...
