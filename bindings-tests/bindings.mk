.PHONY: corpus test-bindings test-install

PYTEST_BINDINGS = $(VENV)/bin/python -m pytest --quiet

test: test-bindings test-install

corpus: $(VENV)/.tools
	$(PYTEST_BINDINGS) bindings-tests/test_corpus.py -k "test_rust_meets $(if $(ONLY),and $(ONLY))"

test-bindings: python node
	$(PYTEST_BINDINGS) bindings-tests --ignore bindings-tests/test_install.py

# ONLY=pip, npm, cargo, pkg_config or cmake picks some.
test-install: $(VENV)/.tools node_modules/.package-lock.json
	$(PYTEST_BINDINGS) bindings-tests/test_install.py -k "$(ONLY)" --durations 0
