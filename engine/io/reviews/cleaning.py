"""A review's text as it was read on screen."""

import html
import re
from collections.abc import Sequence

from ..rows.cells import cell_text

BLOCKS = "p,div,li,ul,ol,h1,h2,h3,h4,h5,h6,hr,tr,td,th,table,blockquote,pre,section,article,figure"
INLINE = "br,a,b,i,u,s,em,strong,span,img,font,small,sub,sup,code,mark,tbody,thead,iframe,video"
_TAG = (
    rf"(?:/?(?:{BLOCKS},{INLINE},script,style,html,body)".replace(",", "|")
    + r"(?:\s+[\w:-]+\s*=[^<>]{0,5000})?\s*/?>|!--|!doctype)"
)
TAG = re.compile(f"<{_TAG}", re.IGNORECASE)
LESS_THAN = re.compile(f"<(?!{_TAG})", re.IGNORECASE)  # as in "<5 min" and "<name removed>"
ENTITY = re.compile(r"&(?:amp;)*(#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z]\w{1,30});")
INVISIBLE = re.compile("[\0\u00ad\u200b\u2060\ufeff]")
# What review sites write for the reviewer: Google both languages, Amazon a title, Booking a side.
TRANSLATION = re.compile(r"\((?:Translated by|Tradução do) Google\)(.*?)(?:\(Original\)|\Z)", re.S)
FILLER = re.compile(
    r"\A(?:(?:(?:One|Two|Three|Four|Five) Stars?|No (?:Negative|Positive)|(?i:n/?a|nan|null|-+))\Z"
    r"|\d\.0 out of 5 stars\s*)"
)
SEPARATOR = "\n\n"  # between a review's text columns. No sentence runs over a blank line


def clean_text(cell: str) -> str:
    """Without HTML or invisible characters. Line breaks stay."""
    if "&" in cell:
        cell = cell_text(ENTITY.sub(_decode_entity, cell))
    if "<" in cell and TAG.search(cell):
        cell = _strip_html(cell)
    if "Google)" in cell and (translation := TRANSLATION.search(cell)):
        cell = translation[1]
    cell = cell.replace("_x000D_\n", "\n").replace("_x000D_", "\n")  # Excel's carriage return
    return cell.strip() if cell.isprintable() else tidy_spaces(INVISIBLE.sub("", cell))


def tidy_spaces(text: str) -> str:
    """One space between words, and at most one blank line between lines."""
    lines = (" ".join(line.split()) for line in text.splitlines())
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()


def join_texts(texts: Sequence[str]) -> tuple[str, list[int]]:
    """One review from its text columns, and where each ends in it.

    A title that is only the next column again, or its opening cut short, is left out.
    """
    if len(texts) == 1:
        return texts[0], [len(texts[0])]
    joined, ends = "", []
    for text, following in zip(texts, [*texts[1:], ""], strict=True):
        text = FILLER.sub("", text)
        opening = text.rstrip(".… ")
        is_cut = text.endswith(("...", "…")) and following.startswith(opening)
        if text and text != following and not is_cut:
            joined += SEPARATOR + text if joined else text
        ends.append(len(joined))
    return joined, ends


def _strip_html(text: str) -> str:
    from selectolax.lexbor import LexborHTMLParser

    text = re.sub(r"(?i)(<br\s*/?>)\s*?\n", r"\1", text.replace("&", "&amp;"))
    tree = LexborHTMLParser(LESS_THAN.sub("&lt;", text))
    tree.strip_tags(["script", "style"])
    for node in tree.css(f"br,{BLOCKS}"):
        node.insert_before("\n")
        node.insert_after("" if node.tag == "br" else "\n")
    return tidy_spaces(tree.text())


def _decode_entity(entity: re.Match[str]) -> str:
    character = html.unescape(f"&{entity[1]};")
    return character if len(character) == 1 else entity[0]
