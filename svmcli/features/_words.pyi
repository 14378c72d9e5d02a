from svmcli.arrays import Array
from svmcli.features._numbering import Numbering

def fold(word: str) -> str: ...
def keys(words: str) -> Array: ...

class Tokeniser:
    count: int
    new_words: list[str]
    def __init__(
        self,
        words: Numbering,
        lowercase: bool,
        numbers: Array,
        capitals: Array,
        spans: Array | None,
    ) -> None: ...
    def read(self, text: str) -> None: ...
