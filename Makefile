PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint requirements.lock --editable

.PHONY: demo test test-slow lint docs same-output bench lock

demo: .venv/product.stamp
	$(BIN)/mci demo

test: .venv/development.stamp
	$(BIN)/pytest --numprocesses 2 --dist loadfile

test-slow: .venv/development.stamp
	$(BIN)/pytest -m slow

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

# The one target that needs uv. Run it after changing a dependency.
lock:
	uv pip compile pyproject.toml --universal --all-extras --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file requirements.lock

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/product.stamp: pyproject.toml requirements.lock | $(BIN)/python
	$(INSTALL) $(if $(shell command -v nvidia-smi),'.[gpu]',.)
	touch $@

.venv/development.stamp: pyproject.toml requirements.lock | $(BIN)/python
	$(INSTALL) '.[paper,cluster,dev]'
	touch $@ .venv/product.stamp
