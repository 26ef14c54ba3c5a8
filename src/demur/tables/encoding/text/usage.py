"""An encoder's settings and model card tell how its authors mean it to be used.

Pooling is the graph's own `sentence_embedding`, else that of 1_Pooling/config.json, else the mean.
The limit on tokens is the first that sentence_bert_config.json, tokenizer_config.json or
tokenizer.json states, else 512, and never more than the positions in config.json.
"""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from demur._core.files import read_json
from demur._core.serialization import stored
from demur.errors import InputError
from demur.tables.encoding.text.files import (
    ARCHITECTURE,
    CARD,
    POOLING,
    PROMPTS,
    SENTENCE_SETTINGS,
    TOKENIZER,
    TOKENIZER_SETTINGS,
    EncoderNotFoundError,
    download,
)

_USUAL_TOKENS = 512
_UNLIMITED = 100_000  # Transformers writes a huge number where it knows no limit
_E5 = re.compile(r"\be5-(small|base|large)(?!.*instruct)[^/]*$", re.IGNORECASE)

Settings = dict[str, Any]


@stored("encoder-usage")
@dataclass(frozen=True)
class Usage:
    """This tells what is done to a text before the graph runs, and to its tokens' vectors
    afterwards.
    """

    prompt: str
    most_tokens: int
    lower_case: bool
    pooling: tuple[str, ...]
    include_prompt: bool
    """This tells whether the prompt's tokens are pooled too."""


def usage_of(folder: Path, original: Path, location: str) -> Usage:
    """Read the usage as Sentence Transformers does. `original` holds that library's files."""
    architecture = _settings(folder / ARCHITECTURE)
    stated = _settings(original / SENTENCE_SETTINGS).get("max_seq_length")
    # The limit in tokenizer.json is only whichever was last used before the file was saved.
    limit = _first_limit(stated, _tokenizers_limit(folder), _saved_limit(folder))
    positions = architecture.get("max_position_embeddings") or -1
    usage = _without_prompt(original, min(limit, positions) if positions > 0 else limit)
    names = [location.partition("@")[0], architecture.get("_name_or_path") or ""]
    prompt = _listed_prompt(_settings(original / PROMPTS))
    return replace(usage, prompt=_cards_prompt(original, names) if prompt is None else prompt)


def earlier_usage_of(folder: Path) -> Usage:
    """Give the usage of a model of version 0.2.0, whose file does not hold it."""
    stated = _settings(folder / SENTENCE_SETTINGS).get("max_seq_length")
    limit = _first_limit(stated, _saved_limit(folder), _tokenizers_limit(folder))
    return _without_prompt(folder, limit)


def original_of(folder: Path) -> Path:
    """A conversion to ONNX on the Hub often leaves its settings with its card's `base_model`."""
    from huggingface_hub import metadata_load
    from huggingface_hub.errors import RepositoryNotFoundError

    if (folder / POOLING).is_file() or not (folder / CARD).is_file():
        return folder
    match (metadata_load(folder / CARD) or {}).get("base_model"):
        case str(base) | [str(base)]:
            try:
                original = download(base, (SENTENCE_SETTINGS, POOLING, PROMPTS, CARD))
            except EncoderNotFoundError as error:
                if isinstance(error.__cause__, RepositoryNotFoundError):
                    return folder
                raise InputError(
                    f"The encoder's settings are those of its base model {base!r}, which cannot "
                    "be fetched from the Hugging Face Hub. Check the network."
                ) from error
            return original if (original / POOLING).is_file() else folder
    return folder


def _without_prompt(folder: Path, most_tokens: int) -> Usage:
    pooling = _settings(folder / POOLING)
    return Usage(
        prompt="",
        most_tokens=most_tokens,
        lower_case=bool(_settings(folder / SENTENCE_SETTINGS).get("do_lower_case")),
        pooling=_pooling_modes(pooling),
        include_prompt=bool(pooling.get("include_prompt", True)),
    )


def _listed_prompt(settings: Settings) -> str | None:
    """Give the default prompt, or that for classification, or a query's where documents have one
    too.
    """
    prompts = settings.get("prompts") or {}
    if default := settings.get("default_prompt_name"):
        return prompts[default]
    named = {name.lower(): prompt for name, prompt in prompts.items() if prompt}
    if "classification" in named:
        return named["classification"]
    return named.get("query") if named.keys() & {"document", "passage"} else None


def _cards_prompt(folder: Path, names: list[str]) -> str:
    """Give the prefix that the card's examples quote. An export of E5 has no card, only
    its name.
    """
    card = (folder / CARD).read_text("utf-8", "replace") if (folder / CARD).is_file() else ""
    for prefix in ("classification: ", "query: "):
        if re.search(f"[\"'`]{prefix}", card):
            return prefix
    return "query: " if any(map(_E5.search, names)) else ""


def _first_limit(*limits: float | None) -> int:
    return next((int(n) for n in limits if n and n < _UNLIMITED), _USUAL_TOKENS)


def _tokenizers_limit(folder: Path) -> float | None:
    return _settings(folder / TOKENIZER_SETTINGS).get("model_max_length")


def _saved_limit(folder: Path) -> int | None:
    return (_settings(folder / TOKENIZER).get("truncation") or {}).get("max_length")


def _settings(path: Path) -> Settings:
    return read_json(path) if path.is_file() else {}


def _pooling_modes(settings: Settings) -> tuple[str, ...]:
    """They are named under `pooling_mode`, or each has a flag such as `pooling_mode_cls_token`."""
    flags = [key for key, is_set in settings.items() if key.startswith("pooling_mode_") and is_set]
    named = settings.get("pooling_mode") or flags or "mean"
    return tuple(
        name.removeprefix("pooling_mode_").removesuffix("_tokens").removesuffix("_token")
        for name in ([named] if isinstance(named, str) else named)
    )
