.PHONY: example-cycle test-cycle

example-cycle: python
	$(VENV)/bin/python examples/cycle/run_cycle.py

test: test-cycle
test-cycle: python
	$(VENV)/bin/pytest --quiet examples/cycle
