import json
import logging
import pickle
import shutil
import sys
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from tickets import VOCABULARY, tickets, write_encoder

import demur
from demur import CertifiedClassifier, InputError
from demur.certify import jobs
from demur.cli import main
from demur.methods.prepare import prepare
from demur.runner.preflight import with_files_found
from demur.settings.table import TableSettings
from demur.tables.encoding.text.network import OnnxModel
from demur.tables.encoding.text.sentences import SentenceEncoder
from demur.tables.preprocessor import Features

POOLING = "1_Pooling/config.json"
LENGTH = "sentence_bert_config.json"


@pytest.fixture(autouse=True)
def no_handler_outlives_a_command(monkeypatch):
    monkeypatch.setattr(logging.getLogger("demur"), "handlers", [])


@pytest.fixture
def folder(tmp_path):
    write_encoder(tmp_path / "encoder")
    return tmp_path / "encoder"


@pytest.fixture
def encodings(monkeypatch):
    counts = Counter()
    encode = OnnxModel.encode
    monkeypatch.setattr(OnnxModel, "encode", lambda s, t: counts.update([t]) or encode(s, t))
    return counts


@pytest.fixture
def offline(monkeypatch, tmp_path):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "cache"))


@pytest.mark.parametrize(
    ("settings", "pooled"),
    [
        ({}, lambda tokens: tokens.sum(axis=0)),
        (
            {POOLING: {"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}},
            lambda t: t[0],
        ),
        ({POOLING: {"pooling_mode_max_tokens": True}}, lambda tokens: tokens.max(axis=0)),
        ({POOLING: {"pooling_mode": "lasttoken"}}, lambda tokens: tokens[2]),
        ({LENGTH: {"max_seq_length": 2}}, lambda tokens: tokens[0] + tokens[1]),
        ({"tokenizer_config.json": {"model_max_length": 1}}, lambda tokens: tokens[0]),
        ({"tokenizer_config.json": {"model_max_length": 1e30}}, lambda t: t.sum(axis=0)),
    ],
)
def test_the_files_pooling_and_length_are_honoured(tmp_path, settings, pooled):
    table = write_encoder(tmp_path, settings=settings)
    words = ["my", "screen", "cracked"]
    expected = pooled(table[[VOCABULARY.index(word) for word in words]])
    vectors = SentenceEncoder.open(str(tmp_path)).encode(pd.Series([" ".join(words), None]), 16)
    assert vectors[0] == pytest.approx(expected / np.linalg.norm(expected), abs=1e-6)
    assert np.isnan(vectors[1]).all()


@pytest.mark.parametrize("evidence", ["holdout", "cross"])
def test_it_knows_new_words_and_encodes_each_text_once(folder, encodings, evidence):
    X, y = tickets()
    model = CertifiedClassifier("logistic", 0.9, evidence=evidence, encoder=folder).fit(X, y)
    assert {encodings[text] for text in X["note"]} == {1}
    assert model.predict(pd.DataFrame({"note": ["monitor", "accumulator"]})).tolist() == [0, 1]


@pytest.mark.parametrize("scheme", ["holdout", "cross"])
def test_the_workflows_jobs_encode_each_text_once(folder, encodings, monkeypatch, scheme):
    monkeypatch.chdir(folder.parent)
    X, y = tickets(900)
    X.assign(topic=y).to_csv("t.csv", index=False)
    names = "cases", "table", "survey", "race", "finalists", "plan", "model"
    files = {name: name for name in names} | {"cases": "cases.parquet"}
    prepare(TableSettings(data="t.csv", target="topic"), "cases.parquet", "table")
    settings = {"method": "logistic", "encoder": "encoder", "accuracy": 0.9, "evidence": scheme}
    request = jobs.read_request(files, settings, 0)
    jobs.run_divide(request, "survey", "situation.json")
    jobs.run_race(request, files, scheme, "race", "finalists")
    jobs.run_plan(request, files, "plan")
    jobs.run_test(request, files, "a/b", "a/menu", "model", "certificate.json")
    jobs.run_explain(request, files, "explanation.json", "validity.csv")
    assert {encodings[text] for text in X["note"]} == {1}


def test_a_model_finds_its_encoder_elsewhere_and_refuses_another(folder, monkeypatch, offline):
    X, y = tickets()
    model = CertifiedClassifier("nb", 0.9, encoder=folder).fit(X, y)
    path = folder.parent / "m"
    model.save(path)
    expected = model.decide(X)
    pickled = pickle.dumps(model)
    moved = shutil.move(folder, folder.with_name("moved"))
    assert demur.load(path).certificate_.encoder == model.certificate_.encoder
    with pytest.raises(InputError, match="Set DEMUR_ENCODER"):
        demur.load(path).decide(X)
    write_encoder(folder, seed=1)
    with pytest.raises(InputError, match="not the one that the model was fitted with"):
        demur.load(path).decide(X)
    monkeypatch.setenv("DEMUR_ENCODER", str(moved))
    for restored in (demur.load(path), pickle.loads(pickled)):
        pd.testing.assert_frame_equal(restored.decide(X), expected, check_exact=True)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("extra", r"pip install \"\.\[text\]\""),
        ("network", "cannot be fetched"),
        ("weights", "in ONNX format"),
        ("damage", "does not run"),
        ("quantised", "dynamically quantised"),
        ("text", "no column was taken for that"),
    ],
)
def test_one_message_comes_before_any_fitting(folder, monkeypatch, capsys, offline, fault, message):
    X, y = tickets()
    source = "someone/encoder" if fault == "network" else str(folder)
    graph = folder / "model.onnx"
    if fault == "extra":
        monkeypatch.setitem(sys.modules, "onnxruntime", None)
    elif fault == "weights":
        graph.unlink()
    elif fault in ("damage", "quantised"):
        graph.write_bytes(b"DynamicQuantizeLinear" if fault == "quantised" else b"cut short")
    elif fault == "text":
        X["note"] = X["note"].str[:2]
    monkeypatch.delattr(Features, "fit")
    with pytest.raises(InputError, match=message) as refusal:
        CertifiedClassifier(encoder=source).fit(X, y)
    monkeypatch.chdir(folder.parent)
    X.assign(topic=y).to_csv("t.csv", index=False)
    assert main(["run", "t.csv", "--target", "topic", "--encoder", source])
    assert str(refusal.value)[:30] in capsys.readouterr().err
    assert not (folder.parent / "results").exists()


