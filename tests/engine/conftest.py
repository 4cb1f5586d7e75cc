import numpy as np
import pytest
from scipy.special import expit

from aspectry.engine.analysis.matrix import AspectMatrix
from aspectry.engine.nlp.tokens import ATTRIBUTES


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """The folder of a real but untrained pipeline, which another process loads quickly."""
    import spacy
    from spacy.tokens import Doc
    from spacy.training import Example

    spacy.util.fix_random_seed(0)
    nlp = spacy.blank("en")
    network = {"width": 8, "depth": 1, "embed_size": 50, "subword_features": False}
    nlp.add_pipe("parser", config={"min_action_freq": 1, "model": {"tok2vec": network}})
    gold = Doc(nlp.vocab, ["Staff", "were", "kind"], heads=[1, 1, 1], deps=["a", "ROOT", "b"])
    nlp.initialize(lambda: [Example(nlp.make_doc(gold.text), gold)])
    folder = tmp_path_factory.mktemp("models") / "tiny"
    nlp.to_disk(folder)
    return folder


@pytest.fixture(scope="session")
def annotations():
    """Turns tokens into plain lists, which compare by value."""

    def listed(tokens):
        strings = {name: tokens.strings(name, slice(None)) for name in ATTRIBUTES}
        arrays = {name: getattr(tokens, name).tolist() for name in ("head", "offset", "bounds")}
        return strings | arrays

    return listed


@pytest.fixture
def world():
    return simulate


def simulate(seed=0, n=2000, aspects="ABCDEF", links=(), effects=(), length=0.0, groups=0):
    """Reviews with planted links and effects. Each group leans its own way on every column."""
    random = np.random.default_rng(seed)
    size = random.normal(size=n)
    group = random.integers(max(groups, 1), size=n)

    def background():
        return length * size + (random.normal(size=groups)[group] if groups else 0)

    columns = {}
    for aspect in aspects:
        pull = sum(weight * columns[a] for (a, b), weight in dict(links).items() if b == aspect)
        columns[aspect] = random.random(n) < expit(background() + pull - 1)
    anger = sum(weight * columns[aspect] for aspect, weight in dict(effects).items())
    tags = 3 - np.digitize(background() + anger + random.logistic(size=n), [0.5, 1.0])
    lengths = np.exp(4 + 0.8 * size).astype(int) + 1
    present = np.column_stack(list(columns.values()))
    return AspectMatrix(tuple(aspects), present, tags, lengths, group if groups else None)


@pytest.fixture
def voiced():
    return simulate_voices


def simulate_voices(seed=0, n=6000, rates=(0.3, 0.05, 0.1), costs=(1.0, 2.0, 0.0), gain=1.0):
    """Aspects A, B and C, each complained of at its rate and praised in a fifth of the rest.

    Also gives, for each aspect, the true share of negative reviews that its complaints add.
    """
    random = np.random.default_rng(seed)
    complaints = random.random((n, 3)) < rates
    praise = ~complaints & (random.random((n, 3)) < 0.2)
    anger = complaints @ costs - gain * praise[:, 0] - 1.5
    tags = 3 - np.digitize(anger + random.logistic(size=n), [-0.5, 0])
    added = [
        (expit(anger) - expit(anger - c * complaints[:, i])).sum() for i, c in enumerate(costs)
    ]
    lengths = random.integers(10, 100, n)
    matrix = AspectMatrix(
        tuple("ABC"), complaints | praise, tags, lengths, complaints=complaints, praise=praise
    )
    return matrix, np.array(added) / expit(anger).sum()
