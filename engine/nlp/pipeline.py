"""Runs a spaCy pipeline over many texts without repeating itself.

Only the encoder and the parser need to see every token. A word's embedding depends on the word
alone. Its tag, morphology and lemma depend on the word, its dependency label and the classes that
the network picks for it, so spaCy's own components run once on each new combination of those.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.language import Language
from spacy.strings import get_string_id  # pyright: ignore[reportAttributeAccessIssue]
from spacy.tokens import Doc

from .layers import Encoder, Floats32, Parser
from .splicing import canonicalize
from .tokens import ATTRIBUTES, Ints, Mask, Tokens

Hashes = NDArray[np.uint64]

CLASSIFIERS = {"tagger", "morphologizer", "trainable_lemmatizer"}
GIVEN = ["ORTH", "NORM", "SPACY", "DEP"]  # what is known of a token once it is parsed
LEXICAL = {"ORTH", "LOWER", "NORM", "PREFIX", "SUFFIX", "SHAPE", "IS_SPACE"}
CACHE_SIZE = 200_000  # combinations; then they are forgotten, to keep memory flat


def is_supported(nlp: Language) -> bool:
    """Whether the pipeline is built like spaCy's own small, medium and large ones."""
    configs = [nlp.get_pipe_config(name) for name in nlp.pipe_names]
    factories = [config["factory"] for config in configs]
    if nlp.pipe_names[:1] != ["tok2vec"] or factories[0] != "tok2vec" or "parser" not in factories:
        return False
    embed, encode = (configs[0]["model"].get(part, {}) for part in ("embed", "encode"))
    checks = [
        nlp.config["nlp"]["tokenizer"]["@tokenizers"] == "spacy.Tokenizer.v1",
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
                keys = {key for pattern in _patterns(pipe) for token in pattern for key in token}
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
        self.known: dict[bytes, bytes] = {}  # a combination -> the hashes of its ATTRIBUTES
        patterns = _patterns(pipes["attribute_ruler"]) if "attribute_ruler" in pipes else []
        self.phrases = [pattern for pattern in patterns if len(pattern) > 1]

    def __call__(self, texts: Sequence[str]) -> Tokens:
        docs: list[Any] = [self.nlp.make_doc(text) for text in texts]
        lengths = np.array([len(doc) for doc in docs], np.int64)
        bounds = np.concatenate([[0], np.cumsum(lengths)])
        if not bounds[-1]:
            return Tokens.from_docs(docs)
        words = _table(docs, GIVEN[:3])
        first, word = _find_distinct(words)
        embedded = self.embed.predict([self._doc(words[first])])[0]
        tensor = self.encoder(embedded[word], lengths)

        for doc, start, end in zip(docs, bounds, bounds[1:], strict=False):
            doc.tensor = tensor[start:end]
        docs = [doc for doc in docs if len(doc)]
        self.parser(docs)
        lower, dep, head, offset = _table(docs, ["LOWER", "DEP", "HEAD", "IDX"]).T

        follows = self._mark_phrases({"LOWER": lower, "DEP": dep})
        follows[bounds] = False
        forms, form = self._forms(np.column_stack([words, dep]), tensor, follows)
        values, codes = {}, {}
        for name, column in zip(ATTRIBUTES, forms.T, strict=True):
            hashes, codes[name] = np.unique(column, return_inverse=True)
            values[name] = [self.nlp.vocab.strings[key] for key in hashes.tolist()]
        heads = (head.astype(np.int64) + np.arange(len(head))).astype(np.int32)
        return canonicalize(values, codes, form, heads, offset.astype(np.int32), bounds)

    def _mark_phrases(self, columns: dict[str, Hashes]) -> Mask:
        """The tokens that an attribute rule may match together with the token before them."""
        size = len(columns["DEP"])
        follows = np.zeros(size + 1, np.bool_)
        for pattern in self.phrases:
            starts = np.arange(size - len(pattern) + 1)
            for place, token in enumerate(pattern):
                for name in columns.keys() & token.keys():
                    value = token[name]
                    if wanted := value.get("IN") if isinstance(value, dict) else [value]:
                        hashes = np.array(list(map(get_string_id, wanted)), np.uint64)
                        starts = starts[np.isin(columns[name][starts + place], hashes)]
            follows[starts[:, None] + np.arange(1, len(pattern))] = True
        return follows

    def _forms(self, given: Hashes, tensor: Floats32, follows: Mask) -> tuple[Hashes, Ints]:
        """Rows of ATTRIBUTES, and for each token its row."""
        if len(self.known) > CACHE_SIZE:
            self.known.clear()
        in_phrase = follows[:-1] | follows[1:]  # such a token is a combination of its own
        classes = [
            (tensor @ output.get_param("W").T + output.get_param("b")).argmax(axis=1)
            for output in self.outputs
        ]
        extra = np.column_stack([*classes, in_phrase * np.arange(1, len(given) + 1)])
        combinations = np.column_stack([given, extra.astype(np.uint64)])
        first, form = _find_distinct(combinations)
        keys = _as_bytes(combinations[first])
        rows = list(map(self.known.get, keys))
        new = np.sort(first[[row is None for row in rows]])
        annotated = _as_bytes(self._annotate(given[new], tensor[new], follows[new]))
        for token, row in zip(new.tolist(), annotated, strict=True):
            rows[form[token]] = row
            if not in_phrase[token]:
                self.known[keys[form[token]]] = row
        table = np.frombuffer(b"".join(filter(None, rows)), np.uint64)
        return table.reshape(-1, len(ATTRIBUTES)), form

    def _annotate(self, given: Hashes, tensor: Floats32, follows: Mask) -> Hashes:
        """Runs the rest of the pipeline on tokens that are neighbours only where one `follows`."""
        if not len(given):
            return np.empty((0, len(ATTRIBUTES)), np.uint64)
        doc = self._doc(given)
        doc.tensor = tensor
        for factory, pipe in self.pipes.items():
            if factory == "attribute_ruler":
                found = pipe.match(doc)
                real = [m for m in found if m[3] - m[2] == 1 or follows[m[2] + 1 : m[3]].all()]
                pipe.set_annotations(doc, real)
            else:
                pipe(doc)
        return _table([doc], ATTRIBUTES)

    def _doc(self, given: Hashes) -> Any:
        words = [self.nlp.vocab.strings[key] for key in given[:, 0].tolist()]
        doc: Any = Doc(self.nlp.vocab, words, (given[:, 2] > 0).tolist())
        columns = [1, 3] if given.shape[1] > 3 else [1]
        return doc.from_array([GIVEN[column] for column in columns], given[:, columns])


def _patterns(ruler: Any) -> list[list[dict[str, Any]]]:
    return [pattern for rule in ruler.patterns for pattern in rule["patterns"]]


def _table(docs: Sequence[Any], attributes: Sequence[str]) -> Hashes:
    return np.concatenate([doc.to_array(list(attributes)) for doc in docs if len(doc)])


def _rows(table: Hashes) -> NDArray[np.void]:
    return np.ascontiguousarray(table).view(f"V{table.itemsize * table.shape[1]}").ravel()


def _as_bytes(table: Hashes) -> list[bytes]:
    return _rows(table).tolist()


def _find_distinct(table: Hashes) -> tuple[Ints, Ints]:
    """Where each distinct row first occurs, and which of them each row is."""
    return np.unique(_rows(table), return_index=True, return_inverse=True)[1:]
