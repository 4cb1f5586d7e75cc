"""The product deletes or overwrites only what it wrote."""

NAMES = [
    *("mine.csv", "draft.arrow", "intake.arrow", "vectors.npz", "batch-1.npz", "last.json"),
    *("1.json", "index.partial", "lock", "mine/notes.txt"),
]
GOLD = '{"text": "The soup was cold.", "spans": [{"start": 4, "end": 8}]}\n'


def test_a_users_files_survive_in_every_folder(make_base, tmp_path):
    base = make_base("aspect Food { keywords soup }")

    def work(round):
        base.add([f"The soup was cold on day {round}."], name=f"day {round}")
        base.define(f"aspect Day{round} {{ keywords day{round} }}")
        base.query("mentions")
        (tmp_path / "gold.jsonl").write_text(GOLD.replace("cold", f"cold {round}"))
        base.evaluate(tmp_path / "gold.jsonl")

    work(0)
    folders = [path for path in (base.folder / "corpora").rglob("*") if path.is_dir()]
    folders += [base.folder / "corpora", base.folder / ".aspectry" / "undo"]
    files = [folder / name for folder in folders for name in NAMES]
    for path in files:
        path.parent.mkdir(exist_ok=True)
        path.write_text("text\nThe soup was mine.\n")
    base.add(base.folder / "corpora" / "reviews" / "mine.csv")
    work(1)
    base.undo()
    for name in ("day 0", "mine", "day 1"):
        base.remove(name)
    assert len(folders) > 8
    assert {path.read_text() for path in files} == {"text\nThe soup was mine.\n"}
    assert not list(base.folder.glob("corpora/reviews/*-*.arrow"))
