from svmcli.arrays import Array

def count_lines(text: str) -> int: ...
def fasta(text: str, line: int, lines: Array) -> tuple[list[str], list[str], list[str]]: ...
def rows_outside(texts: list[str], foreign: bytes) -> list[int]: ...
def cells(
    text: bytes,
    at: int,
    delimiter: int,
    header: bytes,
    final: bool,
    spans: Array,
    counts: Array,
    lines: Array,
    line: int,
) -> tuple[int, int, int]: ...
def strings(text: bytes, spans: Array) -> list[str]: ...
