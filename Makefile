PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet -c constraints.txt
OLDEST := .venv-oldest

.PHONY: demo test test-oldest bench bench-gpu

demo: .venv/.installed
	$(BIN)/python run.py scenarios/hr_increase.yaml

test: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/python -m compileall -q simulation models metrics  # once, for the many processes that tests start
	$(BIN)/pytest -n 2 --dist loadfile

test-oldest: $(OLDEST)/.installed
	$(OLDEST)/bin/pytest -n 2 --dist loadfile

bench: .venv/.installed-bench
	$(BIN)/python -m benchmarks $(PARTS)

bench-gpu: .venv/.installed-bench
	$(BIN)/python -c 'import torch; torch.cuda.init()'
	-$(BIN)/pytest -m 'gpu or real_gpu'
	$(BIN)/python -m benchmarks gpu_peers gpu_studies gpu_large

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) -e .
	touch $@

.venv/.installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) -e '.[dev]'
	touch $@ .venv/.installed

.venv/.installed-bench: .venv/.installed-dev
	$(INSTALL) -e '.[bench]'
	$(INSTALL) --no-deps recbole==1.2.1
	touch $@

# Each run-time dependency at exactly the lower bound that pyproject.toml gives it.
$(OLDEST)/.installed: pyproject.toml
	$(PYTHON) -m venv $(OLDEST)
	sed -nE '/^dependencies/,/^]/s/ *"(.+)>=([0-9.]+).*/\1==\2/p' $< > $(OLDEST)/bounds.txt
	$(OLDEST)/bin/python -m pip install --quiet -c $(OLDEST)/bounds.txt -e '.[dev]'
	touch $@
