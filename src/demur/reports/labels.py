"""Names cut to the room that a figure or table has for them."""

from demur.catalogue import Method


def shortened(text: str, most: int) -> str:
    """Put it on one line, without its middle if it is too long, as similar names differ at an end.

    >>> shortened("Required tow to the workshop", 15)
    'Require…orkshop'
    """
    text = "".join(c if c.isprintable() else " " for c in text)
    return text if len(text) <= most else f"{text[: most // 2]}…{text[-((most - 1) // 2) :]}"


def legend_label(method: Method) -> str:
    return shortened(method.label, 40)
