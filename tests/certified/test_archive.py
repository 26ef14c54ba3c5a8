import json
import pickle
import zipfile

import pytest
from sklearn.linear_model import LogisticRegression

import demur
from demur import CertifiedClassifier, InputError, SSTClassifier


@pytest.fixture
def model_file(certified, tmp_path):
    certified.save(tmp_path / "model.demur")
    return tmp_path / "model.demur"


def rewritten(model_file, change):
    with zipfile.ZipFile(model_file) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(model_file, "w") as archive:
        for name, content in change(members).items():
            archive.writestr(name, content)
    return model_file


def test_a_loaded_model_decides_and_certifies_the_same(certified, model_file, callouts):
    X, _ = callouts(200, seed=3)
    loaded = demur.load(model_file)
    assert loaded.decide(X).equals(certified.decide(X))
    assert (loaded.predict(X.to_numpy()) == certified.predict(X)).all()
    assert json.dumps(loaded.certificate_) == json.dumps(certified.certificate_)


def test_the_file_is_plain_data_and_the_same_each_time(certified, model_file, tmp_path):
    with zipfile.ZipFile(model_file) as archive:
        document = archive.read("demur.json").decode()
        arrays = [archive.read(name) for name in archive.namelist() if name != "demur.json"]
        assert {member.date_time for member in archive.infolist()} == {(1980, 1, 1, 0, 0, 0)}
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
        lambda members: (
            members | {"demur.json": members["demur.json"].replace(b'"ranker", ', b'"os.system", ')}
        ),
    ],
)
def test_an_archive_of_anything_else_is_refused(model_file, change):
    with pytest.raises(InputError, match="not a Demur model"):
        demur.load(rewritten(model_file, change))


def test_a_newer_format_asks_for_an_upgrade(model_file):
    with pytest.raises(InputError, match=r"format version 99.*Upgrade"):
        demur.load(rewritten(model_file, lambda members: {"demur.json": b'{"format_version": 99}'}))


@pytest.mark.parametrize(
    "foreign",
    [LogisticRegression(max_iter=999), SSTClassifier(LogisticRegression(max_iter=999), cv=2)],
)
def test_a_foreign_estimator_works_in_memory_but_is_not_saved(callouts, foreign, model_file):
    X, y = callouts(300, seed=0)
    model, before = CertifiedClassifier(foreign, accuracy=0.7).fit(X, y), model_file.read_bytes()
    assert model.decide(X)["accepted"].any()
    with pytest.raises(InputError, match="plain data"):
        model.save(model_file)
    assert model_file.read_bytes() == before
