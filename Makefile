# Each target makes .venv if need be. PYTHON is 3.15 or later.
PYTHON ?= python3
PORT ?= 5000
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check $(PIP_FLAGS) --constraint constraints.txt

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
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 15) or sys.exit("Python 3.15 or later is needed. Choose one with: make PYTHON=python3.15")'
	test -x $(BIN)/pip -a ! -e $@ || $(PYTHON) -m venv --clear .venv
	pwd -P > $@

.venv/.installed: pyproject.toml constraints.txt .venv/.folder
	@echo "Installing into .venv. This takes a few minutes, once."
	$(INSTALL) --editable .
	touch $@

.venv/.tools: pyproject.toml constraints.txt .venv/.folder
	$(INSTALL) --editable '.[test,lint]'
	@# It asks for pygame, which has no wheel for this Python. MiniGrid brings pygame-ce, which serves as well.
	$(INSTALL) --no-deps simpleenvs
	touch $@ .venv/.installed
