import pytest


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
        strings = {name: tokens.strings(name, slice(None)) for name in tokens.values}
        arrays = {name: getattr(tokens, name).tolist() for name in ("head", "offset", "bounds")}
        return strings | arrays

    return listed
