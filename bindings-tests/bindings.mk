.PHONY: corpus test-bindings test-install

PYTEST_BINDINGS = $(VENV)/bin/python -m pytest --quiet -p no:cacheprovider

test: test-bindings

corpus: $(VENV)/.tools
	$(PYTEST_BINDINGS) bindings-tests/test_corpus.py -k "test_rust_meets $(if $(ONLY),and $(ONLY))"

test-bindings: $(VENV)/.tools
	$(PYTEST_BINDINGS) bindings-tests --ignore bindings-tests/test_install.py
