PYTHON ?= python3
BIN = .venv/bin
SOURCE = aspectry dsl engine examples grammars kb shell

.PHONY: install demo test lint bench

install: .venv/ready

.venv/ready: pyproject.toml
	test -d .venv || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --editable '.[dev]'
	$(BIN)/python -m compileall -q $(SOURCE)
	touch $@

demo: install
	$(BIN)/aspectry demo

test: install
	$(BIN)/pytest --numprocesses=auto --dist=loadfile

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/pyright

bench: install
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --editable '.[bench]'
	test -d .venv/r || micromamba create --quiet --yes --prefix .venv/r --channel conda-forge r-bnlearn
	PATH="$$PATH:$(CURDIR)/.venv/r/bin" $(BIN)/python -m benchmarks $(STEPS)
