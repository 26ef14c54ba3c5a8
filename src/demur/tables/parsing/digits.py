"""Numbers of any script become ASCII digits, by the values that Unicode gives them."""

import re
import unicodedata
from decimal import Decimal

import pyarrow as pa
import pyarrow.compute as pc

_GROUPED = r"\d+(?:,\d{3})*"
_MYRIADS = re.compile(
    rf"(?<![\d.,])(?:{_GROUPED}(?:\.\d+)? ?[百千万萬億亿]{{1,3}}){{1,8}}(?:{_GROUPED})?"
)
_NEEDS_REWRITING = r"[^\P{Nd}0-9]|[\p{Cf}٫٬٪]|\d ?\p{Han}"
_ARABIC_MARKS = str.maketrans("٫٬،٪", ".',%")


def in_ascii_digits(texts: pa.Array) -> pa.Array:
    """Give the texts with ordinary digits and marks, and without marks of direction.

    >>> in_ascii_digits(pa.array(["۱۲٬۵۰۰", "5.3万円", "1億2千万"])).to_pylist()
    ["12'500", '53000円', '120000000']
    """
    if not pc.string_is_ascii(texts).false_count:
        return texts
    due = pc.match_substring_regex(texts, _NEEDS_REWRITING)
    visible = pc.replace_substring_regex(texts.filter(due), r"\p{Cf}", "")
    # Zeros after the Arabic decimal mark keep it from passing for one of thousands.
    words = pc.replace_substring_regex(visible, r"(٫\p{Nd}+)", r"\1000").to_pylist()
    digits = {ord(c): str(unicodedata.decimal(c)) for c in set("".join(words)) if c.isdecimal()}
    table = digits | _ARABIC_MARKS
    plain = [_MYRIADS.sub(_multiplied_out, word.translate(table)).strip() for word in words]
    return pc.replace_with_mask(texts, due, pa.array(plain, texts.type))


def _multiplied_out(amount: re.Match[str]) -> str:
    """A numeral multiplies all that stands before it and is smaller."""
    parts: list[Decimal] = []
    for token in re.findall(r"[\d.]+|\w", amount[0].replace(",", "")):
        if token.isascii():
            parts.append(Decimal(token))
        else:
            factor = int(unicodedata.numeric(token))
            *earlier, last = parts
            parts = [*(part * factor if part < factor else part for part in earlier), last * factor]
    return f"{sum(parts, Decimal()).normalize():f}"
