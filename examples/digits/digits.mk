.PHONY: example test-example

example: python $(VENV)/.example
	$(VENV)/bin/python examples/digits/harness.py target/example

test: test-example

test-example: python $(VENV)/.example
	$(VENV)/bin/pytest --quiet examples/digits

$(VENV)/.example: $(VENV)/.tools
	$(VENV)/bin/pip install --quiet --group example
	touch $@
