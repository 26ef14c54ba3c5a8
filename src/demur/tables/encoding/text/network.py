"""ONNX Runtime runs a sentence encoder."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from demur._core.arrays import Floats
from demur._core.files import read_json
from demur.errors import InputError
from demur.tables.encoding.text.files import GRAPHS, TOKENIZER, graph_in
from demur.tables.encoding.text.usage import Usage

_POOLINGS: dict[str, Callable[[Floats], Floats]] = {
    "cls": lambda tokens: tokens[0],
    "max": lambda tokens: tokens.max(axis=0),
    "mean": lambda tokens: tokens.mean(axis=0),
    "mean_sqrt_len": lambda tokens: tokens.sum(axis=0) / np.sqrt(len(tokens)),
    "weightedmean": lambda tokens: np.average(tokens, 0, np.arange(len(tokens)) + 1),
    "lasttoken": lambda tokens: tokens[-1],
}


class OnnxModel:
    """This runs each text alone, on one thread, so that its vector depends on nothing else."""

    def __init__(self, folder: Path, usage: Usage) -> None:
        graph = graph_in(folder)
        if graph is None or not (folder / TOKENIZER).is_file():
            raise InputError(
                f"The encoder in {str(folder)!r} needs {TOKENIZER}, and its weights in ONNX "
                f"format as {' or '.join(GRAPHS)}."
            )
        if b"DynamicQuantize" in graph.read_bytes():
            raise InputError(
                f"{str(graph)!r} is dynamically quantised, which makes its vectors unstable. "
                "Use the weights in full precision."
            )
        self._usage = usage
        self._tokenizer = _tokenizer(folder / TOKENIZER, usage.most_tokens)
        self._poolings = [_POOLINGS[mode] for mode in usage.pooling]
        self._unpooled = 0 if usage.include_prompt or not usage.prompt else self._prompt_length()
        self._load(graph)
        self.encode("A trial.")

    def encode(self, text: str) -> Floats:
        ids = np.array([self._ids(self._usage.prompt + text) or [0]], np.int64)
        known = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
            "position_ids": np.arange(ids.size, dtype=np.int64)[None],
        }
        [[output]] = self._session.run([self._output], {name: known[name] for name in self._inputs})
        output = output.astype(np.float32)
        vector = output if output.ndim == 1 else self._pooled(output)
        return (vector / (np.sqrt(np.square(vector).sum()) or 1)).astype(np.float32)

    def _ids(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text.lower() if self._usage.lower_case else text).ids)

    def _prompt_length(self) -> int:
        """Count the prompt's tokens, without the one that closes every text."""
        ids = self._ids(self._usage.prompt)
        return len(ids) - (ids[-1:] == self._ids("")[-1:])

    def _pooled(self, tokens: Floats) -> Floats:
        kept = tokens[min(self._unpooled, len(tokens) - 1) :]
        return np.hstack([pool(kept) for pool in self._poolings])

    def _load(self, graph: Path) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        self._inputs = [each.name for each in self._session.get_inputs()]
        outputs = [each.name for each in self._session.get_outputs()]
        self._output = "sentence_embedding" if "sentence_embedding" in outputs else outputs[0]


@contextmanager
def blaming(folder: Path) -> Iterator[None]:
    """Any fault meanwhile is one of the encoder's files."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # ONNX Runtime's have no closer base class
        cause = " ".join(str(error).split())[:300]
        raise InputError(f"The encoder in {str(folder)!r} does not run: {cause}") from error


def _tokenizer(path: Path, most_tokens: int) -> Any:
    """Versions 0.23 and 1 of the library share the file's format, but not their methods."""
    from tokenizers import Tokenizer

    cut = {"max_length": most_tokens, "direction": "Right", "strategy": "LongestFirst", "stride": 0}
    described = read_json(path) | {"truncation": cut, "padding": None}
    tokenizer = Tokenizer.from_str(json.dumps(described))
    return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer
