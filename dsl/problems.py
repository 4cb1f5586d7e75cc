"""Problems found in the model, traced back to their place in a file."""

from collections.abc import Iterable
from dataclasses import dataclass

from .diagnostics import Diagnostic
from .model import Definition
from .printer import print_definition
from .rulebook import Rulebook
from .symbols import Role, symbols


@dataclass(frozen=True)
class Problem:
    """A fault at a word of a definition, or at its name. A warning does not stop it loading."""

    definition: Definition
    message: str
    remedy: str
    role: Role | None = None
    word: str = ""
    warning: bool = False
    contradiction: bool = False  # it keeps one branch of a rule from ever matching


def locate(problems: Iterable[Problem], book: Rulebook) -> list[Diagnostic]:
    problems = list(problems)
    places: dict[int, tuple[str, str, int]] = {}
    for file in book.files if problems else ():
        text = file.text
        places |= {id(definition): (file.name, text, at) for at, definition in file.with_offsets()}
    diagnostics, parsed = set(), {}
    for problem in problems:
        name, text, at = places[id(problem.definition)]
        source = problem.definition.source
        if not source:
            source = text = print_definition(problem.definition)
        words = parsed[source] = parsed.get(source) or symbols(source)
        wanted = (s for s in words[1:] if (s.role, s.text) == (problem.role, problem.word))
        symbol = next(wanted, words[0])
        place = at + symbol.start, at + symbol.end
        diagnostics.add(
            Diagnostic.at(name, text, *place, problem.message, problem.remedy, problem.warning)
        )
    return sorted(diagnostics)
