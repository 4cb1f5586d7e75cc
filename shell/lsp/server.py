"""Answers an editor over the Language Server Protocol."""

from collections import defaultdict
from pathlib import Path
from unicodedata import is_normalized

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcInvalidParams
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path
from pygments.token import Comment, Keyword, Name, Number, Operator, String

from ...dsl.completion import rule_completions
from ...dsl.diagnostics import AspectryError, Diagnostic
from ...dsl.formatter import format_text
from ...dsl.model import Definition
from ...dsl.symbols import Symbol
from ...dsl.syntax import Mistake
from ...dsl.text import normalize_text
from ...kb.edits.renaming import check_rename
from ..pygments_lexer import RulesLexer
from .project import Occurrence, Project

_HIGHLIGHTS = {
    Comment: "comment",
    Keyword: "keyword",
    Name.Attribute: "property",
    Name.Class: "class",
    Name.Constant: "namespace",
    Name.Label: "enumMember",
    Number: "number",
    Operator: "operator",
    String.Regex: "regexp",
    String: "string",
}

At = lsp.HoverParams | lsp.DefinitionParams | lsp.ReferenceParams | lsp.RenameParams

server = LanguageServer("aspectry", "1")


def _path(uri: str) -> Path:
    return Path(to_fs_path(uri) or uri)


def _is_rules(uri: str) -> bool:
    """A generic client may send every text file."""
    return _path(uri).suffix == ".rules"


def _project(uri: str) -> Project:
    documents = server.workspace.text_documents.values()
    unsaved = {_path(d.uri): d.source for d in documents if d.uri == uri or _is_rules(d.uri)}
    return Project.around(_path(uri), unsaved)


def _units(text: str) -> int:
    return server.workspace.position_codec.client_num_units(text)


def _position(text: str, offset: int) -> lsp.Position:
    before = text[:offset]
    return lsp.Position(before.count("\n"), _units(before.rpartition("\n")[2]))


def _location(project: Project, place: Occurrence) -> lsp.Location:
    span = lsp.Range(_position(place.text, place.start), _position(place.text, place.end))
    return lsp.Location((project.folder / place.file).as_uri(), span)


def _symbol(params: At) -> tuple[Project, tuple[Definition, Symbol] | None]:
    document = server.workspace.get_text_document(params.text_document.uri)
    at = document.position_codec.position_from_client_units(document.lines, params.position)
    project = _project(document.uri)
    return project, project.symbol_at(at.line, at.character)


def _diagnostic(problem: Diagnostic) -> lsp.Diagnostic:
    columns = problem.column - 1, problem.column - 1 + problem.width
    ends = (lsp.Position(problem.line - 1, _units(problem.excerpt[:end])) for end in columns)
    severity = lsp.DiagnosticSeverity.Warning if problem.warning else lsp.DiagnosticSeverity.Error
    message = f"{problem.message}. {problem.remedy}".strip()
    return lsp.Diagnostic(lsp.Range(*ends), message, severity, source="aspectry")


@server.feature(lsp.TEXT_DOCUMENT_DID_OPEN)
@server.feature(lsp.TEXT_DOCUMENT_DID_CHANGE)
@server.feature(lsp.TEXT_DOCUMENT_DID_SAVE)
def diagnose(params: lsp.DidChangeTextDocumentParams) -> None:
    """Covers every open file of the knowledge base, as an edit to one can break another."""
    if not _is_rules(uri := params.text_document.uri):
        return
    try:
        project = _project(uri)
        found = {project.folder / file.name: [] for file in project.knowledge.files}
        for problem in project.problems:
            found[project.folder / problem.file].append(problem)
    except AspectryError as error:
        found = {_path(uri): [Diagnostic("", 1, 1, 1, str(error).rstrip("."))]}
    for document in server.workspace.text_documents.values():
        if (problems := found.get(_path(document.uri))) is not None:
            report = lsp.PublishDiagnosticsParams(document.uri, list(map(_diagnostic, problems)))
            server.text_document_publish_diagnostics(report)


