# Each target makes .venv if need be. PYTHON is 3.11, 3.12 or 3.13.
PYTHON ?= python3
PORT ?= 5000
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check $(PIP_FLAGS) --constraint constraints.txt --editable

.PHONY: paper test lint ui bench install

paper: .venv/.installed
	$(BIN)/python train.py experiment=paper
	$(BIN)/python analyze.py

test: .venv/.tools
	$(BIN)/python -m pytest -n auto --maxprocesses 4 --dist worksteal $(ARGS)

lint: .venv/.tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

ui: .venv/.installed
	$(BIN)/skillexp-ui --port $(PORT) $(ARGS)

bench: .venv/.tools
	$(BIN)/python -m benchmarks $(ARGS)

install: .venv/.installed

# An environment holds absolute paths, so one that came with a moved folder is made anew.
ifneq ($(shell cat .venv/.folder 2>/dev/null),$(CURDIR))
.PHONY: .venv/.folder
endif
.venv/.folder:
	@$(PYTHON) -c 'import sys; (3, 11) <= sys.version_info < (3, 14) or sys.exit("Python 3.11 to 3.13 is needed. Choose one with: make PYTHON=python3.13")'
	test -x $(BIN)/pip -a ! -e $@ || $(PYTHON) -m venv --clear .venv
	pwd -P > $@

.venv/.installed: pyproject.toml constraints.txt .venv/.folder
	@echo "Installing into .venv. This takes a minute or two, once."
	$(INSTALL) .
	touch $@

.venv/.tools: pyproject.toml constraints.txt .venv/.folder
	$(INSTALL) '.[test,lint]'
	touch $@ .venv/.installed
