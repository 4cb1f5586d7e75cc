"""A rule knowledge base that explains why reviewers are unhappy.

Start from `KnowledgeBase`. Names are imported on first use, so that importing this is instant.
"""

# The subpackages join this one only when it is installed.
# pyright: reportMissingImports=false

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .dsl.diagnostics import AspectryError, Diagnostic
    from .engine.knowledge_base import KnowledgeBase
    from .engine.matching.annotation import Mention, Review
    from .kb.findings import Findings
    from .kb.query.table import Table
    from .shell.report.page import render_report

__all__ = [
    "AspectryError",
    "Diagnostic",
    "Findings",
    "KnowledgeBase",
    "Mention",
    "Review",
    "Table",
    "render_report",
]

_HOMES = {
    "AspectryError": "dsl.diagnostics",
    "Diagnostic": "dsl.diagnostics",
    "Findings": "kb.findings",
    "KnowledgeBase": "engine.knowledge_base",
    "Mention": "engine.matching.annotation",
    "Review": "engine.matching.annotation",
    "Table": "kb.query.table",
    "render_report": "shell.report.page",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)
