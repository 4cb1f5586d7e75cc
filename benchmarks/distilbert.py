"""The peer for polarity: DistilBERT fine-tuned on SST-2, run by the product's own forward pass."""

import json
import re
from collections.abc import Sequence
from functools import cache
from hashlib import sha256

import numpy as np
from huggingface_hub import hf_hub_download
from platformdirs import user_cache_path
from safetensors.numpy import load_file

from aspectry.engine.nlp.embeddings import ENCODERS, Bert, load_tokenizer

MODEL = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
MARGIN = 3  # by which the negative logit must exceed the positive in a complaint
BERT_NAMES = {
    r"^distilbert\.": "",
    r"^transformer": "encoder",
    r"attention\.q_lin": "attention.self.query",
    r"attention\.k_lin": "attention.self.key",
    r"attention\.v_lin": "attention.self.value",
    r"attention\.out_lin": "attention.output.dense",
    r"sa_layer_norm": "attention.output.LayerNorm",
    r"ffn\.lin1": "intermediate.dense",
    r"ffn\.lin2": "output.dense",
    r"output_layer_norm": "output.LayerNorm",
}


def find_complaints(sentences: Sequence[str]) -> np.ndarray:
    model, weights = _load()
    first = model.encode(sentences, lambda states: states[:, 0])
    hidden = np.maximum(
        first @ weights["pre_classifier.weight"].T + weights["pre_classifier.bias"], 0
    )
    negative, positive = (hidden @ weights["classifier.weight"].T + weights["classifier.bias"]).T
    return negative - positive > MARGIN


def recall_complaints(sentences: Sequence[str]) -> np.ndarray:
    """The same, but a verdict is kept in the user's cache folder, as the model is slow."""
    path = user_cache_path("aspectry", ensure_exists=True) / f"distilbert-{MARGIN}.json"
    known = json.loads(path.read_text()) if path.exists() else {}
    keys = [sha256(sentence.encode()).hexdigest()[:16] for sentence in sentences]
    if new := {key: text for key, text in zip(keys, sentences, strict=True) if key not in known}:
        known.update(zip(new, find_complaints(list(new.values())).tolist(), strict=True))
        path.write_text(json.dumps(known))
    return np.array([known[key] for key in keys])


@cache
def _load() -> tuple[Bert, dict[str, np.ndarray]]:
    weights = load_file(hf_hub_download(MODEL, "model.safetensors"))
    for pattern, name in BERT_NAMES.items():
        weights = {re.sub(pattern, name, key): value for key, value in weights.items()}
    weights["embeddings.token_type_embeddings.weight"] = np.zeros((1, 768), np.float32)
    # MiniLM has the same vocabulary, and comes with a tokenizer file.
    tokenizer = load_tokenizer(hf_hub_download(ENCODERS["en"], "tokenizer.json"))
    return Bert(weights, tokenizer, layers=6, heads=12), weights
