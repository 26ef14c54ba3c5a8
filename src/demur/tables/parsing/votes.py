"""A value that reads in only one way is a vote for that decimal mark, or that date order."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Votes:
    """This counts rows, so the votes of a file are the sum of those of its chunks."""

    conventions: tuple[str, str]
    first: int = 0
    """So many rows can be read under the first convention alone."""
    second: int = 0
    ambiguous: int = 0
    readable: int = 0

    def __add__(self, other: "Votes") -> "Votes":
        return Votes(
            self.conventions,
            self.first + other.first,
            self.second + other.second,
            self.ambiguous + other.ambiguous,
            self.readable + other.readable,
        )

    def shown(self, expected: str | None = None) -> str | None:
        """Give the convention that the rows prove, strays apart: "" in doubt, and `expected` if
        neither. It takes plain proof to overturn what is expected.
        """
        votes = self.first, self.second
        strays = max(max(votes) / 20, min(self._at_stake / 20, 9), int(self.readable > 3))
        proven = [name for name, n in zip(self.conventions, votes, strict=True) if n > strays]
        if len(proven) != 1:
            return "" if proven else expected
        is_plain = max(votes) >= max(2, min(self._at_stake / 4, 10 + self._at_stake / 20))
        return proven[0] if is_plain or not expected or expected == proven[0] else ""

    @property
    def plainly_shown(self) -> str:
        """Give the convention that the rows prove whichever is expected, or else ""."""
        first, second = map(self.shown, self.conventions)
        return first if first and first == second else ""

    @property
    def hinted(self) -> str:
        """Give, among a handful of values, the convention that even one alone points to, or
        else "".
        """
        is_told = self._at_stake <= 10 and (self.first > 0) != (self.second > 0)
        return self.conventions[self.second > 0] if is_told else ""

    @property
    def _at_stake(self) -> int:
        return self.first + self.second + self.ambiguous
