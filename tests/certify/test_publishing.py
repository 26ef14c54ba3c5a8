import shutil
from dataclasses import replace

import pytest

from demur._core.files import read_json
from demur.certify.publishing import publish
from demur.model.archive import read_certificate, write_archive


@pytest.fixture
def publish_share(certified, tmp_path):
    def run(share, least_share=None):
        tally = replace(certified.model_.certificate.tally, accepted_share=share)
        certificate = replace(certified.model_.certificate, tally=tally)
        write_archive(tmp_path / "staged", replace(certified.model_, certificate=certificate))
        return publish(tmp_path / "staged", tmp_path / "study", least_share)

    return run


def shares(folder):
    return {f.name: read_certificate(f).tally.accepted_share for f in folder.rglob("*.demur")}


def test_each_earlier_model_is_kept_once(publish_share, tmp_path):
    assert publish_share(0.5)["earlier"] is None
    for share in (0.6, 0.7, 0.7):
        done = publish_share(share)
    assert done["earlier"]["accepted_share"] == 0.6
    assert shares(tmp_path) == {"model.demur": 0.7, "model-1.demur": 0.5, "model-2.demur": 0.6}


def test_a_model_below_the_least_share_is_not_published(publish_share, tmp_path):
    assert publish_share(0.5, least_share=0.5)["published"]
    done = publish_share(0.4, least_share=0.5)
    assert (done["published"], done["earlier"]["accepted_share"]) == (False, 0.5)
    assert shares(tmp_path) == {"model.demur": 0.5}


def test_a_full_disk_leaves_the_model_and_its_certificate(publish_share, tmp_path, monkeypatch):
    def copy_until_full(source, destination, copy=shutil.copyfile):
        copy(source, destination)
        if source.name == "staged":
            raise OSError("No space left on device")

    publish_share(0.5)
    monkeypatch.setattr(shutil, "copyfile", copy_until_full)
    with pytest.raises(OSError, match="No space"):
        publish_share(0.6)
    assert shares(tmp_path)["model.demur"] == 0.5
    assert read_json(tmp_path / "study" / "certificate.json")["accepted_share"] == 0.5
