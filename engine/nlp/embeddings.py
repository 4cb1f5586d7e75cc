"""Vectors for words and sentences, from a small sentence-transformers encoder run in numpy.

They only ever propose rules. No result of a knowledge base depends on them.
"""

from __future__ import annotations

import json
import logging
import os
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from ...dsl.diagnostics import AspectryError

if TYPE_CHECKING:
    from tokenizers import CompiledTokenizer

Vectors = NDArray[np.float32]

ENCODERS = {
    "en": "sentence-transformers/all-MiniLM-L6-v2",
    "pt": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
}
VARIABLE = "ASPECTRY_ENCODER"  # names another BERT encoder on the hub, or a folder that holds one
FILES = ("config.json", "tokenizer.json", "model.safetensors")
MOST_PIECES = 64  # of a text; the rest is not read
BATCH_PIECES = 1024

log = logging.getLogger(__name__)


class EncoderUnavailable(AspectryError):
    """The encoder is not on this machine, and could not be fetched."""


def embed(texts: Sequence[str], language: str) -> Vectors:
    """A unit vector for each word, phrase or sentence. Their dot products are similarities."""
    return _load(os.environ.get(VARIABLE) or ENCODERS[language]).embed(texts)


def unit(vectors: NDArray[Any]) -> Vectors:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return (vectors / np.maximum(lengths, 1e-9)).astype(np.float32)


class Bert:
    """BERT's forward pass (Devlin et al., 2019)."""

    def __init__(
        self, weights: Mapping[str, Vectors], tokenizer: CompiledTokenizer, layers: int, heads: int
    ) -> None:
        self._weights = {name.removeprefix("bert."): value for name, value in weights.items()}
        self._tokenizer, self._layers, self._heads = tokenizer, layers, heads
        self._width = len(self._weights["embeddings.LayerNorm.bias"])
        self._known: dict[str, Vectors] = {}

    def embed(self, texts: Sequence[str]) -> Vectors:
        """The mean over each text's word pieces. A text is encoded only once."""
        new = sorted(set(texts) - self._known.keys())
        self._known.update(zip(new, unit(self.encode(new, partial(np.mean, axis=1))), strict=True))
        return np.array([self._known[text] for text in texts], np.float32).reshape(-1, self._width)

    @threadpool_limits.wrap(1)  # more threads cost more than they save on matrices so small
    def encode(self, texts: Sequence[str], pool: Callable[[Vectors], Vectors]) -> Vectors:
        """Texts of one length go through together, so that none needs padding."""
        pieces = [self._tokenizer.encode(text).ids for text in texts]
        lengths = np.array([len(each) for each in pieces])
        vectors = np.empty((len(texts), self._width), np.float32)
        for length in np.unique(lengths):
            rows, step = np.flatnonzero(lengths == length), BATCH_PIECES // length
            for batch in np.split(rows, range(step, len(rows), step)):
                vectors[batch] = pool(self._forward(np.array([pieces[row] for row in batch])))
        return vectors

    def _forward(self, pieces: NDArray[Any]) -> Vectors:
        texts, length = pieces.shape
        words, places, kinds = (
            self._weights[f"embeddings.{name}_embeddings.weight"]
            for name in ("word", "position", "token_type")
        )
        state = (words[pieces] + places[:length] + kinds[0]).reshape(-1, self._width)
        state = self._normalise(state, "embeddings")
        for layer in (f"encoder.layer.{number}" for number in range(self._layers)):
            query, key, value = (
                self._dense(state, f"{layer}.attention.self.{name}")
                .reshape(texts, length, self._heads, -1)
                .swapaxes(1, 2)
                for name in ("query", "key", "value")
            )
            scores = query @ key.swapaxes(2, 3) * query.shape[-1] ** -0.5
            attention = np.exp(scores - scores.max(axis=-1, keepdims=True))
            attention /= attention.sum(axis=-1, keepdims=True)
            mixed = (attention @ value).swapaxes(1, 2).reshape(state.shape)
            state = self._add(state, mixed, f"{layer}.attention.output")
            inner = _gelu(self._dense(state, f"{layer}.intermediate.dense"))
            state = self._add(state, inner, f"{layer}.output")
        return state.reshape(texts, length, -1)

    def _dense(self, inputs: Vectors, name: str) -> Vectors:
        outputs = inputs @ self._weights[f"{name}.weight"].T
        outputs += self._weights[f"{name}.bias"]
        return outputs

    def _add(self, state: Vectors, inputs: Vectors, name: str) -> Vectors:
        return self._normalise(state + self._dense(inputs, f"{name}.dense"), name)

    def _normalise(self, state: Vectors, name: str) -> Vectors:
        state = unit(state - state.mean(axis=1, keepdims=True)) * self._width**0.5
        scale, shift = (self._weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return state * scale + shift


def _gelu(values: Vectors) -> Vectors:
    """The tanh approximation, which numpy computes far faster than erf."""
    return 0.5 * values * (1 + np.tanh(values * (0.7978846 + 0.0356774 * values * values)))


def load_tokenizer(path: Path | str) -> CompiledTokenizer:
    from tokenizers import Tokenizer, Truncation

    tokenizer = Tokenizer.from_file(str(path))
    tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=MOST_PIECES)
    return tokenizer.compile()


@cache
def _load(name: str) -> Bert:
    from safetensors.numpy import load_file

    folder = Path(name).expanduser()
    paths = [folder / file for file in FILES] if folder.is_dir() else _fetch(name)
    if missing := [path.name for path in paths if not path.is_file()]:
        raise AspectryError(f"{folder} is not a whole encoder: it lacks {', '.join(missing)}.")
    config, tokenizer, weights = paths
    settings = json.loads(config.read_text("utf-8"))
    if settings.get("model_type") != "bert":
        raise AspectryError(f"{name} is not a BERT model. Name one in {VARIABLE}.")
    shape = settings["num_hidden_layers"], settings["num_attention_heads"]
    return Bert(load_file(weights), load_tokenizer(tokenizer), *shape)


def _fetch(name: str) -> list[Path]:
    """The files in Hugging Face's cache. The network is used only for those that are missing."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        found = [try_to_load_from_cache(name, file) for file in FILES]
        if not all(isinstance(path, str) for path in found):
            log.warning("Fetching the encoder %s, once, from the Hugging Face hub", name)
            found = [hf_hub_download(name, file) for file in FILES]
    except Exception as error:  # the hub's client raises its own, and its HTTP library's
        raise EncoderUnavailable(
            f"Could not fetch the encoder {name}.\nCheck your connection, or put its"
            f" {', '.join(FILES)} in a folder and name that in {VARIABLE}."
        ) from error
    return [Path(str(path)) for path in found]
