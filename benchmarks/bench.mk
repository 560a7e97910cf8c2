# Measurements, outside CI. Each wants an otherwise idle machine.

BENCH_VENV := target/bench-venv

.PHONY: bench simulate model-check

bench: $(BENCH_VENV)/.tools
	cargo build --release --package loop-cli --package loop-py
	VIRTUAL_ENV=$(abspath $(BENCH_VENV)) $(BENCH_VENV)/bin/maturin develop --release --quiet
	$(BENCH_VENV)/bin/python benchmarks/bench.py target/release/loop-station $(ONLY)

$(BENCH_VENV)/.tools:
	$(PYTHON) -m venv $(BENCH_VENV)
	$(BENCH_VENV)/bin/pip install --quiet maturin langgraph langgraph-checkpoint-sqlite watchdog
	touch $@

simulate:
	cargo run --release --package loop-core --example simulate

model-check:
	cargo test --release --package loop-core --test station model -- --include-ignored --nocapture
