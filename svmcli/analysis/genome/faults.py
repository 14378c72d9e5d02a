"""What becomes of a line that cannot be used."""

from svmcli.errors import DataError, warn
from svmcli.io.assembly import MAX_REPORTED


class Faults:
    """Stops at the first, or reports and counts them if asked to skip."""

    def __init__(self, skip: bool = False) -> None:
        self.skip, self.count = skip, 0

    def add(self, problem: str, source: str, line: int) -> None:
        error = DataError(problem, source, line)
        if not self.skip:
            raise error
        self.count += 1
        if self.count <= MAX_REPORTED:
            warn(f"skipped {error}")

    def finish(self) -> None:
        if self.count > 1:
            warn(f"skipped {self.count:,} lines in all")