def test_a_relative_folder_is_found_from_another_working_folder(folder, monkeypatch):
    monkeypatch.chdir(folder.parent)
    study = {"name": "t", "data": "t.csv", "target": "topic", "certify": {"encoder": "encoder"}}
    located = with_files_found({"studies": [study]}, folder.parent / "work", [folder.parent])
    assert located["studies"][0]["certify"]["encoder"] == str(folder)


@pytest.mark.hub
def test_a_real_encoder_from_the_hub_through_the_workflow(tmp_path):
    X, y = tickets()
    X.assign(topic=y).to_csv(tmp_path / "t.csv", index=False)
    flags = [
        "--target",
        "topic",
        "--method",
        "logistic",
        "--accuracy",
        "0.9",
        "--dir",
        str(tmp_path),
    ]
    assert (
        main(["run", str(tmp_path / "t.csv"), *flags, "--encoder", "Xenova/all-MiniLM-L6-v2"]) == 0
    )
    encoder = json.loads((tmp_path / "results/t/certificate.json").read_text())["encoder"]
    assert (len(encoder["revision"]), len(encoder["checksum"])) == (40, 64)
    model = demur.load(tmp_path / "results/t/model.demur")
    new = pd.DataFrame({"note": ["shattered monitor", "won't hold electricity", "word " * 900]})
    decided = model.decide(new)
    assert decided["prediction"][:2].tolist() == ["0", "1"]
    alone = pd.concat(model.decide(new[row : row + 1]) for row in range(3))
    pd.testing.assert_frame_equal(alone, decided, check_exact=True)
