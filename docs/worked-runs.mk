# The shell blocks of these pages run in an empty project.

WORKED_RUNS := docs/tasks.md docs/phases.md

.PHONY: test-worked-runs
test: test-worked-runs

test-worked-runs:
	cargo build --quiet --package loop-cli
	set -e; for page in $(WORKED_RUNS); do \
		project=$$(mktemp -d); \
		sed -n '/^```sh$$/,/^```$$/{/^```/!p;}' $$page \
			| (cd $$project; PATH="$(abspath $(or $(CARGO_TARGET_DIR),target))/debug:$$PATH" sh -e); \
		rm -r $$project; \
	done
