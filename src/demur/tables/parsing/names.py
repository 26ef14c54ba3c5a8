"""A column's name can hint at its kind."""

import re

_ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uuid|guid|key|no|nr|number|ref|reference|index|row)\.?$|^id[\W_]|^unnamed|#)"
    r"|[a-z]I[dD]$"
)
_DATE_NAME = re.compile(
    r"\b(date|datum|timestamp)\b|^(opened|closed|created|updated)$"
    r"|(ed|\b(sent|paid|sold|due|born|seen|starts?|ends?|expires)) (at|on)$"
)
_AMOUNT_NAME = re.compile(
    r"\w (to|at|on|by|per|since|until|before|after|as of) .*date|^date .*count"
)


def names_an_identifier(name: str) -> bool:
    return bool(_ID_NAME.search(name))


def names_a_date(name: str) -> bool:
    """Tell whether the name is a date's, as `created_at` and `SaleDate` are, and `miles_to_date`
    and `hours_on` are not.
    """
    words = " ".join(re.findall(r"[^\W_]+", re.sub(r"([a-z])([A-Z])", r"\1 \2", name))).lower()
    return bool(_DATE_NAME.search(words)) and not _AMOUNT_NAME.search(words)
