# Every target does its own set-up. They need Rust (https://rustup.rs) and Python 3.10 or later.

PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin

.PHONY: demo test lint bench build adapter

demo: build
	-scripts/ensure-adapter.sh $(BIN)/python
	$(BIN)/python examples/demo.py out

test: lint adapter
	cargo test --quiet
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadfile

lint: build .venv/has-test
	cargo fmt --check
	PYO3_PYTHON=$(BIN)/python cargo clippy --quiet --all-targets --features python -- -D warnings
	$(BIN)/ruff format --check
	$(BIN)/ruff check
	$(BIN)/mypy python examples
	$(BIN)/python -m mypy.stubtest sdfcanvas

# `make bench JOBS="batch dots"` runs only those.
bench: build .venv/has-bench
	-scripts/install-system.sh libegl1 libgl1
	$(BIN)/python benchmarks/run.py $(JOBS)

build: .venv/has-build
	VIRTUAL_ENV=$(CURDIR)/.venv $(BIN)/maturin develop --release --quiet

adapter: build
	scripts/ensure-adapter.sh $(BIN)/python

.venv/ready:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet "pip>=25.1"
	touch $@

# One of the dependency groups in pyproject.toml.
.venv/has-%: pyproject.toml .venv/ready
	$(BIN)/pip install --quiet --group $*
	touch $@
