import re
import string

import numpy as np
import pytest
from typesetting import typeset

from demur.reports.latex import Block, Bold, latex_pages
from demur.reports.latex_text import escape, width_of, wrapped


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("Größe é ł", "Größe é ł"),
        ("a---b — c", "a-{}-{}-b --- c"),
        ("bell\a", "bell "),
        ('"', r"\UseTextSymbol{T1}{\textquotedbl}"),
        ("ą故", r"\unusual{ą}{0105}\unusual{故}{6545}"),
    ],
)
def test_latex_gets_no_character_that_would_stop_it_or_join_another(text, latex):
    assert escape(text) == latex
    table = latex_pages([Block("title", ["name"], [[text]])], "caption", "label")
    assert (r"\providecommand{\unusual}" in table) == (r"\unusual" in latex)


@pytest.mark.parametrize("text", ["", "short", "several words in a row " * 5, "W" * 70, "故" * 9])
def test_wrapping_loses_nothing_but_spaces(text):
    lines = wrapped(Bold(text), 100)
    assert "".join(lines).replace(" ", "") == text.replace(" ", "")
    assert all(isinstance(line, Bold) and width_of(line) <= 100 for line in lines)


def large_block():
    cells = [[f"row{r}", *(f"c{r}x{c}" for c in range(25))] for r in range(70)]
    return Block("large", ["name", *(f"column {c}" for c in range(25))], cells)


def test_a_large_block_is_cut_into_labelled_floats_that_hold_each_cell_once():
    block = large_block()
    latex = latex_pages([block], "caption", "own")
    assert sorted(re.findall(r"c\d+x\d+", latex)) == sorted(c for r in block.rows for c in r[1:])
    labels = re.findall(r"\\label\{(.*?)\}", latex)
    assert labels[:2] == ["tab:own", "tab:own-2"]
    assert len(set(labels)) == latex.count(r"\begin{table}")


@pytest.mark.tex
def test_the_check_notices_a_table_that_is_too_wide(tmp_path):
    latex = latex_pages([Block("title", ["name"], [["cell"]])], "caption", "own")
    with pytest.raises(AssertionError, match="Overfull"):
        typeset(latex.replace("cell", "cell" * 40), tmp_path)


@pytest.mark.tex
@pytest.mark.parametrize("kind", [str, Bold])
def test_a_line_full_of_any_one_character_fits(kind, tmp_path):
    characters = string.printable[:94] + "±×†−—…ßæÆœŒøØłŁ“”€£°éÉîą故😀"
    rows = [[kind(character * 70)] * 2 for character in characters]
    typeset(latex_pages([Block("title", ["a", "b"], rows)], "caption", "own"), tmp_path)


@pytest.mark.tex
def test_more_floats_than_latex_can_hold_are_typeset(tmp_path):
    blocks = [Block("title", ["name"], [["cell"]] * 40)] * 60
    typeset(latex_pages(blocks, "caption", "own"), tmp_path)


@pytest.mark.tex
def test_blocks_of_any_shape_fit(tmp_path):
    random = np.random.default_rng(0)

    def text(most):
        return "".join(random.choice(list("MWmi0. "), random.integers(most)))

    def block(rows, columns):
        header, *cells = ([text(60), *(text(14) for _ in range(columns))] for _ in range(rows + 1))
        return Block(text(150), header, cells)

    blocks = [large_block(), *(block(*random.integers(1, [40, 12])) for _ in range(5))]
    typeset(latex_pages(blocks, "A long caption. " * 30, "own", text_columns=2), tmp_path)
