PYTHON ?= $(shell command -v python$$(cat .python-version) || echo python3)
GENSIM_PYTHON ?= python3.13
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet

.PHONY: demo test bench bench-gpu gensim-vectors

demo: .venv/.installed
	$(BIN)/python run.py scenarios/hr_increase.yaml

test: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/python -m compileall -q simulation models metrics  # once, for the many processes that tests start
	$(BIN)/pytest -n 2 --dist loadfile

bench: .venv/.installed-bench .venv-gensim/.installed
	$(BIN)/python -m benchmarks $(PARTS)

bench-gpu: .venv/.installed-bench
	$(BIN)/python -c 'import torch; torch.cuda.init()'
	-$(BIN)/pytest -m 'gpu or real_gpu'
	$(BIN)/python -m benchmarks gpu_peers gpu_studies gpu_large

gensim-vectors: .venv-gensim/.installed
	.venv-gensim/bin/python -P benchmarks/peers/word2vec.py tests/gensim_vectors.npz

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/python
	$(INSTALL) -e .
	touch $@

.venv/.installed-dev: pyproject.toml | $(BIN)/python
	$(INSTALL) -e '.[dev]'
	touch $@ .venv/.installed

.venv/.installed-bench: .venv/.installed-dev
	$(INSTALL) -e '.[bench]'
	$(INSTALL) --no-deps recbole==1.2.1
	touch $@

# gensim has no build for a later Python.
.venv-gensim/.installed:
	$(GENSIM_PYTHON) -m venv .venv-gensim
	.venv-gensim/bin/python -m pip install --quiet gensim networkx
	touch $@
