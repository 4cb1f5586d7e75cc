"""XML, read safely and with line numbers."""

from xml.etree.ElementTree import Element, ParseError, TreeBuilder
from xml.parsers.expat import ErrorString

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import XMLParser

from .flaws import Flaw


def parse_xml(xml: str) -> tuple[Element, dict[Element, int]]:
    """The tree, and the line of each element. Entities are refused, as they can read files."""
    lines: dict[Element, int] = {}

    def element(tag: str, attributes: dict[str, str]) -> Element:
        made = Element(tag, attributes)
        lines[made] = parser.parser.CurrentLineNumber + blank
        return made

    blank = xml[: len(xml) - len(xml.lstrip())].count("\n")
    parser = XMLParser(target=TreeBuilder(element))
    try:
        parser.feed(xml.lstrip())
        return parser.close(), lines
    except ParseError as error:
        line, column = error.position
        remedy = "Write & as &amp; and < as &lt;, use straight quotes, and close every tag."
        raise Flaw(
            line + blank, f"bad XML: {ErrorString(error.code)}", remedy, column + 1
        ) from None
    except DefusedXmlException:
        line = xml[: max(0, xml.find("<!ENTITY"))].count("\n") + 1
        raise Flaw(line, "XML entities are not read", "Write out their text instead.") from None
