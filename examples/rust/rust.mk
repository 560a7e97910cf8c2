.PHONY: lint-rust-example

lint: lint-rust-example

# `cargo fmt --all` does not reach a package outside the workspace.
lint-rust-example:
	rustfmt --edition 2024 --check examples/rust/src/main.rs
