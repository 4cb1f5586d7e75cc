from aspectry import KnowledgeBase
from aspectry.engine.matching import claim_store

RULES = """lexicon things { soup }
pattern listed(a) { a[lemma in @things] }
rule thing { match { listed(a) } extract a }
rule waiter { match { a[lemma=waiter] } extract a }
"""


def test_a_new_process_reruns_only_what_changed_or_was_damaged(make_base, monkeypatch):
    base, ran, claims_of = make_base(RULES), [], claim_store.claims_of
    base.add(["The waiter spilt the soup on the bread."])
    monkeypatch.setattr(
        claim_store, "claims_of", lambda r, x: ran.append(r.name) or claims_of(r, x)
    )

    def found(rules):
        ran.clear()
        (base.folder / "rules" / "main.rules").write_text(rules)
        return [row["text"] for row in KnowledgeBase(base.folder).query("mentions")], ran

    assert found(RULES) == (["waiter", "soup"], ["thing", "waiter"])
    assert found(f"# A comment.\n{RULES}") == (["waiter", "soup"], [])
    assert found(RULES.replace("soup", "bread")) == (["waiter", "bread"], ["thing"])
    assert found(RULES.replace("@things", "(spill, bread)"))[1] == ["thing"]
    for path in base.folder.glob("corpora/matches/*/*"):
        path.write_bytes(path.read_bytes()[:-30])
    assert found(RULES) == (["waiter", "soup"], ["thing", "waiter"])


def test_equal_actions_stay_apart_in_the_cache(make_base):
    base = make_base("rule r { match { a[lower=good] } opinion a 1 scale a by -1 scale a by -1 }")
    base.add(["It was good."])
    assert [KnowledgeBase(base.folder).query("reviews")[0]["polarity"] for _ in "12"] == [
        "positive"
    ] * 2
