"""Follows the tutorials. Run as a script, it rewrites the output that they show."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from manual import ROOT, Reader, blocks_of, with_blocks_replaced

TUTORIALS = [ROOT / "docs" / "tutorial.md", ROOT / "docs" / "tutorial-python.md"]
NUMBER = re.compile(r"(?<![\w.])\d[\d,]*(?:\.\d+)?%?")
MODEL_ID = re.compile(r"\bm[0-9a-f]{12}\b")


def reader_in(folder):
    (folder / "data").symlink_to(ROOT / "data")
    return Reader(folder)


def is_close(shown, found):
    """Another processor or library version may round differently, and so move a few cases."""
    old, new = (float(text.rstrip("%").replace(",", "")) for text in (shown, found))
    if shown.endswith("%") != found.endswith("%"):
        return False
    if shown.endswith("%"):
        return abs(new - old) <= 1
    if "." in shown:
        return abs(new - old) <= 0.011
    return old == new or (old >= 10 and abs(new - old) <= max(2, 0.03 * old))


def agree(shown, found):
    texts = [MODEL_ID.sub("MODEL_ID", text) for text in (shown, found)]
    old_words, new_words = (NUMBER.sub("#", text).split() for text in texts)
    return old_words == new_words and all(map(is_close, *map(NUMBER.findall, texts)))


@pytest.mark.parametrize("page", TUTORIALS, ids=lambda page: page.name)
def test_a_tutorial_prints_what_it_shows(page, tmp_path):
    reader = reader_in(tmp_path)
    for block in blocks_of(page):
        shown = block.code if block.language == "pycon" else block.output or ""
        found = reader.follow(block)
        assert agree(shown, found), f"Run `make tutorial`, and read the prose again:\n{found}"


@pytest.mark.parametrize(
    ("shown", "rounded", "changed"),
    [
        ("68.8% of cases", "69.3% of cases", "62% of cases"),
        ("of 1,386 rows", "of 1,400 rows", "of 1,586 rows"),
        ("Reliability 0.8440.", "Reliability 0.8471.", "Reliability 0.9440."),
        ("promote m0123456789ab", "promote mba9876543210", "demote m0123456789ab"),
        ("4 wrong at position_29", "4  wrong at position_29", "4 wrong at position_28"),
        ("digit 2", "digit  2", "digit 3"),
    ],
)
def test_rounding_is_excused_and_a_real_change_is_not(shown, rounded, changed):
    assert agree(shown, rounded)
    assert not agree(shown, changed)


def rewrite(page, reader):
    def with_output(block):
        output = reader.follow(block).strip("\n")
        if block.language == "pycon":
            return f"```pycon\n{output}\n```\n"
        code = f"```{block.language}\n{block.code}```\n"
        return f"{code}\n```text\n{output}\n```\n" if output else code

    page.write_text(with_blocks_replaced(page.read_text("utf-8"), with_output), "utf-8")


if __name__ == "__main__":
    for tutorial in TUTORIALS:
        with TemporaryDirectory() as scratch:
            rewrite(tutorial, reader_in(Path(scratch)))
