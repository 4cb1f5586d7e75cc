"""The RDF syntaxes. Reading one never fetches a URL or opens another file."""

import re
from pathlib import Path
from typing import Literal

from pyoxigraph import Quad, RdfFormat, parse

from ...dsl.diagnostics import AspectryError, did_you_mean
from ...dsl.text import decode
from .reading import locate_syntax_error

MAX_BYTES = 200_000_000

Syntax = Literal["turtle", "ntriples", "jsonld", "xml", "trig"]

_FORMATS: dict[Syntax, RdfFormat] = {
    "turtle": RdfFormat.TURTLE,
    "ntriples": RdfFormat.N_TRIPLES,
    "jsonld": RdfFormat.JSON_LD,
    "xml": RdfFormat.RDF_XML,
    "trig": RdfFormat.TRIG,
}
_SPELLINGS: dict[str, Syntax] = {
    **{syntax: syntax for syntax in _FORMATS},
    **{"ttl": "turtle", "nt": "ntriples", "json": "jsonld"},
    **{"rdfxml": "xml", "rdf": "xml", "owl": "xml"},
}
# A DOCTYPE may give short names to namespaces, as many vocabularies do, and nothing more.
_PLAIN_ENTITY = re.compile(r"""<!ENTITY\s+\w+\s+("[^"&%<]{0,200}"|'[^'&%<]{0,200}')\s*>""")


def syntax_of(name: str | None, path: str | Path | None = None) -> Syntax:
    """The syntax that is named, or else the one that a file's ending suggests, or else Turtle."""
    if name is None:
        return _SPELLINGS.get(Path(path or "").suffix[1:].lower(), "turtle")
    if syntax := _SPELLINGS.get(re.sub(r"\W", "", name.lower())):
        return syntax
    raise AspectryError(f'Unknown RDF format "{name}". {did_you_mean(name, _FORMATS)}')


def read_quads(path: Path, syntax: Syntax) -> list[Quad]:
    if path.stat().st_size > MAX_BYTES:
        raise AspectryError(f"{path} is over {MAX_BYTES // 10**6} MB. Import a part of it.")
    text = decode(path.read_bytes(), path)
    start = text[:1000].lstrip()
    if re.match(r"<\?xml|<rdf:|<!", start):
        syntax = "xml"
    elif re.match(r'(\[\s*)?\{\s*"', start):
        syntax = "jsonld"
    if syntax == "xml":
        if "<!ENTITY" in _PLAIN_ENTITY.sub("", text):
            raise AspectryError(f"{path} has external or nested XML entities. Write them out.")
        text = re.sub(r"\A\s*<\?xml.*?\?>", "", text)  # it names an encoding that is undone
    if syntax == "jsonld":
        _check_depth(text, path)
    text = text.replace("\r\n", "\n")  # inside long strings too, as git's checkouts convert them
    try:
        return list(parse(text, _FORMATS[syntax], base_iri="urn:aspectry:imported/"))
    except SyntaxError as error:
        remedy = "Mend it, or name its syntax with --format. Remote contexts are never fetched."
        raise locate_syntax_error(error, str(path), _FORMATS[syntax].name, remedy) from None


def _check_depth(text: str, path: Path, limit: int = 100) -> None:
    """The JSON-LD parser recurses, and would take the process down with it."""
    depth = 0
    for bracket in re.finditer(r'"(?:[^"\\]|\\.)*+"|([\[{])|([\]}])', text):
        depth += bool(bracket[1]) - bool(bracket[2])
        if depth > limit:
            raise AspectryError(f"{path} is nested more than {limit} deep. Flatten it.")
