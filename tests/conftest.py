import os
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from aspectry import KnowledgeBase
from aspectry.shell.cli import cli

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    """The folder of real corpora, which may not be redistributed with the project."""
    folder = Path(os.environ.get("ASPECTRY_DATA") or Path(__file__).parents[2] / "shared" / "data")
    if not folder.is_dir():
        pytest.skip("the real corpora are not here; name their folder in ASPECTRY_DATA")
    return folder


@pytest.fixture
def make_base(tmp_path):
    """Makes a knowledge base whose rules/main.rules holds some text."""

    def make(rules="", language="en", packs=(), name="base"):
        base = KnowledgeBase.create(tmp_path / name, language, packs)
        if rules:
            (base.folder / "rules" / "main.rules").write_text(rules, "utf-8")
        return base

    return make


@pytest.fixture
def run():
    """Runs the command line in this process. A traceback fails the test."""

    def invoke(*arguments, base=None, input=None):
        where = ["--kb", str(base.folder)] if base else []
        return CliRunner().invoke(
            cli, [*where, *map(str, arguments)], input, catch_exceptions=False
        )

    return invoke
