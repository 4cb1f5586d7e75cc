"""Runs a spaCy pipeline over many texts without repeating itself.

Only the encoder and the parser need to see every token. A word's embedding depends on the word
alone. Its tag, morphology and lemma depend on the word, its dependency label and the classes that
the network picks for it, so spaCy's own components run once on each new combination of those.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import DEP, HEAD, IDX, LOWER, NORM, ORTH, SPACY  # pyright: ignore
from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc

from .attribute_rules import AttributeRules, Hashes, list_patterns, number_phrase_tokens
from .layers import Encoder, Floats32, Parser, classify
from .splicing import canonicalize
from .tokens import ATTRIBUTES, Ints, Mask, Tokens, decode_forms, group_rows

CLASSIFIERS = {"tagger", "morphologizer", "trainable_lemmatizer"}
RULER = "attribute_ruler"
LEXICAL = {"ORTH", "LOWER", "NORM", "PREFIX", "SUFFIX", "SHAPE", "IS_SPACE"}
CACHE_SIZE = 100_000  # words, or combinations; then they are forgotten, to keep memory flat


def is_supported(nlp: Language) -> bool:
    """Whether the pipeline is built like spaCy's own small, medium and large ones."""
    configs = [nlp.get_pipe_config(name) for name in nlp.pipe_names]
    factories = [config["factory"] for config in configs]
    if nlp.pipe_names[:1] != ["tok2vec"] or factories[0] != "tok2vec" or "parser" not in factories:
        return False
    embed, encode = (configs[0]["model"].get(part, {}) for part in ("embed", "encode"))
    checks = [
        type(nlp.tokenizer) is Tokenizer,  # others may set tags and lemmas
        len(set(factories)) == len(factories),
        embed.get("@architectures") == "spacy.MultiHashEmbed.v2",
        set(embed.get("attrs", ())) <= LEXICAL | {"SPACY"},
        encode.get("@architectures") == "spacy.MaxoutWindowEncoder.v2",
        encode.get("window_size") == 1,
    ]
    pipeline: list[tuple[str, Any]] = nlp.pipeline
    for place, (config, (_, pipe)) in enumerate(zip(configs, pipeline, strict=True)):
        model = config.get("model") or {}
        listens = model.get("tok2vec", {}).get("@architectures") == "spacy.Tok2VecListener.v1"
        match config["factory"]:
            case "tok2vec":
                pass
            case "parser":
                checks += [listens, not config["learn_tokens"], model.get("use_upper")]
                checks.append(model.get("@architectures") == "spacy.TransitionBasedParser.v2")
                checks.append(model.get("maxout_pieces", 0) > 1)
                checks.append(not pipe.model.attrs.get("unseen_classes"))
            case "lemmatizer":  # other languages' lemmatizers may look at neighbours
                checks.append(nlp.lang == "en")
            case "attribute_ruler":
                keys = {key for each in list_patterns(pipe) for token in each for key in token}
                checks.append(keys <= LEXICAL | set(ATTRIBUTES))
                checks.append(place > factories.index("parser"))
            case factory:
                checks += [factory in CLASSIFIERS, listens, config.get("top_k", 1) == 1]
                checks.append(model.get("@architectures") == "spacy.Tagger.v2")
    return all(checks)


