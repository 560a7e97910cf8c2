//! The tasks protocol.

#[path = "../support/mod.rs"]
mod support;
