# Every target does its own set-up. They need Rust (https://rustup.rs) and Python 3.10 or later.

# On Windows, run make from Git Bash.
ifeq ($(OS),Windows_NT)
PYTHON ?= python
BIN := $(CURDIR)/.venv/Scripts
else
PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
endif

.PHONY: demo test lint fuzz bench notebooks test-notebooks docs pictures wheel test-install lint-workflows build adapter

demo: build
	$(BIN)/python examples/demo.py out

test: lint adapter
	-[ "$$(uname)" != Linux ] || scripts/install-system.sh mesa-vulkan-drivers
	cargo test --quiet
	scripts/with-new-lavapipe.sh $(CURDIR)/.venv $(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadfile

lint: build .venv/has-test
	cargo fmt --check
	cargo fmt --check --manifest-path fuzz/Cargo.toml
	PYO3_PYTHON=$(BIN)/python cargo clippy --quiet --all-targets --features python -- -D warnings
	$(BIN)/ruff format --check
	$(BIN)/ruff check
	$(BIN)/mypy python examples scripts fuzz
	$(BIN)/python -m mypy.stubtest --mypy-config-file pyproject.toml --allowlist tests/stubtest-allowlist.txt sdfcanvas

# `make fuzz FUZZ_TARGETS=path FUZZ_SECONDS=60` runs only that one, for a minute.
FUZZ_TARGETS ?= pickle path
FUZZ_SECONDS ?= 600
fuzz:
	for target in $(FUZZ_TARGETS); do PYTHON=$(PYTHON) fuzz/run.sh $$target -max_total_time=$(FUZZ_SECONDS) || exit; done

# `make bench JOBS="batch dots"` runs only those.
bench: build .venv/has-bench
	-scripts/install-system.sh libegl1 libgl1
	$(BIN)/python benchmarks/run.py $(JOBS)

notebooks: build .venv/has-notebooks
	$(BIN)/jupyter lab --allow-root notebooks/tour.ipynb

test-notebooks: build .venv/has-test-notebooks
	command -v $${CHROMIUM:-chromium} >/dev/null || scripts/install-system.sh chromium
	$(BIN)/pytest -q tests/project/test_notebooks.py tests/project/test_jupyterlab.py

docs: build .venv/has-docs
	$(BIN)/sphinx-build --quiet --fail-on-warning --fresh-env --doctree-dir target/doctrees docs site
	@echo "The manual is at site/index.html"

pictures: build .venv/has-docs
	$(BIN)/python scripts/manual.py
	$(BIN)/python scripts/chart.py

# The wheel and the trial installations share what Cargo compiles.
wheel test-install: export CARGO_TARGET_DIR := $(CURDIR)/target/dist

# The wheel is built from the source distribution. Its files have fixed dates, so Cargo would reuse a stale build.
wheel: .venv/has-build
	rm -rf dist target/dist
	PYO3_PYTHON=$(BIN)/python $(BIN)/maturin build --sdist --locked --out dist

test-install: wheel .venv/has-test-install
	$(BIN)/pytest -q --noconftest tests/project/test_install.py

lint-workflows: .venv/conda/bin/actionlint
	$< .github/workflows/*.yml

.venv/conda/bin/actionlint: | .venv/ready
	micromamba create --quiet --yes --prefix $(CURDIR)/.venv/conda --channel conda-forge actionlint

build: .venv/has-build
	VIRTUAL_ENV=$(CURDIR)/.venv $(BIN)/maturin develop --release --quiet

adapter: build
	scripts/ensure-adapter.sh $(BIN)/python

.venv/ready:
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet "pip>=25.1"
	touch $@

# One of the dependency groups in pyproject.toml.
.venv/has-%: pyproject.toml .venv/ready
	$(BIN)/pip install --quiet --group $*
	touch $@

include readers.mk platforms.mk
