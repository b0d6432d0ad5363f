# Needs only Python 3.11 or later, and make. Everything else is installed on first use.
PYTHON ?= python3
BIN := .venv/bin
PINS := $(sort $(wildcard requirements/*.txt))

.PHONY: site test lint serve browser docs clean

site: .venv/installed
	$(BIN)/verify build

serve: .venv/installed
	$(BIN)/verify serve

test: lint browser
	$(BIN)/python -m tests.provision lean
	$(BIN)/pytest -n auto --dist loadgroup

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

browser: .venv/installed
	$(BIN)/python -m tests.provision browser

docs: .venv/installed
	$(BIN)/python -m tests.generated_docs

.venv/installed: pyproject.toml $(PINS)
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check $(PINS:%=-r %) -e .
	touch $@

clean:
	rm -rf site dist .mypy_cache .pytest_cache .ruff_cache .import_linter_cache
