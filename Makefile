# Needs only Python 3.11 or later, and make. Everything else is installed on first use.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c requirements/pins.txt
PYTEST := $(BIN)/pytest -n auto --dist loadfile
# These must cover the core on their own. Measuring coverage would slow the others by half.
COVERED := tests/core tests/stats tests/protocol \
  $(addprefix tests/hardening/test_,conformance.py limits.py refusals.py)

.PHONY: site serve test lint docs libraries clean

site: .venv/runtime
	$(BIN)/verify build
	$(BIN)/verify README.md

serve: .venv/runtime
	$(BIN)/verify serve

test: lint
	$(BIN)/python -m tests.provision browser
	$(BIN)/python -m tests.provision lean
	$(BIN)/python -m tests.provision tex
	$(PYTEST) $(COVERED) --cov
	$(PYTEST) $(addprefix --ignore=,$(COVERED))

lint: .venv/development
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/development
	$(BIN)/python -m tests.generated_docs

# Needs npm. What it writes is committed, so that installing needs none.
libraries:
	cd requirements/browser && npm install --silent --no-package-lock && \
	  npx esbuild libraries.js --bundle --minify --format=esm --legal-comments=none \
	    --banner:js='// Written by `make libraries`. The licences are in libraries.txt.' \
	    --outfile=../../templates/assets/check/libraries.js && \
	  tail -n +1 node_modules/@zip.js/zip.js/LICENSE node_modules/fzstd/LICENSE \
	    node_modules/papaparse/LICENSE > ../../templates/assets/check/libraries.txt && \
	  rm -r node_modules

.venv/runtime: pyproject.toml requirements/pins.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(INSTALL) -e .
	touch $@

.venv/development: .venv/runtime requirements/development.txt
	$(INSTALL) -r requirements/development.txt -e '.[dask,gymnasium]'
	touch $@

# Of site/, only the files that the build listed as its own.
clean:
	if [ -f site/.verified-measures ]; then cd site && \
	  sed 1d .verified-measures | tr '\n' '\0' | xargs -0 rm -f -- && \
	  find . -depth -type d -empty ! -path '*/.*' -delete; fi
	rm -rf .coverage .mypy_cache .pytest_cache .ruff_cache .import_linter_cache
