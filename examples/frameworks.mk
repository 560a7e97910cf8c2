FRAMEWORKS := examples/langgraph examples/temporal

.PHONY: test-frameworks

test: test-frameworks

# mypy reads their types.
lint-python: $(VENV)/.frameworks

# Temporal's test needs the `temporal` command on PATH.
test-frameworks: python $(VENV)/.frameworks
	$(VENV)/bin/python -m pytest --quiet $(FRAMEWORKS)

$(VENV)/.frameworks: $(VENV)/.tools $(FRAMEWORKS:%=%/requirements.txt)
	$(VENV)/bin/pip install --quiet --no-compile $(FRAMEWORKS:%=--requirement %/requirements.txt)
	touch $@
