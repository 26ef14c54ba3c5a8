"""Whatever is done to an array of a stored model, the file is refused or still decides."""

import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import demur
from demur import InputError

FOLDER = Path(__file__).parent / "format_1"
FILES = sorted(FOLDER.glob("*.demur"))


def at_one_place(array, value, random):
    array = array.copy()
    array.flat[random.integers(array.size)] = value
    return array


EDITS = {
    "shorter": lambda array, random: array[:-1],
    "narrower": lambda array, random: array[..., :-1],
    "far": lambda array, random: at_one_place(array, 2**30, random),
    "negative": lambda array, random: at_one_place(array, -2, random),
    "near": lambda array, random: at_one_place(array, random.integers(8), random),
    "zeros": lambda array, random: np.zeros_like(array),
    "reversed": lambda array, random: array[::-1],
    "deeper": lambda array, random: array[None],
}


def fields_of(node, inside=False):
    """Each (kind, fields, whether it is part of the classifier) of a document."""
    if isinstance(node, dict) and "fields" in node:
        yield node["kind"], node["fields"], inside
        for name, item in node["fields"].items():
            yield from fields_of(item, inside or name == "classifier")
    for item in node if isinstance(node, list) else ():
        yield from fields_of(item, inside)


def members_of(file):
    with zipfile.ZipFile(file) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def arrays_of(members):
    for kind, fields, inside in fields_of(json.loads(members["demur.json"])["content"]):
        for name, value in fields.items():
            for item in value if isinstance(value, list) else [value]:
                if isinstance(item, dict) and "array" in item:
                    member = f"arrays/{item['array']}.npy"
                    yield f"{kind}.{name}", member, np.load(io.BytesIO(members[member])), inside


def opened(members, folder, member=None, array=None):
    """The model with this array in that member's place, or None if it is refused."""
    if member:
        np.save(buffer := io.BytesIO(), array)
        members = members | {member: buffer.getvalue()}
    with zipfile.ZipFile(folder / "edited.demur", "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    try:
        return demur.load(folder / "edited.demur")
    except InputError as error:
        if "damaged" not in str(error):
            raise
        return None


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_an_edited_array_is_refused_or_harmless(file, tmp_path):
    members = members_of(file)
    random = np.random.default_rng(0)
    new = pd.read_csv(FOLDER / "new.csv", dtype=str).assign(charge="7,5")
    for field, member, array, _ in arrays_of(members):
        for edit in random.choice(list(EDITS), 2, replace=False) if array.size else ():
            if model := opened(members, tmp_path, member, EDITS[edit](array, random)):
                assert len(model.decide(new, significance=0.1)) == len(new), (field, edit)


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_a_classifiers_index_out_of_range_is_refused(file, tmp_path):
    members = members_of(file)
    random = np.random.default_rng(0)
    for field, member, array, inside in arrays_of(members):
        is_index = inside and array.dtype.kind == "i" and field != "c45-tree.branches"
        if is_index and array.size:
            far = EDITS["far"](array, random)
            assert opened(members, tmp_path, member, far) is None, field


@pytest.mark.parametrize(
    ("name", "field", "edit"),
    [
        ("blend", "tree-sum.children", np.zeros_like),
        ("blend", "tree-sum.children", np.negative),
        ("blend", "tree-sum.roots", lambda roots: roots[:-1]),
        ("blend", "linear-inputs.slots", np.negative),
        ("sst", "c45-tree.children", lambda children: np.append(0, children[1:])),
        ("sst", "reference.points", lambda points: points * np.nan),
        ("mcss", "pseudo-fisher.rows", lambda rows: np.vstack([rows, rows])),
        ("mcss", "linear-discriminant.columns", np.negative),
        ("mcss", "linear-discriminant.columns", lambda columns: columns > 0),
        ("mct", "naive-bayes-frequencies.log_shares", lambda shares: shares[:-1]),
    ],
)
def test_cycles_and_arrays_that_a_kernel_would_misread_are_refused(name, field, edit, tmp_path):
    members = members_of(FOLDER / f"{name}.demur")
    member, array = next(found[1:3] for found in arrays_of(members) if found[0] == field)
    assert opened(members, tmp_path, member, array)
    assert opened(members, tmp_path, member, edit(array)) is None


@pytest.mark.parametrize("name", ["blend", "sst", "mcss"])
@pytest.mark.parametrize("size", [0, 2**40])
def test_a_size_that_is_not_the_arrays_is_refused(name, size, tmp_path):
    members = members_of(FOLDER / f"{name}.demur")
    document = json.loads(members["demur.json"])
    for kind, fields, _ in fields_of(document["content"]):
        for field in [field for field in ("n_classes", "units") if type(fields.get(field)) is int]:
            before = fields[field]
            fields[field] = size
            assert opened(members | {"demur.json": json.dumps(document)}, tmp_path) is None, kind
            fields[field] = before
