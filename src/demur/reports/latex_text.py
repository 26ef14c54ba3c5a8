"""Plain text as LaTeX, and the room that it takes in a table."""

import re
from unicodedata import normalize

_ESCAPES = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\UseTextSymbol{T1}{\textquotedbl}",
        "`": r"\textasciigrave{}",
        "[": "{[}",
        "*": "{*}",
        "±": r"$\pm$",
        "×": r"$\times$",
        "†": r"$\dagger$",
        "−": "$-$",
        "—": "---",
    }
)
_LIGATURE = re.compile(r"(?<=-)(?=-)|(?<=')(?=')|(?<=,)(?=,)")
# What pdfLaTeX's default fonts have: ASCII, these, and any Latin letter with one of these accents.
_USUAL = re.compile(
    r"[ -~ßæÆœŒøØłŁ…\u2013\u2018\u2019“”€£°]"
    r"|[A-Za-z][\u0300-\u0304\u0306-\u0308\u030a-\u030c\u0327]"
)
# pdfLaTeX stops at a character that it lacks, so there its code point stands in for it.
UNUSUAL = (
    r"\providecommand{\unusual}[2]{\ifdefined\Umathcode#1\else\ifcsname u8:\detokenize{#1}"
    r"\endcsname{\fontencoding{T1}\selectfont#1}\else[U+#2]\fi\fi}"
)

# No character of Computer Modern is wider than this, in ems. Capitals and signs take the default.
_EMS = {
    **dict.fromkeys(" fijl.,:;!'[]|-", 0.34),
    **dict.fromkeys("rst()I", 0.41),
    **dict.fromkeys("0123456789acegz†", 0.5),
    **dict.fromkeys("bdhknopquvxyS", 0.56),
    **dict.fromkeys("mMW%#&æœÆŒ", 1.03),
    **dict.fromkeys("—…€", 1.35),
}
_DEFAULT_EMS = 0.8
_CODE_POINT_EMS = 6
_POINTS_PER_EM = 8.51  # in \footnotesize
_BOLD_SCALE = 1.17


class Bold(str):
    """A cell that stands out."""


def escape(text: str) -> str:
    r"""Text that LaTeX prints as it stands.

    >>> print(escape("50% of $x_1"))
    50\% of \$x\_1
    """
    return "{}".join(
        "".join(map(_escaped, part)) for part in _LIGATURE.split(normalize("NFC", text))
    )


def _escaped(character: str) -> str:
    if not character.isprintable():
        return " "
    if _is_usual(character):
        return character.translate(_ESCAPES)
    return rf"\unusual{{{character}}}{{{ord(character):04X}}}"


def _is_usual(character: str) -> bool:
    return ord(character) in _ESCAPES or bool(_USUAL.fullmatch(normalize("NFD", character)))


def width_of(text: str) -> float:
    """Give a close upper bound of its width in a table, in points."""
    ems = sum(_EMS.get(c, _DEFAULT_EMS) if _is_usual(c) else _CODE_POINT_EMS for c in text)
    return ems * _POINTS_PER_EM * (_BOLD_SCALE if isinstance(text, Bold) else 1)


def wrapped(text: str, most: float) -> list[str]:
    """Break it into lines of at most this width, at spaces where it can. Bold stays bold.

    >>> wrapped("R, Required tow", 40)
    ['R,', 'Required', 'tow']
    """
    kind = Bold if isinstance(text, Bold) else str
    if width_of(text) <= most:
        return [text]
    lines: list[str] = []
    line = ""
    for character in normalize("NFC", text):
        line += character
        while len(line) > 1 and width_of(kind(line.rstrip(" "))) > most:
            full, space, rest = line.rstrip(" ").rpartition(" ")
            lines.append(kind(full if space else line[:-1]))
            line = rest if space else line[-1]
    return [*lines, kind(line.rstrip(" "))]
