"""Prints reference.md from the definitions in the code: `make reference`."""

import inspect
import re
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, get_args

from docstrings import attribute_docs, entries, names, table

from demur.catalogue import CATALOGUE, Kind, Limit, Method
from demur.ledger.schema import metadata
from demur.model import reasons
from demur.model.advice import Advice
from demur.model.certificate import Certificate
from demur.model.provenance import Provenance
from demur.model.tally import Tally
from demur.runner.graph.figures import drawing_rule
from demur.tables import limits

RULES = Path(__file__).parent.parent / "workflow" / "rules"
INTRODUCTION = """\
# Reason codes, certificate keys, methods and other lists

<!-- Made by `make reference`. Edit the code that it reads, not this page. -->
"""
IN_AUTO = {"finalist": "yes", "screened": "if it passes a screening", None: "no"}
NOT_IN_JSON = {"curve"}
RENAMED_IN_JSON = {("ClassCounts", "name"): "class"}


def reason_codes() -> str:
    rows = [
        (f"`{code}`", f"`{prose.format('…')}`", reasons.MEANINGS[code])
        for code, prose in reasons.PROSE.items()
        if code
    ]
    return table(["`reason_code`", "`reason`", "Meaning"], rows)


def certificate_keys() -> str:
    own = re.split(r"\nKeys\n-+\n", inspect.getdoc(Certificate.as_mapping))[1]
    rows = [*entries(own), *keys_of(Tally), *keys_of(Advice), *keys_of(Provenance)]
    return table(["Key", "Meaning"], rows)


def keys_of(part: type) -> Iterator[tuple[str, str]]:
    docs = attribute_docs(part)
    for field in fields(part):
        if field.name not in NOT_IN_JSON:
            yield f"`{field.name}`", docs[field.name]
            yield from inner_keys(field.name, field.type)


def inner_keys(key: str, annotation: Any) -> Iterator[tuple[str, str]]:
    """Yield a row for each documented key of an object, and one for all its other keys."""
    for argument in get_args(annotation):
        yield from inner_keys(key, argument)
    if not is_dataclass(annotation):
        return
    docs = attribute_docs(annotation)
    plain = []
    for field in fields(annotation):
        name = f"{key}.{RENAMED_IN_JSON.get((annotation.__name__, field.name), field.name)}"
        if field.name in docs:
            yield f"`{name}`", docs[field.name]
        else:
            plain.append(name)
    if plain:
        yield names(plain), summary(annotation)


def methods() -> str:
    rows = [
        (
            f"`{method.name}`",
            description(method),
            names(method.analyses),
            IN_AUTO[method.in_auto],
            "; ".join(dict.fromkeys(map(bounds, method.limits))) if method.in_auto else "",
        )
        for method in CATALOGUE.values()
        if method.analyses
    ]
    return table(["Method", "What it is", "Named in", "Tried by `auto`", "Up to"], rows)


def description(method: Method) -> str:
    if method.estimator:
        return summary(resolve_name(method.estimator))
    members = names(member.name for member in method.members)
    if method.is_ensemble:
        return f"{method.kind.name} over {members}."
    return f"{attribute_docs(Kind)[method.kind.name]} It is made of {members}."


def bounds(limit: Limit) -> str:
    sizes = {name: size for name, size in vars(limit).items() if isinstance(size, int)}
    return ", ".join(f"{size:,} {name.replace('_', ' ')}" for name, size in sizes.items())


def summary(thing: Any) -> str:
    return inspect.getdoc(thing).split("\n\n")[0]


def table_limits() -> str:
    rows = [(f"{getattr(limits, name):,}", doc) for name, doc in attribute_docs(limits).items()]
    return table(["Limit", "Meaning"], rows)


def ledger_tables() -> str:
    parts = []
    for name, stored in metadata.tables.items():
        rows = [(f"`{each.name}`", str(each.type), each.comment or "") for each in stored.columns]
        parts += [f"### `{name}`", stored.comment, table(["Column", "Type", "Note"], rows)]
    return "\n\n".join(parts)


def rules() -> str:
    rows = []
    for file in sorted(RULES.glob("*.smk")):
        text = file.read_text("utf-8")
        own = re.findall(r"^ *(?:rule|checkpoint) (\w+):", text, re.MULTILINE)
        if "drawing_rule(" in text:
            own.append(drawing_rule(["…"]))
        rows.append((f"`{file.name}`", text.splitlines()[0].removeprefix("# "), names(own)))
    return table(["File", "Job", "Rules"], rows)


SECTIONS = {
    "Reason codes": reason_codes,
    "Certificate keys": certificate_keys,
    "Methods": methods,
    "Limits of tables": table_limits,
    "Ledger tables": ledger_tables,
    "Rules": rules,
}

if __name__ == "__main__":
    sections = [f"## {title}\n\n{write()}\n" for title, write in SECTIONS.items()]
    print(INTRODUCTION, *sections, sep="\n", end="")
