"""The generated pages read docstrings, and write Markdown tables, with these functions."""

import ast
import inspect
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any


def entries(body: str) -> Iterator[tuple[str, str]]:
    """Yield the entries of a numpydoc section."""
    for entry in re.split(r"\n(?=\S)", body.strip()):
        head, _, meaning = entry.partition("\n")
        name, _, kind = head.partition(" : ")
        yield f"`{name}`" + (f" ({kind})" if kind else ""), meaning


def attribute_docs(owner: Any) -> dict[str, str]:
    """Give the docstrings that follow a class's or a module's attributes, which Python drops."""
    tree = ast.parse(inspect.getsource(owner))
    body = tree.body if inspect.ismodule(owner) else tree.body[0].body
    docs = {}
    for statement, following in pairwise(body):
        match statement, following:
            case (
                ast.AnnAssign(target=ast.Name(name)) | ast.Assign(targets=[ast.Name(name)]),
                ast.Expr(ast.Constant(str(text))),
            ):
                docs[name] = text
    return docs


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [
        " | ".join(" ".join(cell.split()).replace("|", r"\|") for cell in row)
        for row in [header, ["---"] * len(header), *rows]
    ]
    return "\n".join(f"| {line} |" for line in lines)


def names(words: Iterable[str]) -> str:
    return ", ".join(f"`{word}`" for word in words)
