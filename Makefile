# Each target sets up what it needs in .venv. Another interpreter: make run PYTHON=python3.13
PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test test-slow lint benchmarks mutants check-claims

run: .venv/installed
	$(BIN)/markone

test: .venv/installed-test
	$(BIN)/pytest -n auto -m "not slow"

test-slow: .venv/installed-test
	$(BIN)/pytest -n auto -m slow

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	set -e; for platform in linux win32 darwin; do $(BIN)/mypy --platform $$platform --cache-dir .mypy_cache/$$platform; done
	$(BIN)/lint-imports

benchmarks: .venv/installed-dev
	set -e; for script in benchmarks/*.py; do echo "== $$script"; $(BIN)/python $$script; done

mutants: .venv/installed-test
	$(BIN)/python tests/mutants.py

check-claims: .venv/installed-test
	$(BIN)/markone claims --seed 1 --out docs/claims.md --force
	git diff --exit-code docs/claims.md

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -e .
	touch $@

.venv/installed-test: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -e ".[test]"
	touch $@ .venv/installed

.venv/installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -e ".[test,cluster,dev]"
	touch $@ .venv/installed .venv/installed-test
