PYTHON ?= python3
BIN = .venv/bin
SOURCE = aspectry dsl engine examples grammars kb shell

.PHONY: install demo test test-lowest vocabularies lint bench

install: .venv/ready

.venv/ready: pyproject.toml
	test -d .venv || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --editable '.[dev]'
	$(BIN)/python -m compileall -q $(SOURCE)
	touch $@

demo: install
	$(BIN)/aspectry demo

# Each core has a test process, so more threads only spin.
test test-lowest: export OMP_NUM_THREADS = 1

test: install
	$(BIN)/pytest --numprocesses=auto --dist=loadfile

# With the oldest release of each dependency that pyproject.toml allows.
test-lowest: install
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv/lowest
	$(BIN)/uv pip install --quiet --python .venv/lowest --resolution lowest-direct --editable '.[dev]'
	.venv/lowest/bin/pytest --numprocesses=auto --dist=loadfile

# The W3C's own files of SKOS and PROV-O, for the tests that run an OWL reasoner.
vocabularies: install
	mkdir -p .venv/vocabularies
	cd .venv/vocabularies && for name in skos prov; do \
	  tar -xzf "$$(npm pack --silent @vocabulary/$$name)" --strip-components=1 package/$$name.nq; done

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/pyright

bench: install
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --editable '.[bench]'
	test -d .venv/r || micromamba create --quiet --yes --prefix .venv/r --channel conda-forge r-bnlearn
	PATH="$$PATH:$(CURDIR)/.venv/r/bin" $(BIN)/python -m benchmarks $(STEPS)
