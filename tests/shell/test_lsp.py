"""The server runs as its own process, and pygls's client talks to it."""

import asyncio
import sys

import pytest
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException
from pygls.lsp.client import LanguageClient

from aspectry.engine.nlp import models

WORDS = "# Nice words.\nlexicon praise { good, great }\naspect Preço { keywords preço }\n"
RULES = """rule praised {
  expect "😀 [Good] food." match { thing -amod-> quality[lemma in @praise] }
  extract quality implies Preço
}
"""


class Editor:
    def __init__(self, folder):
        self.loop, self.client = asyncio.new_event_loop(), LanguageClient("test", "1")
        self.reports = asyncio.Queue()
        self.client.feature(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(
            lambda params: self.reports.put_nowait(params)
        )
        self.document = lsp.TextDocumentIdentifier((folder / "rules" / "main.rules").as_uri())
        self.wait(self.client.start_io(sys.executable, "-m", "aspectry", "lsp", cwd=folder))
        self.ask("initialize", lsp.InitializeParams(lsp.ClientCapabilities()))

    def wait(self, awaitable):
        return self.loop.run_until_complete(asyncio.wait_for(awaitable, 60))

    def ask(self, method, params):
        return self.wait(getattr(self.client, f"{method}_async")(params))

    def type(self, text):
        """Replaces the buffer without saving it, and returns the diagnostics."""
        item = lsp.TextDocumentItem(self.document.uri, "rules", 1, text)
        self.client.text_document_did_open(lsp.DidOpenTextDocumentParams(item))
        return self.wait(self.reports.get()).diagnostics

    def at(self, method, kind, line, character, **more):
        position = lsp.Position(line, character)
        params = kind(text_document=self.document, position=position, **more)
        return self.ask(f"text_document_{method}", params)


@pytest.fixture(scope="module")
def editor(tmp_path_factory):
    from aspectry import KnowledgeBase

    models.require("en_core_web_md")
    folder = KnowledgeBase.create(tmp_path_factory.mktemp("lsp"), packs=()).folder
    (folder / "rules" / "words.rules").write_text(WORDS, "utf-8")
    (folder / "rules" / "main.rules").write_text(RULES, "utf-8")
    editor = Editor(folder)
    yield editor
    editor.ask("shutdown", None)
    editor.client.exit(None)
    editor.wait(editor.client.stop())


def test_diagnostics_follow_unsaved_text_in_utf16_columns(editor):
    assert list(editor.type(RULES)) == []
    (problem,) = editor.type(RULES.replace("amod", "amdo"))
    assert problem.message == 'unknown dependency label "amdo". Did you mean "amod"?'
    assert (problem.range.start, problem.range.end) == (lsp.Position(1, 42), lsp.Position(1, 46))


def test_completion_works_in_a_half_typed_rule(editor):
    editor.type("rule new { match { thing[lemma in @")
    assert [item.label for item in editor.at("completion", lsp.CompletionParams, 0, 35)] == [
        "clues",
        "keywords",
        "praise",
        "scored",
    ]


def test_hover_shows_a_rules_kind_and_examples(editor):
    editor.type(RULES)
    text = editor.at("hover", lsp.HoverParams, 0, 7).contents.value
    assert "kind **custom**" in text and "[Good] food." in text


def test_definition_leads_to_another_file(editor):
    editor.type(RULES)
    place = editor.at("definition", lsp.DefinitionParams, 1, 69)
    assert place.uri.endswith("words.rules") and place.range.start == lsp.Position(1, 8)


def test_rename_reaches_every_file_and_refuses_a_taken_name(editor):
    editor.type(RULES)
    changes = editor.at("rename", lsp.RenameParams, 2, 28, new_name="Custo").changes
    starts = {
        uri.rpartition("/")[2]: [e.range.start for e in edits] for uri, edits in changes.items()
    }
    assert starts == {"words.rules": [lsp.Position(2, 7)], "main.rules": [lsp.Position(2, 26)]}
    (edits,) = editor.at("rename", lsp.RenameParams, 2, 12, new_name="word").changes.values()
    assert len(edits) == 2
    with pytest.raises(JsonRpcException, match="taken"):
        editor.at("rename", lsp.RenameParams, 2, 12, new_name="thing")
    for text in (RULES + "rule broken { implies Preço }", RULES.replace("ç", "c\u0327")):
        editor.type(text)
        with pytest.raises(JsonRpcException, match="first"):
            editor.at("rename", lsp.RenameParams, 2, 28, new_name="Custo")


def test_formatting_and_highlighting(editor):
    editor.type("lexicon  a{b}")
    params = lsp.DocumentFormattingParams(editor.document, lsp.FormattingOptions(2, True))
    assert editor.ask("text_document_formatting", params)[0].new_text == "lexicon a { b }\n"
    tokens = editor.ask(
        "text_document_semantic_tokens_full", lsp.SemanticTokensParams(editor.document)
    )
    assert list(tokens.data) == [0, 0, 7, 1, 0, 0, 9, 1, 3, 0]


def test_a_file_that_is_not_rules_gets_no_diagnostics(editor):
    item = lsp.TextDocumentItem(editor.document.uri + ".txt", "plaintext", 1, "Buy milk!")
    editor.client.text_document_did_open(lsp.DidOpenTextDocumentParams(item))
    assert not editor.type(RULES)
