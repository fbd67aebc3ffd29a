# A Mac's own python3 is too old, and Homebrew's may be too new.
SUPPORTED := import sys; sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, 13))
PYTHON ?= $(shell for name in python3 python3.13 python3.12 python3.11; do \
	$$name -c '$(SUPPORTED)' 2>/dev/null && echo $$name && break; done)
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint requirements.lock --editable

.PHONY: demo test test-slow test-lowest lint docs same-output bench lock

demo: .venv/product.stamp
	$(BIN)/mci demo

test: .venv/development.stamp
	$(BIN)/pytest --numprocesses 2 --dist loadfile

test-slow: .venv/development.stamp
	$(BIN)/pytest -m slow

# The quick suite on the oldest release that pyproject.toml allows of each dependency. It needs uv.
test-lowest:
	uv venv --quiet --clear --python 3.11 .venv-lowest
	uv pip install --quiet --python .venv-lowest --resolution lowest-direct --editable '.[paper,cluster,dev]'
	.venv-lowest/bin/pytest --numprocesses 2 --dist loadfile

lint: .venv/development.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/development.stamp
	$(BIN)/python scripts/write_reference.py

same-output: .venv/development.stamp
	$(BIN)/python scripts/write_same_output.py

bench: .venv/development.stamp
	$(BIN)/python -m benchmarks

# Run it after changing a dependency. It needs uv.
lock:
	uv pip compile pyproject.toml --universal --all-extras --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file requirements.lock

$(BIN)/python:
	$(or $(PYTHON),$(error Install Python 3.11, 3.12 or 3.13, or name yours: make PYTHON=/path/to/python)) -m venv .venv

.venv/product.stamp: pyproject.toml requirements.lock | $(BIN)/python
	$(INSTALL) $(if $(shell command -v nvidia-smi 2>/dev/null),'.[gpu]',.)
	touch $@

.venv/development.stamp: pyproject.toml requirements.lock | $(BIN)/python
	$(INSTALL) '.[paper,cluster,dev]'
	touch $@ .venv/product.stamp
