"""The formatter. It moves only white space and separators, so comments and word order stay."""

from lark import Token, Tree

from .syntax import extent, parse_tree

_SIGNS = {"=", "!=", "<", "<=", ">", ">="}
_TIGHT_BEFORE = {",", "]", ")", ":", "[", *_SIGNS}
_TIGHT_AFTER = {"[", "(", "@", *_SIGNS}


def format_text(text: str) -> str:
    """`text` with one statement a line and even spacing. Line breaks inside lists are kept."""
    page = _Page(text)
    for definition in parse_tree("rules", text, all_tokens=True).children:
        page.write(definition, depth=0, fresh=True)
    page.copy_comments(len(text), depth=0)
    return "".join(f"{line}\n" for line in page.lines)


class _Page:
    def __init__(self, text: str) -> None:
        self.text = text
        self.lines: list[str] = []
        self.done = 0
        self.previous = ""

    def write(self, item: Tree[Token] | Token, depth: int, fresh: bool) -> None:
        """Writes part of a statement at `depth`; `fresh` if it must start a line."""
        if isinstance(item, Token):
            self.put(item, depth, fresh)
            return
        children = item.children
        brace = next((i for i, c in enumerate(children) if _is(c, "{")), len(children))
        for index, child in enumerate(children[:brace]):
            if _is(child, "(") and item.data in ("call", "pattern"):
                self.previous = "("  # no space before a list of nodes
            alone = _is(child, "or") and item.data == "either" and self.breaks_before(child)
            self.write(child, depth, alone or (fresh and index == 0))
        if children[brace:]:
            self.braces(item, children[brace:], depth)

    def braces(self, owner: Tree[Token], children: list[Tree[Token] | Token], depth: int) -> None:
        opener, *inside, closer = children
        assert isinstance(opener, Token) and isinstance(closer, Token)
        listed = owner.data in ("lexicon", "reason")
        if not listed:
            inside = [child for child in inside if isinstance(child, Tree)]
        broken = "\n" in self.text[opener.start_pos : closer.start_pos] or (
            not listed and _is_crowded(owner)
        )
        self.put(opener, depth, fresh=False)
        for index, child in enumerate(inside):
            self.write(child, depth + (not listed or index == 0), broken and not (listed and index))
        self.put(closer, depth, broken)

    def breaks_before(self, token: Tree[Token] | Token) -> bool:
        return isinstance(token, Token) and "\n" in self.text[self.done : token.start_pos]

    def put(self, token: Token, depth: int, fresh: bool) -> None:
        start, end = extent(token)
        closing = token == "}"
        wrapped = self.previous == "," and self.breaks_before(token)
        inner = depth + (closing or not fresh)
        blank = self.copy_comments(start, inner)
        if fresh or wrapped or self.previous == "#":
            self.lines += [""] * (blank and not closing)
            self.lines.append("  " * (depth if closing else inner) + token)
        else:
            tight = token in _TIGHT_BEFORE or self.previous in _TIGHT_AFTER
            self.lines[-1] += token if tight else f" {token}"
        self.done, self.previous = end, token

    def copy_comments(self, end: int, depth: int) -> bool:
        """Copies the comments that stand before `end`. Says if a blank line follows them."""
        lines = self.text[self.done : end].split("\n")
        blank = False
        for index, line in enumerate(lines):
            if "#" in line:
                comment = line[line.index("#") :].rstrip()
                if index == 0 and self.lines:
                    self.lines[-1] += f"  {comment}"
                else:
                    self.lines += [""] * blank + ["  " * depth + comment]
                blank, self.previous = False, "#"
            elif 0 < index < len(lines) - 1:
                blank = self.previous not in ("", "{")
        return blank


def _is(item: Tree[Token] | Token, text: str) -> bool:
    return isinstance(item, Token) and item == text


def _is_crowded(tree: Tree[Token]) -> bool:
    """Whether some pair of braces in `tree` holds more than one statement."""
    return any(
        sum(isinstance(child, Tree) and child.data != "name" for child in sub.children) > 1
        for sub in tree.iter_subtrees()
        if any(_is(child, "{") for child in sub.children)
    )
