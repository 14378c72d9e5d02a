from svmcli.arrays import Floats
from svmcli.sparse import Sparse

def rows(
    prefixes: list[str], texts: list[list[str] | None], numbers: Floats, ending: str, json: bool
) -> bytes: ...
def pairs(labels: list[str], matrix: Sparse) -> bytes: ...
