"""Running a sentence encoder with ONNX Runtime."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from demur._core.arrays import Floats
from demur._core.files import read_json
from demur.errors import InputError
from demur.tables.encoding.text.files import GRAPHS, SETTINGS, TOKENIZER

_USUAL_TOKENS = 512
_UNLIMITED = 100_000  # Transformers writes a huge number where it knows no limit
_POOLINGS: dict[str, Callable[[Floats], Floats]] = {
    "cls": lambda tokens: tokens[0],
    "max": lambda tokens: tokens.max(axis=0),
    "mean": lambda tokens: tokens.mean(axis=0),
    "mean_sqrt_len": lambda tokens: tokens.sum(axis=0) / np.sqrt(len(tokens)),
    "weightedmean": lambda tokens: np.average(tokens, 0, np.arange(len(tokens)) + 1),
    "lasttoken": lambda tokens: tokens[-1],
}


class OnnxModel:
    """Runs each text alone, on one thread, so that its vector depends on nothing else."""

    def __init__(self, folder: Path) -> None:
        graph = next(filter(Path.is_file, map(folder.joinpath, GRAPHS)), None)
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
        try:
            self._load(folder, graph)
            self.encode("A trial.")
        except Exception as error:  # ONNX Runtime's have no closer base class
            cause = " ".join(str(error).split())[:300]
            raise InputError(f"The encoder in {str(folder)!r} does not run: {cause}") from error

    def encode(self, text: str) -> Floats:
        tokens = self._tokenizer.encode(text.lower() if self._lowers else text)
        ids = np.array([tokens.ids or [0]], np.int64)
        known = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
            "position_ids": np.arange(ids.size, dtype=np.int64)[None],
        }
        [[output]] = self._session.run([self._output], {name: known[name] for name in self._inputs})
        output = output.astype(np.float32)
        vector = output if output.ndim == 1 else np.hstack([p(output) for p in self._poolings])
        return (vector / (np.sqrt(np.square(vector).sum()) or 1)).astype(np.float32)

    def _load(self, folder: Path, graph: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        sentences, tokens, pooling = (_settings(folder / name) for name in SETTINGS)
        tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        limits = (
            sentences.get("max_seq_length"),
            tokenizer.truncation and tokenizer.truncation.max_length,
            tokens.get("model_max_length"),
        )
        limit = next((int(n) for n in limits if n and n < _UNLIMITED), _USUAL_TOKENS)
        tokenizer.truncation, tokenizer.padding = Truncation(max_length=limit), None
        self._tokenizer, self._lowers = tokenizer.compile(), sentences.get("do_lower_case")
        self._poolings = [_POOLINGS[mode] for mode in _pooling_modes(pooling)]
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 4
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        self._inputs = [each.name for each in self._session.get_inputs()]
        outputs = [each.name for each in self._session.get_outputs()]
        self._output = "sentence_embedding" if "sentence_embedding" in outputs else outputs[0]


def _settings(path: Path) -> dict[str, Any]:
    return read_json(path) if path.is_file() else {}


def _pooling_modes(settings: dict[str, Any]) -> list[str]:
    """They are named under `pooling_mode`, or each has a flag such as `pooling_mode_cls_token`."""
    flags = [key for key, is_set in settings.items() if key.startswith("pooling_mode_") and is_set]
    named = settings.get("pooling_mode") or flags or "mean"
    return [
        name.removeprefix("pooling_mode_").removesuffix("_tokens").removesuffix("_token")
        for name in ([named] if isinstance(named, str) else named)
    ]
