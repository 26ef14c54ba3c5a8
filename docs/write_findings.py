"""Put the tables that the rule `findings` wrote into findings-tables.md: `make findings`.

A table there follows a comment such as `<!-- results/findings.md: Table 2 -->`. One whose file is
missing stays as it is, so that the bundled studies and the suite can be rerun apart.
"""

import re
from pathlib import Path

ROOT = Path(__file__).parent.parent
PAGE = ROOT / "docs" / "findings-tables.md"
INTRODUCTION = """\
# The tables of the findings

<!-- Made by `make findings`. To add a table, add a comment that names it. -->

[findings.md](findings.md) says how to read these tables, and what they show.
"""
_MARKED = re.compile(r"^(<!-- (\S*findings\.md): (.+) -->\n)((?:\|.*\n)*)", re.MULTILINE)


def tables_in(text: str) -> dict[str, str]:
    """Read the rule's file, which has a heading for each table."""
    return dict(re.findall(r"^## (.+)\n\n((?:\|.*\n)+)", text, re.MULTILINE))


def shown_from(file: str, page: str) -> dict[str, str]:
    return {title: table for _, own, title, table in _MARKED.findall(page) if own == file}


def updated(page: str, folder: Path) -> str:
    sections = [INTRODUCTION]
    for comment, file, title, table in _MARKED.findall(page):
        if (folder / file).exists():
            table = tables_in((folder / file).read_text("utf-8"))[title]
        sections.append(f"## {title}\n\n{comment}{table}")
    return "\n".join(sections)


if __name__ == "__main__":
    PAGE.write_text(updated(PAGE.read_text("utf-8"), ROOT), "utf-8")
