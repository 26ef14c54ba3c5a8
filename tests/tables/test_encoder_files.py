"""What a sentence encoder takes from its files and its card, and what its checksum covers."""

import hashlib
import json
import pickle

import numpy as np
import pandas as pd
import pytest
from tickets import VOCABULARY, write_encoder

from demur import InputError
from demur._core.serialization import deserialize, serialize
from demur.tables.encoding.text.files import folder_checksum
from demur.tables.encoding.text.sentences import SentenceEncoder

POOLING = "1_Pooling/config.json"
LENGTH = "sentence_bert_config.json"
PROMPTS = "config_sentence_transformers.json"
TOKENS = "tokenizer_config.json"
HELP = {"prompts": {"a": "please ", "b": "help "}, "default_prompt_name": "b"}
TEXT = "my screen cracked"


def vector(encoder, text=TEXT):
    return encoder.encode(pd.Series([text]), 16)[0]


def mean_of(table, words):
    total = table[[VOCABULARY.index(word) for word in words.split()]].sum(axis=0)
    return pytest.approx(total / np.linalg.norm(total), abs=1e-6)


def reloaded(encoder):
    return deserialize(serialize(encoder, None), None)


def save_limit(folder, limit):
    cut = {"max_length": limit, "direction": "Right", "strategy": "LongestFirst", "stride": 0}
    tokenizer = json.loads((folder / "tokenizer.json").read_text())
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer | {"truncation": cut}))


@pytest.mark.parametrize(
    ("settings", "read"),
    [
        ({PROMPTS: HELP}, f"help {TEXT}"),
        ({PROMPTS: HELP, LENGTH: {"max_seq_length": 2}}, "help my"),
        ({PROMPTS: HELP, POOLING: {"include_prompt": False}}, TEXT),
        ({PROMPTS: {"prompts": {"query": "help ", "Classification": "it "}}}, f"it {TEXT}"),
        ({PROMPTS: {"prompts": {"query": "help ", "passage": "it "}}}, f"help {TEXT}"),
        ({PROMPTS: {"prompts": {"query": "help ", "document": ""}}}, TEXT),
        ({PROMPTS: {"prompts": {}, "default_prompt_name": None}}, TEXT),
        (
            {PROMPTS: HELP | {"prompts": {"b": "HELP "}}, LENGTH: {"do_lower_case": True}},
            f"help {TEXT}",
        ),
        ({TOKENS: {"model_max_length": 9}, "config.json": {"max_position_embeddings": 1}}, "my"),
        ({"config.json": {"max_position_embeddings": -1}}, TEXT),
    ],
)
def test_the_settings_say_which_words_are_pooled(tmp_path, settings, read):
    table = write_encoder(tmp_path, settings=settings)
    encoder = SentenceEncoder.open(str(tmp_path))
    for each in (encoder, reloaded(encoder), pickle.loads(pickle.dumps(encoder))):
        assert vector(each) == mean_of(table, read)


@pytest.mark.parametrize(
    ("name", "settings", "prompt"),
    [
        ("own", {"README.md": 'Each text should start with "query: ".'}, "query: "),
        ("own", {"README.md": "`query: a` or ['classification: b']"}, "classification: "),
        ("own", {"README.md": "It encodes a query: a short text."}, ""),
        ("own", {"config.json": {"_name_or_path": "intfloat/e5-base-v2"}}, "query: "),
        ("multilingual-e5-small-onnx", {}, "query: "),
        ("multilingual-e5-large-instruct", {}, ""),
        ("e5-small/another", {}, ""),
    ],
)
def test_a_prefix_that_only_the_card_states_is_used(tmp_path, name, settings, prompt):
    write_encoder(tmp_path / name, settings=settings)
    assert SentenceEncoder.open(str(tmp_path / name)).usage.prompt == prompt


@pytest.mark.parametrize(
    ("settings", "read"), [({TOKENS: {"model_max_length": 3}}, TEXT), ({}, "my")]
)
def test_the_limit_left_in_the_tokenizers_file_counts_last(tmp_path, settings, read):
    table = write_encoder(tmp_path, settings=settings)
    save_limit(tmp_path, 1)
    assert vector(SentenceEncoder.open(str(tmp_path))) == mean_of(table, read)


@pytest.mark.parametrize("settings", [{PROMPTS: "{"}, {PROMPTS: {"default_prompt_name": "lost"}}])
def test_faulty_settings_give_one_message(tmp_path, settings):
    write_encoder(tmp_path, settings=settings)
    with pytest.raises(InputError, match="does not run"):
        SentenceEncoder.open(str(tmp_path))


@pytest.mark.parametrize(
    ("graph", "weights", "changed"),
    [
        ("model.onnx", "model.onnx.data", "model.onnx.data"),
        ("model.onnx", "model.onnx_data", "model.onnx_data"),
        ("onnx/model.onnx", "parts/é [1]", "onnx/parts/é [1]"),
        ("model.onnx", "w" * 200, "w" * 200),
        *[("model.onnx", None, name) for name in (PROMPTS, LENGTH, POOLING, TOKENS, "config.json")],
    ],
    ids=lambda name: str(name)[:20],
)
def test_a_change_in_any_file_behind_the_vectors_is_noticed(tmp_path, graph, weights, changed):
    table = write_encoder(tmp_path, graph_name=graph, weights=weights)
    encoder = SentenceEncoder.open(str(tmp_path))
    before = folder_checksum(str(tmp_path))
    (tmp_path / "notes.txt").write_text("of no concern")
    assert vector(reloaded(encoder)) == mean_of(table, TEXT)
    assert folder_checksum(str(tmp_path)) == before
    (tmp_path / changed).write_bytes(table[::-1].tobytes() if weights else b"{}")
    assert folder_checksum(str(tmp_path)) != before
    with pytest.raises(InputError, match="not the one"):
        vector(reloaded(encoder))


def test_a_model_keeps_its_prompt_when_the_card_is_lost(tmp_path):
    write_encoder(tmp_path, settings={"README.md": 'Begin with "query: ".'})
    encoder = SentenceEncoder.open(str(tmp_path))
    (tmp_path / "README.md").unlink()
    assert vector(reloaded(encoder)).tolist() == vector(encoder).tolist()


def test_an_encoder_stored_by_version_0_2_reads_as_it_did(tmp_path):
    settings = {PROMPTS: HELP, TOKENS: {"model_max_length": 9}, "config.json": {}}
    table = write_encoder(tmp_path, settings=settings, weights="model.onnx.data")
    save_limit(tmp_path, 2)
    contents = ((tmp_path / name).read_bytes() for name in ("model.onnx", "tokenizer.json", TOKENS))
    checksum = hashlib.sha256(b"".join(hashlib.sha256(each).digest() for each in contents))
    fields = {"source": str(tmp_path), "revision": None, "checksum": checksum.hexdigest()}
    encoder = deserialize({"kind": "sentence-encoder", "fields": fields}, None)
    assert vector(encoder) == mean_of(table, "my screen")


@pytest.mark.hub
def test_a_conversion_has_the_length_that_its_originals_card_states():
    """The card of all-MiniLM-L6-v2 says 256 word pieces, two of which open and close a text."""
    encoder = SentenceEncoder.open("Xenova/all-MiniLM-L6-v2")

    def is_read(place):
        cat, car = (vector(encoder, "word " * (place - 1) + last) for last in ("cat", "car"))
        return not np.array_equal(cat, car)

    assert is_read(254)
    assert not is_read(255)
