import re
import runpy

import pytest
from manual import GENERATED, ROOT, WRITTEN

import demur

MOST_WORDS = 25_000
WRITERS = ["api", "commands", "configuration", "reference"]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("[drs]*/README.md")])


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)


def anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_relative_link_and_anchor_resolves(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"\]\(docs/([\w-]+\.md)", prose(ROOT / "README.md")))
    assert listed == {page.name for page in ROOT.glob("docs/*.md")}


@pytest.mark.parametrize("name", WRITERS)
def test_a_generated_page_is_current(name, capsys, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "docs")
    runpy.run_path(str(ROOT / "docs" / f"write_{name}.py"), run_name="__main__")
    page = (ROOT / "docs" / f"{name}.md").read_text(encoding="utf-8")
    assert capsys.readouterr().out == page, "run `make reference`"


def test_the_written_pages_are_short():
    assert {page.stem for page in GENERATED} == {*WRITERS, "findings-tables"}
    assert sum(len(page.read_text("utf-8").split()) for page in WRITTEN) < MOST_WORDS


def test_the_reference_has_the_keys_of_a_real_certificate(certified):
    section = prose(ROOT / "docs" / "reference.md").split("## Certificate keys")[1].split("##")[0]
    assert set(re.findall(r"^\| `(\w+)`", section, re.MULTILINE)) == set(certified.certificate_)


def test_the_manual_names_every_target_of_the_makefile():
    (targets,) = re.findall(r"^\.PHONY: (.*)", (ROOT / "Makefile").read_text("utf-8"), re.MULTILINE)
    manual = "".join(page.read_text("utf-8") for page in WRITTEN)
    assert [
        name for name in targets.split() if not re.search(rf"(`|make ){name}[`\s]", manual)
    ] == []


def test_the_architecture_names_only_modules_that_exist():
    modules = re.findall(r"`([\w/]+\.py)`", prose(ROOT / "docs" / "architecture.md"))
    homes = ROOT, ROOT / "src" / "demur"
    assert [name for name in modules if not any((home / name).exists() for home in homes)] == []


@pytest.mark.parametrize("name", demur.__all__)
def test_each_public_name_has_an_example(name):
    assert ">>> " in getattr(demur, name).__doc__
