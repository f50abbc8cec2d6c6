PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: serve book install test lint audit reference lock upgrade

serve: install  ## Build the book and serve it on this machine.
	$(BIN)/bayes book --serve

book: install  ## Build the book into _build/html.
	$(BIN)/bayes book

install: $(INSTALLED)  ## Set up .venv with the pinned versions.

$(INSTALLED): requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 15) and "Python 3.15 or newer is needed: try make PYTHON=python3.15")'
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint requirements.txt uv
	@echo Installing into .venv
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --requirement requirements.txt --editable .
	touch $@

test: lint  ## Lint, run the tests and the quick audit, and build the book.
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder --durations 8

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

audit: install  ## The long audit: every right answer on 200 seeds.
	$(BIN)/bayes audit --long

reference: install  ## Write docs/commands.md from the commands' help.
	$(BIN)/python -m autograder.cli.reference > docs/commands.md

upgrade: LOCK_OPTIONS = --upgrade
upgrade: lock  ## The same as lock, with the newest versions that pyproject.toml allows.

lock: install  ## Compile requirements.txt from pyproject.toml.
	$(BIN)/uv pip compile --quiet --universal --python-version 3.15 --all-extras --no-annotate $(LOCK_OPTIONS) \
		--custom-compile-command "make lock" pyproject.toml --output-file requirements.txt
