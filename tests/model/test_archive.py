import datetime
import json
import pickle
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

import demur
from demur import CertifiedClassifier, InputError, SSTClassifier
from demur.model import archive


@pytest.fixture
def model_file(certified, tmp_path):
    certified.save(tmp_path / "model.demur")
    return tmp_path / "model.demur"


def rewritten(model_file, change):
    with zipfile.ZipFile(model_file) as zipped:
        members = {name: zipped.read(name) for name in zipped.namelist()}
    with zipfile.ZipFile(model_file, "w") as zipped:
        for name, content in change(members).items():
            zipped.writestr(name, content)
    return model_file


def test_a_loaded_model_decides_and_certifies_the_same(certified, model_file, callouts):
    X, _ = callouts(200, seed=3)
    loaded = demur.load(model_file)
    assert loaded.decide(X).equals(certified.decide(X))
    assert (loaded.predict(X.to_numpy()) == certified.predict(X)).all()
    assert json.dumps(loaded.certificate_) == json.dumps(certified.certificate_)


def test_the_file_is_plain_data_and_the_same_each_time(certified, model_file, tmp_path):
    with zipfile.ZipFile(model_file) as zipped:
        document = zipped.read("demur.json").decode()
        arrays = [zipped.read(name) for name in zipped.namelist() if name != "demur.json"]
        assert {member.date_time for member in zipped.infolist()} == {(1980, 1, 1, 0, 0, 0)}
    assert not any(word in document for word in ("sklearn", "demur."))
    assert all(array.startswith(b"\x93NUMPY") and b"'|O'" not in array[:128] for array in arrays)
    demur.load(model_file).save(tmp_path / "again.demur")
    assert (tmp_path / "again.demur").read_bytes() == model_file.read_bytes()


@pytest.mark.parametrize(
    "damage",
    [
        lambda whole: b"",
        lambda whole: whole[: len(whole) // 2],
        lambda whole: whole[:200] + bytes(50) + whole[250:],
        lambda whole: pickle.dumps({"a": 1}),
    ],
)
def test_a_cut_damaged_or_foreign_file_is_refused(model_file, damage):
    model_file.write_bytes(damage(model_file.read_bytes()))
    with pytest.raises(InputError, match="not a Demur model"):
        demur.load(model_file)


@pytest.mark.parametrize(
    "change",
    [
        lambda members: {"xl/workbook.xml": b"<workbook/>"},
        lambda members: members | {"arrays/0.npy": pickle.dumps([1])},
        lambda members: members | {"demur.json": b'{"format_version": 2, "content": []}'},
    ],
)
def test_an_archive_of_anything_else_is_refused(model_file, change):
    with pytest.raises(InputError, match="not a Demur model"):
        demur.load(rewritten(model_file, change))


@pytest.mark.parametrize(
    ("known", "unknown", "named"),
    [
        (b'"kind": "logistic"', b'"kind": "os.system"', "os.system"),
        (b'"intercepts": ', b'"temperature": 2, "intercepts": ', "logistic.temperature"),
    ],
)
def test_an_unknown_kind_or_field_is_too_new(model_file, known, unknown, named):
    def change(members):
        return members | {"demur.json": members["demur.json"].replace(known, unknown)}

    with pytest.raises(InputError, match=f"too new.*{named}.*Upgrade"):
        demur.load(rewritten(model_file, change))


@pytest.mark.parametrize(
    "value",
    [datetime.date(2024, 3, 1), b"tow", {1: "tow"}, np.datetime64(1, "ns"), np.array(["tow"])],
    ids=repr,
)
def test_a_value_that_would_not_come_back_is_not_saved(value, tmp_path):
    with pytest.raises(InputError, match=r"Cannot save.*cannot hold"):
        archive.write_archive(tmp_path / "model.demur", ("fixed", value))
    assert not list(tmp_path.iterdir())


def test_a_model_that_would_be_refused_is_not_saved(certified, model_file):
    model = certified.model_
    before = model_file.read_bytes()
    too_narrow = replace(model.classifier, weights=model.classifier.weights[1:])
    with pytest.raises(InputError, match="Cannot save"):
        archive.write_archive(model_file, replace(model, classifier=too_narrow))
    assert model_file.read_bytes() == before


def test_a_model_too_large_to_open_is_not_saved(certified, model_file, monkeypatch):
    with zipfile.ZipFile(model_file) as zipped:
        size = sum(member.file_size for member in zipped.infolist())
    monkeypatch.setattr(archive, "_MOST_BYTES", size - 1)
    with pytest.raises(InputError, match="unpacks to over"):
        demur.load(model_file)
    with pytest.raises(InputError, match=r"Cannot save.*the most that a model file may hold"):
        certified.save(model_file)


@pytest.mark.parametrize("classes", [(3, 7), (False, True), (1.0, 2.0), ("1", "é")], ids=ascii)
def test_classes_come_back_as_they_were(callouts, classes, tmp_path):
    X, y = callouts(300, seed=0)
    y = np.array(classes)[(y == "tow").to_numpy(int)]
    model = CertifiedClassifier("nb", accuracy=0.6, per_class=True).fit(X, y)
    model.save(tmp_path / "model.demur")
    assert repr(demur.load(tmp_path / "model.demur").classes_.tolist()) == repr(list(classes))


def test_a_newer_format_asks_for_an_upgrade(model_file):
    with pytest.raises(InputError, match=r"format version 99.*Upgrade"):
        demur.load(rewritten(model_file, lambda members: {"demur.json": b'{"format_version": 99}'}))


@pytest.mark.parametrize(
    "foreign",
    [LogisticRegression(max_iter=999), SSTClassifier(LogisticRegression(max_iter=999), cv=2)],
)
def test_a_foreign_estimator_works_in_memory_but_is_not_saved(callouts, foreign, model_file):
    X, y = callouts(300, seed=0)
    model = CertifiedClassifier(foreign, accuracy=0.7).fit(X, y)
    before = model_file.read_bytes()
    assert model.decide(X)["accepted"].any()
    with pytest.raises(InputError, match="plain data"):
        model.save(model_file)
    assert model_file.read_bytes() == before
