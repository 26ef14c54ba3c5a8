"""Users are meant to see only this one error."""

import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches

_PASSWORD = re.compile(
    r"(?i)(:/+[^\s:/\[]*:)(?:\S*(?=@)|[^\s/\d][^\s/]*)"
    r"|([?&]\w*(?:password|passwd|pwd)=)[^\s'\"]+"
)


class InputError(ValueError):
    """A user's file, setting or command is at fault. Its message is shown without a traceback.

    >>> import demur
    >>> try:
    ...     demur.read_table("absent.csv")
    ... except demur.InputError as error:
    ...     print("absent.csv" in str(error))
    True
    """

    def __init__(self, message: str) -> None:
        super().__init__(masked(message))


def masked(text: str) -> str:
    """Hide the password of a URL that a message quotes, as when it was given in the wrong place.

    >>> masked("There is no model 'postgresql://ann:s3cret@db/claims'.")
    "There is no model 'postgresql://ann:***@db/claims'."
    """
    return _PASSWORD.sub(r"\1\2***", text)


def check_known(name: str, known: Iterable[str], what: str) -> None:
    if name not in known:
        raise InputError(f"unknown {what} {name!r}.{did_you_mean(str(name), known)}")


def did_you_mean(given: str, known: Iterable[str]) -> str:
    """A sentence, with a leading space, that names the nearest known word or else lists some.

    >>> did_you_mean("acuracy", ["accuracy", "holdout"])
    " Did you mean 'accuracy'?"
    """
    by_folded = {word.casefold(): word for word in known}
    if nearest := get_close_matches(given.casefold(), by_folded, n=1):
        return f" Did you mean {by_folded[nearest[0]]!r}?"
    return f" Choose from {listed(by_folded.values())}."


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """Give a number with its noun.

    >>> counted(1, "run"), counted(1054, "run")
    ('1 run', '1,054 runs')
    """
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def named(noun: str, names: Sequence[object]) -> str:
    """Give a noun with its quoted names.

    >>> named("column", ["age"]), named("column", ["age", "make"])
    ("the column 'age'", "the columns 'age', 'make'")
    """
    return f"the {noun if len(names) == 1 else noun + 's'} {listed(names)}"


def listed(words: Iterable[object], most: int = 12) -> str:
    """Quoted words for a message, cut short where there are many."""
    quoted = [repr(str(word)[:60]) for word in words]
    rest = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest
