"""A span of text in its context."""


def excerpt(text: str, start: int, end: int, margin: int) -> str:
    """A span in brackets, with about `margin` characters of whole words on each side."""
    before, after = text[max(0, start - margin) : start], text[end : end + margin]
    if start > margin:
        before = "…" + before.partition(" ")[2]
    if end + margin < len(text):
        after = after.rpartition(" ")[0] + "…"
    return " ".join(f"{before}[{text[start:end]}]{after}".split())
