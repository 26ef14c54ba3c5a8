"""Synthetic tickets, and a tiny sentence encoder."""

import json

import numpy as np
import pandas as pd

TOPICS = (["screen", "cracked", "glass", "display"], ["battery", "charging", "power", "drains"])
FILLERS = ["my", "the", "phone", "is", "again", "since", "today", "please", "help", "it"]
SYNONYMS = ["monitor", "accumulator"]
VOCABULARY = ["[UNK]", *TOPICS[0], *TOPICS[1], *FILLERS, *SYNONYMS]


def tickets(rows=300, seed=0, noise=0.0):
    random = np.random.default_rng(seed)
    y = np.arange(rows) % 2
    words = ([*random.choice(TOPICS[k], 2), *random.choice(FILLERS, 4)] for k in y)
    notes = [" ".join(random.permutation(note)) for note in words]
    return pd.DataFrame({"note": notes}), y ^ (random.random(rows) < noise)


def write_encoder(folder, seed=0, settings=None, graph_name="model.onnx", weights=None):
    """Each token's vector comes from a table, which is returned. A topic's words lie close.

    `weights` names a file beside the graph that is to hold the table.
    """
    from onnx import TensorProto, helper, numpy_helper, save

    table = np.random.default_rng(seed).normal(size=(len(VOCABULARY), 16)).astype(np.float32)
    for axis, words in enumerate(TOPICS):
        table[[VOCABULARY.index(word) for word in [*words, SYNONYMS[axis]]], axis] += 6
    graph = helper.make_graph(
        [helper.make_node("Gather", ["table", "input_ids"], ["last_hidden_state"])],
        "lookup",
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, ["b", "t"])],
        [helper.make_tensor_value_info("last_hidden_state", TensorProto.FLOAT, ["b", "t", 16])],
        [numpy_helper.from_array(table, "table")],
    )
    (folder / "1_Pooling").mkdir(parents=True)
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 14)])
    path = folder / graph_name
    deepest = path.parent / weights if weights else path
    deepest.parent.mkdir(parents=True, exist_ok=True)
    save(model, path, save_as_external_data=bool(weights), location=weights)
    ids = {word: n for n, word in enumerate(VOCABULARY)}
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "Whitespace"},
        "model": {"type": "WordLevel", "vocab": ids, "unk_token": "[UNK]"},
    }
    for name, content in {"tokenizer.json": tokenizer, **(settings or {})}.items():
        (folder / name).write_text(content if isinstance(content, str) else json.dumps(content))
    return table
