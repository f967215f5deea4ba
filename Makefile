# Needs Rust and Python 3.10 or later. Everything else is installed into .tools/.
#
#   PROFILE             cargo profile for `develop`; lint and tests share `dev`, and its artifacts
#   ARGS                passed to pytest by `test-python`, and to the benchmark by `bench`
#   KUBE_VERSION        the Kubernetes to test against, from conda-forge
#   KUBEBUILDER_ASSETS  a folder with etcd, kube-apiserver and kubectl to use instead

PYTHON ?= python3
PROFILE ?= dev
ARGS ?=

VENV := .tools/venv
BENCH_VENV := .tools/bench-venv
BIN := $(VENV)/bin
WITH_SERVER := $(BIN)/python -m tools.apiserver run --

# PyO3 is rebuilt whenever it sees another interpreter.
export PYO3_PYTHON := $(CURDIR)/$(BIN)/python

.PHONY: test lint lint-rust lint-python test-rust test-python develop format demo bench
.NOTPARALLEL:

test: lint test-rust test-python

lint: lint-python lint-rust

lint-rust: $(VENV)/.installed
	cargo fmt --all --check
	$(BIN)/python -m tools.check_layers core/src
	cargo clippy --workspace --all-targets -- -D warnings

lint-python: $(VENV)/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict --python-version 3.10 python/deckwatch tools examples

test-rust: $(VENV)/.installed
	$(WITH_SERVER) cargo test -p deckwatch

test-python: develop
	$(BIN)/pytest $(ARGS)

develop: $(VENV)/.installed
	cd python && env -u CONDA_PREFIX VIRTUAL_ENV="$(CURDIR)/$(VENV)" \
		../$(BIN)/maturin develop --profile $(PROFILE)

format: $(VENV)/.installed
	cargo fmt --all
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

demo: develop
	$(WITH_SERVER) $(BIN)/python examples/watch_demo.py

bench: export PYO3_PYTHON := $(CURDIR)/$(BENCH_VENV)/bin/python
bench: $(BENCH_VENV)/.installed
	$(BENCH_VENV)/bin/pip install --quiet --force-reinstall --no-deps ./python
	$(BENCH_VENV)/bin/python -m tests.bench $(ARGS)

$(VENV)/.installed: tools/requirements.txt
$(BENCH_VENV)/.installed: tests/bench/requirements.txt
$(VENV)/.installed $(BENCH_VENV)/.installed:
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet -r $^
	touch $@
