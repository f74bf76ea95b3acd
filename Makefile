PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
OUT ?= output/articles.json

.PHONY: serve crawl test quick lint pins system-packages

# A crawl can do without a browser: its report says which pages needed one.
crawl: $(VENV)/.installed
	-@scripts/system_packages.sh driver
	-@$(BIN)/readcrawl install-browser > /dev/null
	@$(BIN)/readcrawl $(if $(URLS),crawl "$$URLS" -O "$$OUT",sample)

serve: $(VENV)/.installed-server
	-@scripts/system_packages.sh driver
	-@$(BIN)/readcrawl install-browser > /dev/null
	@$(BIN)/readcrawl serve

# The system's packages come first, so that a machine which cannot get them stops at once.
test: system-packages $(VENV)/.installed-test
	$(BIN)/pytest -q -n 3 --dist worksteal

system-packages:
	@scripts/system_packages.sh test

quick: $(VENV)/.installed-test
	$(BIN)/ruff check .
	$(BIN)/pytest -q -n 2 --dist worksteal --quick

lint: $(VENV)/.installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Rewrites constraints.txt with the newest versions that pyproject.toml allows. Use the oldest
# Python that must work, since some packages exclude early releases of 3.11.
pins:
	$(PYTHON) -m venv --clear build/pins
	build/pins/bin/pip install -q -e '.[test]'
	build/pins/bin/pip freeze --all --exclude pip --exclude-editable > constraints.txt

export URLS OUT

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed: make PYTHON=/path/to/python3.11")'
	@scripts/system_packages.sh venv $(PYTHON)
	@$(PYTHON) -m venv $(VENV) || { rm -rf $(VENV); exit 1; }

$(VENV)/.installed: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install -q -c constraints.txt -e .
	@touch $@

$(VENV)/.installed-server: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install -q -c constraints.txt -e '.[server]'
	@touch $@

$(VENV)/.installed-test: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install -q -c constraints.txt -e '.[test]'
	@touch $@ $(VENV)/.installed
