# Each target sets up what it needs. Tools and builds go under target/ and node_modules/.

PYTHON ?= python3
VENV := target/venv

.DEFAULT_GOAL := test
.PHONY: test test-rust lint lint-rust lint-python lint-node format python node generate example

test: lint test-rust

# The two extension modules are tested from their own languages.
test-rust:
	cargo test --workspace --exclude loop-py --exclude loop-node

lint: lint-rust lint-python lint-node

lint-rust:
	cargo fmt --all --check
	cargo clippy --workspace --all-targets -- --deny warnings

lint-python: $(VENV)/.tools
	$(VENV)/bin/ruff check
	$(VENV)/bin/ruff format --check

lint-node: node_modules/.package-lock.json
	npx biome ci --error-on-warnings --no-errors-on-unmatched

format: $(VENV)/.tools node_modules/.package-lock.json
	cargo fmt --all
	$(VENV)/bin/ruff check --fix-only
	$(VENV)/bin/ruff format
	npx biome check --write

generate:
	cargo run --quiet --package loop-gen

$(VENV)/.tools: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/python -m pip install --quiet 'pip>=25.1'
	$(VENV)/bin/pip install --quiet --no-compile --group dev
	touch $@

node_modules/.package-lock.json: package-lock.json
	npm ci --ignore-scripts

include $(wildcard */*.mk crates/*/*.mk examples/*/*.mk)
