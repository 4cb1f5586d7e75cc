"""spaCy's encoder and parser networks, for inference only: the same sums with less copying."""

from collections.abc import Sequence
from functools import reduce
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.ml.parser_model import ParserStepModel  # pyright: ignore[reportMissingImports]
from spacy.tokens import Doc

from .tokens import Ints, group_rows

Floats32 = NDArray[np.float32]

BLOCK = 504  # rows whose products stay in the cache; at a power of two they evict each other
FEWEST_PARALLEL = 8  # documents parsed side by side; with fewer, spaCy's own loop is quicker


class Encoder:
    """MaxoutWindowEncoder.v2 with a window of one: x += LayerNorm(Maxout([left, x, right]))."""

    def __init__(self, model: Any) -> None:
        nodes = list(model.walk(order="dfs_pre"))
        maxouts = [node for node in nodes if node.name == "maxout"]
        norms = [node for node in nodes if node.name == "layernorm"]
        self.pad = model.attrs["pad"]
        self.layers = [_Layer(*pair) for pair in zip(maxouts, norms, strict=True)]

    def __call__(self, embedded: Floats32, words: Ints, lengths: Ints) -> Floats32:
        """Encodes documents that lie end to end, given for each token its row of `embedded`.

        Blank rows part them, as in spaCy. A layer works out each distinct window once, and only
        where the layers still to come can carry it to a token.
        """
        places = np.arange(len(words)) + self.pad * np.repeat(np.cumsum(lengths > 0), lengths)
        rows = np.pad(embedded, ((1, 0), (0, 0)))
        row_at = np.zeros(places[-1] + self.pad + 1, np.intp)
        row_at[places] = words + 1
        for layer, reach in zip(self.layers, reversed(range(len(self.layers))), strict=True):
            near = np.zeros(len(row_at), np.bool_)
            near[places + np.arange(-reach, reach + 1)[:, None]] = True
            windows = row_at[np.flatnonzero(near)[:, None] + (-1, 0, 1)]
            first, row_at[near] = group_rows(*windows.T)
            rows = layer.apply(rows, windows[first])
        return rows[row_at[places]]


class _Layer:
    def __init__(self, maxout: Any, norm: Any) -> None:
        weights = maxout.get_param("W")
        self.width, self.pieces, inputs = weights.shape
        self.weights = np.ascontiguousarray(weights.transpose(1, 0, 2).reshape(-1, inputs))
        self.bias = np.ascontiguousarray(maxout.get_param("b").T).reshape(-1, 1)
        self.gain, self.shift = norm.get_param("G")[:, None], norm.get_param("b")[:, None]

    def apply(self, rows: Floats32, windows: Ints) -> Floats32:
        """Works on transposed blocks, in which each step runs along contiguous memory."""
        out = np.empty((len(windows), self.width), np.float32)
        for start in range(0, len(windows), BLOCK):
            block = rows.take(windows[start : start + BLOCK], axis=0)
            products = self.weights @ block.reshape(len(block), -1).T
            products += self.bias
            best = products.reshape(self.pieces, self.width, -1).max(axis=0)
            best -= best.mean(axis=0)
            best *= (np.einsum("ij,ij->j", best, best) / self.width + 1e-8) ** -0.5
            best *= self.gain
            best += self.shift
            np.add(block[:, 1], best.T, out=out[start : start + BLOCK])
        return out


def classify(output: Any, tensor: Floats32) -> Ints:
    """Each row's best class by a Softmax layer."""
    weights, bias, classes = output.get_param("W").T, output.get_param("b"), []
    for start in range(0, len(tensor), BLOCK):
        scores = tensor[start : start + BLOCK] @ weights
        scores += bias
        classes.append(scores.argmax(axis=1))
    return np.concatenate(classes)


class Parser:
    """TransitionBasedParser.v2. spaCy makes the moves, scored here for many texts at once."""

    def __init__(self, pipe: Any) -> None:
        self.pipe = pipe
        self.project, lower, upper = pipe.model.layers
        weights = lower.get_param("W")
        features, self.width, self.pieces, inputs = weights.shape
        self.weights = weights.transpose(0, 3, 2, 1).reshape(features * inputs, -1)
        self.absent = lower.get_param("pad")[0].transpose(0, 2, 1).reshape(features, -1)
        self.bias = lower.get_param("b").T.ravel()
        self.move_weights = np.ascontiguousarray(upper.get_param("W").T)
        self.move_bias = upper.get_param("b")
        self.step = SimpleNamespace(state2vec=SimpleNamespace(nF=features))  # for get_token_ids

    def __call__(self, docs: Sequence[Doc]) -> None:
        """Sets the heads and labels of documents that have tokens and a tensor."""
        if sum(map(len, docs)) < FEWEST_PARALLEL * max(map(len, docs)):
            self.pipe.set_annotations(docs, self.pipe.predict(docs))
            return
        vectors = np.pad(self.project.predict(docs), ((0, 1), (0, 0)))  # token -1 is no token
        states = unfinished = self.pipe.moves.init_batch(docs)
        while unfinished:
            tokens = ParserStepModel.get_token_ids(self.step, unfinished)
            hidden = vectors.take(tokens, axis=0).reshape(len(tokens), -1) @ self.weights
            hidden += (tokens < 0).astype(np.float32) @ self.absent
            hidden += self.bias
            best = reduce(np.maximum, hidden.reshape(-1, self.pieces, self.width).swapaxes(0, 1))
            scores = best @ self.move_weights
            scores += self.move_bias
            unfinished = self.pipe.transition_states(unfinished, scores)
        self.pipe.set_annotations(docs, states)
