"""Put the tables that the rule `findings` wrote into findings.md.

A table there follows a comment such as `<!-- results/findings.md: Table 2 -->`. One whose file is
missing stays as it is, so that the bundled studies and the suite can be rerun apart.
"""

import re
from pathlib import Path

ROOT = Path(__file__).parent.parent
PAGE = ROOT / "docs" / "findings.md"
_MARKED = re.compile(r"^(<!-- (\S*findings\.md): (.+) -->\n)((?:\|.*\n)*)", re.MULTILINE)


def tables_in(text: str) -> dict[str, str]:
    """Read the rule's file, which has a heading for each table."""
    return dict(re.findall(r"^## (.+)\n\n((?:\|.*\n)+)", text, re.MULTILINE))


def shown_from(file: str, page: str) -> dict[str, str]:
    return {title: table for _, own, title, table in _MARKED.findall(page) if own == file}


def updated(page: str, folder: Path) -> str:
    def current(found: re.Match[str]) -> str:
        comment, file, title, _ = found.groups()
        if not (folder / file).exists():
            return found[0]
        return comment + tables_in((folder / file).read_text("utf-8"))[title]

    return _MARKED.sub(current, page)


if __name__ == "__main__":
    PAGE.write_text(updated(PAGE.read_text("utf-8"), ROOT), "utf-8")
