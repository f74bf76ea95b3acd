PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
OUT ?= output/articles.json

.PHONY: serve crawl test lint pins

# A crawl can do without a browser: its report says which pages needed one.
crawl: $(VENV)/.installed
	-@$(BIN)/readcrawl install-browser > /dev/null
	@$(BIN)/readcrawl $(if $(URLS),crawl "$$URLS" -O "$$OUT",sample)

serve: $(VENV)/.installed-server
	-@$(BIN)/readcrawl install-browser > /dev/null
	@$(BIN)/readcrawl serve

test: $(VENV)/.installed-test
	@$(BIN)/readcrawl install-browser > /dev/null
	$(BIN)/pytest -q -n 3 --dist worksteal

lint: $(VENV)/.installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Rewrites constraints.txt with the newest versions that pyproject.toml allows.
pins:
	$(PYTHON) -m venv --clear build/pins
	build/pins/bin/pip install -q -e '.[test]'
	build/pins/bin/pip freeze --exclude-editable > constraints.txt

export URLS OUT

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed: make PYTHON=/path/to/python3.11")'
	@$(PYTHON) -m venv $(VENV) || { rm -rf $(VENV); echo "On Debian, run: sudo apt-get install python3-venv"; exit 1; }

$(VENV)/.installed: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install -q -c constraints.txt -e .
	@touch $@

$(VENV)/.installed-server: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install -q -c constraints.txt -e '.[server]'
	@touch $@

$(VENV)/.installed-test: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install -q -c constraints.txt -e '.[test]'
	@touch $@ $(VENV)/.installed
