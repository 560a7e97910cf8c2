//! `loop-station setup`: installs the skill and the hooks in a project, or takes them out.

mod settings;

use clap::{Arg, ArgAction, Command};
use loop_core::{Code, Error, Refusal};
use loop_fs::Station;
use serde_json::json;

use crate::grammar::Invocation;
use crate::host::Host;
use crate::output::{DONE, Output};

/// Its last line marks the end of what is ours. That line must never change.
const SKILL: &str = include_str!("SKILL.md");

pub(crate) fn grammar() -> Command {
    let undo = Arg::new("undo").long("undo").action(ArgAction::SetTrue);
    Command::new("setup")
        .about("Install the skill and the hooks for Claude Code or Codex in this project")
        .arg(Host::arg().help("The program to set up"))
        .arg(undo.help("Remove them again, and keep everything else"))
}

/// A file's text before and after, where `None` is no file.
struct Edit {
    path: &'static str,
    old: Option<String>,
    new: Option<String>,
}

impl Edit {
    fn effect(&self) -> &'static str {
        match (&self.old, &self.new) {
            (old, new) if old == new => "unchanged",
            (None, _) => "created",
            (_, None) => "removed",
            _ => "updated",
        }
    }
}

pub(crate) fn run(invocation: &Invocation) -> Output {
    let (host, undo) = (Host::of(&invocation.flags), invocation.flags.get_flag("undo"));
    let edits = match apply(invocation, host, undo) {
        Ok(edits) => edits,
        Err(error) if invocation.json => return Output::json("setup", Err(error)),
        Err(error) => return Output::failure(&error),
    };
    let notes = if undo { Vec::new() } else { notes(host) };
    if invocation.json {
        let files = edits.map(|edit| json!({"path": edit.path, "effect": edit.effect()}));
        return Output::object(&json!({"host": host.name(), "files": files, "notes": notes}), DONE);
    }
    let files = edits.map(|edit| format!("{:9}  {}\n", edit.effect(), edit.path));
    let notes = notes.iter().map(|note| format!("\n{note}\n"));
    Output { stdout: files.into_iter().chain(notes).collect(), ..Output::default() }
}

/// Both files are judged before either is written.
fn apply(invocation: &Invocation, host: Host, undo: bool) -> Result<[Edit; 2], Error> {
    if !invocation.dir.is_dir() {
        let message = format!("there is no folder {}", invocation.dir.display());
        return Err(Refusal::new(Code::InvalidInput, message, "Name the project with -C.").into());
    }
    let project = Station::at(&invocation.dir)?;
    let edits = [
        plan(&project, host.settings_path(), |old| settings::edit(old, host, undo))?,
        plan(&project, host.skill_path(), |old| edit_skill(old, undo))?,
    ];
    for edit in edits.iter().filter(|edit| edit.old != edit.new) {
        match &edit.new {
            Some(text) => project.write_setting(edit.path, text)?,
            None => project.remove_setting(edit.path)?,
        }
    }
    Ok(edits)
}

fn plan(
    project: &Station,
    path: &'static str,
    change: impl FnOnce(Option<&str>) -> Result<Option<String>, String>,
) -> Result<Edit, Error> {
    let unreadable = |cause: String| {
        let hint = "Mend the file or move it aside, and repeat the command. Nothing was changed.";
        Refusal::new(Code::Unreadable, format!("{path}: {cause}"), hint)
    };
    let old = project.read_setting(path)?.map(String::from_utf8).transpose();
    let old = old.map_err(|_| unreadable("it is not UTF-8".to_owned()))?;
    let new = change(old.as_deref()).map_err(unreadable)?;
    Ok(Edit { path, old, new })
}

fn edit_skill(old: Option<&str>, undo: bool) -> Result<Option<String>, String> {
    let Some(old) = old else { return Ok((!undo).then(|| SKILL.to_owned())) };
    let marker = SKILL.lines().next_back().unwrap_or_default();
    let (ours, notes) = match old.split_once(marker) {
        Some(parts) => parts,
        None if undo => return Ok(Some(old.to_owned())),
        None => return Err("it holds a skill that `setup` did not write".to_owned()),
    };
    let current = SKILL.split(marker).next().unwrap_or_default();
    Ok(match undo {
        true => Some(notes.trim_start().to_owned()).filter(|notes| !notes.is_empty()),
        // Git may have changed the line ends.
        false if ours.lines().eq(current.lines()) => Some(old.to_owned()),
        false => Some([current, marker, notes].concat()),
    })
}

/// What the user still has to do. Both hosts go on without a hook that cannot run.
fn notes(host: Host) -> Vec<&'static str> {
    let search_path = std::env::var_os("PATH").unwrap_or_default();
    let is_on_path = std::env::split_paths(&search_path).any(|folder| {
        ["loop-station", "loop-station.exe"].iter().any(|name| folder.join(name).is_file())
    });
    let mut notes = match host {
        Host::Claude => vec!["In Claude Code, call the skill as /loop-station."],
        Host::Codex => vec![
            "Codex skips these hooks until you trust the project, and then the hooks in /hooks.",
            "In Codex, call the skill as $loop-station.",
        ],
    };
    if !is_on_path {
        notes.push("`loop-station` is not on PATH, and the hooks cannot run until it is.");
    }
    notes
}
