from svmcli.arrays import Floats

def optimise(
    block: Floats, beta: Floats, gradient: Floats, upper: Floats, target: float, work_limit: int
) -> int: ...