class FastPipeline:
    """Gives the annotations of `nlp.pipe` for a pipeline that `is_supported`."""

    def __init__(self, nlp: Language) -> None:
        pipes: dict[str, Any] = {nlp.get_pipe_meta(name).factory: p for name, p in nlp.pipeline}
        tok2vec, self.parser = pipes.pop("tok2vec").model, Parser(pipes.pop("parser"))
        self.nlp, self.pipes = nlp, pipes
        self.embed, self.encoder = tok2vec.get_ref("embed"), Encoder(tok2vec.get_ref("encode"))
        self.outputs = [pipes[n].model.get_ref("softmax") for n in pipes if n in CLASSIFIERS]
        self.rules = AttributeRules(pipes[RULER]) if RULER in pipes else None
        self.embeddings, self.forms = _Memo(np.float32), _Memo(np.uint64)

    def __call__(self, texts: Sequence[str]) -> Tokens:
        docs: list[Any] = [self.nlp.make_doc(text) for text in texts]
        lengths = np.array([len(doc) for doc in docs], np.int64)
        bounds = np.concatenate([[0], np.cumsum(lengths)])
        if not bounds[-1]:
            return Tokens.from_docs(docs)
        words = _table(docs, [ORTH, NORM, SPACY])
        first, word = group_rows(*words.T)
        embedded = self.embeddings.recall(words[first], lambda new: self._embed(words[first[new]]))
        tensor = self.encoder(embedded, word, lengths)

        for doc, (start, end) in zip(docs, pairwise(bounds.tolist()), strict=True):
            doc.tensor = tensor[start:end]
        docs = [doc for doc in docs if len(doc)]
        self.parser(docs)
        lower, dep, head, offset = _table(docs, [LOWER, DEP, HEAD, IDX]).T

        follows = np.zeros(len(dep) + 1, np.bool_)
        if self.rules:
            follows = self.rules.mark_phrases({"LOWER": lower, "DEP": dep})
            follows[bounds] = False
        forms, form = self._forms(np.column_stack([words[:, :2], dep]), tensor, follows)
        values, codes = decode_forms(forms, self.nlp.vocab.strings.__getitem__)
        heads = (head.astype(np.int64) + np.arange(len(head))).astype(np.int32)
        return canonicalize(values, codes, form, heads, offset.astype(np.int32), bounds)

    def _embed(self, words: Hashes) -> Floats32:
        doc: Any = Doc(self.nlp.vocab, self._strings(words[:, 0]), (words[:, 2] > 0).tolist())
        return self.embed.predict([doc.from_array([NORM], words[:, [1]])])[0]

    def _forms(self, given: Hashes, tensor: Floats32, follows: Mask) -> tuple[Hashes, Ints]:
        """Rows of ATTRIBUTES, and for each token its row. ORTH, NORM and DEP are `given`."""
        classes = (classify(output, tensor).astype(np.uint64) for output in self.outputs)
        phrase = number_phrase_tokens(follows)  # such a token is annotated where it stands
        combinations = np.column_stack([phrase, given, *classes])
        first, form = group_rows(*combinations.T)
        alone, joined = np.split(first, [np.count_nonzero(phrase[first] == 0)])

        def annotate(tokens: Ints) -> Hashes:
            return self._annotate(given[tokens], tensor[tokens], follows[tokens])

        known = self.forms.recall(combinations[alone], lambda new: annotate(alone[new]))
        return np.concatenate([known.reshape(-1, len(ATTRIBUTES)), annotate(joined)]), form

    def _annotate(self, given: Hashes, tensor: Floats32, follows: Mask) -> Hashes:
        """Runs the rest of the pipeline on tokens that are neighbours only where one `follows`."""
        if not len(given):
            return np.empty((0, len(ATTRIBUTES)), np.uint64)
        doc: Any = Doc(self.nlp.vocab, self._strings(given[:, 0]))
        doc.from_array([NORM, DEP], given[:, 1:].copy())
        doc.tensor = tensor
        for factory, pipe in self.pipes.items():
            if self.rules and factory == RULER:
                self.rules.apply(doc, follows)
            else:
                pipe(doc)
        return doc.to_array(list(ATTRIBUTES))

    def _strings(self, hashes: Hashes) -> list[str]:
        return list(map(self.nlp.vocab.strings.__getitem__, hashes.tolist()))


class _Memo:
    """Remembers a row of results for each row of hashes."""

    def __init__(self, dtype: type) -> None:
        self._dtype, self._known = dtype, dict[bytes, bytes]()

    def recall(self, table: Hashes, compute: Callable[[list[int]], NDArray[Any]]) -> NDArray[Any]:
        """`compute` is given the numbers of the rows that are new."""
        if len(self._known) > CACHE_SIZE:
            self._known.clear()
        keys = _as_bytes(table)
        if new := [row for row, key in enumerate(keys) if key not in self._known]:
            self._known.update(
                zip((keys[row] for row in new), _as_bytes(compute(new)), strict=True)
            )
        found = np.frombuffer(b"".join(map(self._known.__getitem__, keys)), self._dtype)
        return found.reshape(len(keys), -1 if keys else 0)


def _table(docs: Sequence[Any], attributes: list[int]) -> Hashes:
    return np.concatenate([doc.to_array(attributes) for doc in docs if len(doc)])


def _as_bytes(table: NDArray[Any]) -> list[bytes]:
    return np.ascontiguousarray(table).view(f"V{table.itemsize * table.shape[1]}").ravel().tolist()