@server.feature(
    lsp.TEXT_DOCUMENT_COMPLETION, lsp.CompletionOptions(trigger_characters=list("@[=-"))
)
def complete(params: lsp.CompletionParams) -> list[lsp.CompletionItem]:
    document = server.workspace.get_text_document(params.text_document.uri)
    at = document.position_codec.position_from_client_units(document.lines, params.position)
    line = "".join(document.lines[at.line : at.line + 1])[: at.character]
    project = _project(document.uri)
    text = "".join(document.lines[: at.line]) + line
    words = rule_completions(text, project.knowledge.rulebook, project.labels)
    return [lsp.CompletionItem(word) for word in words]


@server.feature(lsp.TEXT_DOCUMENT_HOVER)
def hover(params: lsp.HoverParams) -> lsp.Hover | None:
    project, found = _symbol(params)
    if found and (definition := project.meant(found[1])):
        return lsp.Hover(lsp.MarkupContent(lsp.MarkupKind.Markdown, project.summary(definition)))
    return None


@server.feature(lsp.TEXT_DOCUMENT_REFERENCES)
def references(params: At) -> list[lsp.Location]:
    project, found = _symbol(params)
    return [_location(project, place) for place in project.places(*found)] if found else []


@server.feature(lsp.TEXT_DOCUMENT_DEFINITION)
def definition(params: lsp.DefinitionParams) -> lsp.Location | None:
    return next(iter(references(params)), None)


@server.feature(lsp.TEXT_DOCUMENT_RENAME)
def rename(params: lsp.RenameParams) -> lsp.WorkspaceEdit:
    project, found = _symbol(params)
    try:
        if not found or not (places := project.places(*found)):
            raise AspectryError("There is no name here to rename.")
        if project.unfinished:
            raise AspectryError("Mend the syntax errors first: they may hide a use of this name.")
        for uri in {(project.folder / place.file).as_uri() for place in places}:
            if not is_normalized("NFC", server.workspace.get_text_document(uri).source):
                raise AspectryError(f"Format {_path(uri).name} first, to compose its accents.")
        check_rename(project.knowledge, *found, params.new_name)
    except AspectryError as error:
        raise JsonRpcInvalidParams(str(error)) from None
    changes = defaultdict(list)
    for location in (_location(project, place) for place in places):
        changes[location.uri].append(lsp.TextEdit(location.range, params.new_name))
    return lsp.WorkspaceEdit(dict(changes))


@server.feature(lsp.TEXT_DOCUMENT_FORMATTING)
def format_document(params: lsp.DocumentFormattingParams) -> list[lsp.TextEdit]:
    if not _is_rules(params.text_document.uri):
        return []
    text = server.workspace.get_text_document(params.text_document.uri).source
    try:
        formatted = format_text(normalize_text(text))
    except Mistake:  # it is shown as a diagnostic already
        return []
    whole = lsp.Range(lsp.Position(0, 0), _position(text, len(text)))
    return [lsp.TextEdit(whole, formatted)] if formatted != text.replace("\r\n", "\n") else []


@server.feature(
    lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, lsp.SemanticTokensLegend(list(_HIGHLIGHTS.values()), [])
)
def highlight(params: lsp.SemanticTokensParams) -> lsp.SemanticTokens:
    """Each token is five numbers, its place counted from the token before."""
    data, last_row, last_column = [], 0, 0
    lexer = RulesLexer()
    for row, line in enumerate(server.workspace.get_text_document(params.text_document.uri).lines):
        for start, kind, text in lexer.get_tokens_unprocessed(line.rstrip()):
            style = next((n for n, each in enumerate(_HIGHLIGHTS) if kind in each), None)
            if style is not None:
                column = _units(line[:start])
                shift = column - last_column if row == last_row else column
                data += [row - last_row, shift, _units(text), style, 0]
                last_row, last_column = row, column
    return lsp.SemanticTokens(data)
