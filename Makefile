PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
PYTEST = $(BIN)/pytest -n auto --dist worksteal
# pip would byte-compile every file on one core, and most of that time goes on the libraries' own
# tests. As with pip, a file that does not compile is no error.
INSTALL = $(BIN)/python -m pip install --quiet --disable-pip-version-check --no-compile
COMPILE = $(BIN)/python -m compileall -qq -j 0 -x /tests/ $(VENV)/lib arena || true

.PHONY: demo quick test test-external test-exhaustive test-llm bytecode lint extras benchmark docs

demo: $(VENV)/.run
	$(BIN)/arena run configs/tictactoe.yaml

quick: $(VENV)/.dev bytecode
	$(BIN)/ruff check .
	$(PYTEST) -m "not slow and not needs and not exhaustive"

test: $(VENV)/.dev bytecode
	$(PYTEST) -m "not needs and not exhaustive"

# The tests that need an engine, a browser or an optional library.
test-external: extras bytecode
	$(PYTEST) -m "needs and not exhaustive"

test-exhaustive: extras bytecode
	$(PYTEST) -m exhaustive

# A real language model plays through a real server. Both are downloaded, which takes over 1 GB.
test-llm: $(VENV)/.dev build/llm-server/.installed
	ARENA_TRANSFORMERS=build/llm-server/bin/transformers $(BIN)/pytest tests/agents/test_llm_real.py

build/llm-server/.installed:
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet "transformers[serving]>=5" torch requests
	@touch $@

# The tests start hundreds of processes, and none should have to byte-compile Arena again.
bytecode: $(BIN)/python
	$(BIN)/python -m compileall -q arena

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# With these, the tests of OpenSpiel's games, the cluster and the second implementations run too.
extras: $(VENV)/.dev
	$(INSTALL) -e ".[openspiel,cluster,peers]"
	$(COMPILE)

benchmark: extras bytecode
	$(BIN)/python -m benchmarks

docs: $(VENV)/.run
	$(BIN)/python docs/make_reference.py

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.run: pyproject.toml | $(BIN)/python
	@echo "Installing Arena in $(VENV). This takes up to a minute, the first time only."
	$(INSTALL) -e .
	$(COMPILE)
	@touch $@

$(VENV)/.dev: pyproject.toml | $(BIN)/python
	$(INSTALL) -e ".[dev]"
	$(COMPILE)
	@touch $@ $(VENV)/.run
