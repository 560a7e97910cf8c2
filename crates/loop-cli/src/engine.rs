//! `loop-station engine`, which without `--json` stands in for the original tool's scripts.

use std::ffi::OsString;

use clap::{ArgMatches, Command};
use loop_core::Error;
use serde_json::Value;

use crate::grammar::{Invocation, option};
use crate::output::Output;
use crate::render;

/// Adjusts the group. It holds the invoked subcommand, and perhaps no other.
pub(crate) fn grammar(group: Command) -> Command {
    group.arg(option("--root", "DIR").long("root").global(true).help("The project, like -C"))
}

/// The folder that `--root` names, from the one of `-C`.
pub(crate) fn root(flags: &ArgMatches) -> Option<&OsString> {
    flags.try_get_one("--root").ok().flatten()
}

/// What an engine operation prints without `--json`. `fields` is null if they could not be read.
pub(crate) fn output(
    invocation: &Invocation,
    _fields: &Value,
    answer: Result<Value, Error>,
) -> Output {
    match answer {
        Ok(reply) => Output::reply(&invocation.name, &reply, render::outline(&reply)),
        Err(error) => Output::failure(&error),
    }
}
