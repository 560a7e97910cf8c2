//! One file as signals. The test is whether a careful person would read it without doubt.

use serde_json::Value;

use super::phrases::{Parts, is_hedged, last_known, spelt_alike, stated_status, timeout_marks};
use super::{Artifact, Flag, Link};
use crate::commands::{Role, SignalStatus as Status};
use crate::contract::FORMAT;
use crate::kernel::digest::sha256;
use crate::kernel::name::Agent;
use crate::kernel::path::file_name;
use crate::sessions::Verdict;
use crate::station::layout::session_number;
use crate::text::dates::{self, Stamp};
use crate::text::labels::Labels;
use crate::text::markdown::{clip, plain};
use crate::text::words::{is_unfilled, words};
use crate::text::{self, blocks, json};
use crate::{Code, Finding};

#[rustfmt::skip]
const AGENT_KEYS: &[&str] = &[
    "agent", "agentname", "agentid", "producer", "produceragent", "produceragentname", "producername", "producedby", "by",
    "from", "author", "who", "actor", "writer", "writtenby", "signedby", "sender", "owner", "name", "에이전트", "작성자",
];
const STATUS_KEYS: &[&str] = &["status", "state", "상태", "signal", "flag", "event", "token"];
const SESSION_KEYS: &[&str] =
    &["session", "sessionid", "sessionno", "sessionnumber", "sessionnum", "세션"];
#[rustfmt::skip]
const TIME_KEYS: &[&str] = &[
    "timestamp", "timestamputc", "ts", "time", "timeutc", "at", "when", "datetime", "utc", "시간", "시각", "finishedat", "finished",
    "completedat", "completed", "doneat", "endedat", "updatedat", "updated", "writtenat", "createdat", "created", "date",
    "startedat", "started",
];
const ARTIFACT_WORDS: &[&str] =
    &["artifact", "file", "output", "path", "review", "report", "proposal", "analysis", "evidence"];

/// Where a record was found, and what the loop knows there.
pub(crate) struct Place<'a> {
    pub path: &'a str,
    /// `None` outside any session's folder.
    pub session: Option<u32>,
    pub reviewers: &'a [Agent],
    pub loop_id: Option<&'a str>,
    /// The file is first of all something else, such as a review, so only full labels make it a signal.
    pub needs_labels: bool,
}

impl Place<'_> {
    pub(super) fn warn(&self, code: Code, cause: impl std::fmt::Display) -> Finding {
        let hint = match code {
            Code::UnclearTime => "Write times like 2026-03-02T09:00:00Z.",
            _ => "If it was meant as a signal, give it again with `loop-station signal`.",
        };
        Finding {
            session: self.session,
            ..Finding::new(code, format!("{} {cause}", file_name(self.path)), hint).at(self.path)
        }
    }

    fn doubt(&self, cause: impl std::fmt::Display) -> Finding {
        self.warn(Code::AmbiguousSignal, cause)
    }
}

/// The signals in a file. Whatever keeps a record from counting goes to `notes`.
pub(crate) fn read_file(place: &Place, bytes: &[u8], notes: &mut Vec<Finding>) -> Vec<Flag> {
    let readings = match serde_json::from_slice(bytes) {
        Ok(sealed) => vec![check_sealed(place, sealed).map(Some)],
        Err(_) => read_text(place, &text::decode_lossy(bytes), notes),
    };
    let mut flags = Vec::new();
    for reading in readings {
        match reading {
            Ok(flag) => flags.extend(flag),
            Err(doubt) => notes.extend((!place.needs_labels).then_some(doubt)),
        }
    }
    // A file that collects signals, or is more than one, will change and so cannot be followed.
    let can_be_followed =
        flags.len() == 1 && !place.needs_labels && !place.path.ends_with(".jsonl");
    for flag in &mut flags {
        flag.found.source = place.path.to_owned();
        flag.found.files.extend(
            can_be_followed.then(|| Link { path: place.path.to_owned(), sha256: sha256(bytes) }),
        );
    }
    flags
}

type Reading = Result<Option<Flag>, Finding>;

fn read_text(place: &Place, text: &str, notes: &mut Vec<Finding>) -> Vec<Reading> {
    let text = text.trim();
    if text.contains('\0') {
        return vec![Err(place.doubt("is not text"))];
    }
    let opens_json = text
        .strip_prefix(['{', '['])
        .is_some_and(|rest| rest.trim_start().starts_with(['"', '{']) || rest.is_empty());
    let parsed: Result<Vec<Value>, _> =
        serde_json::Deserializer::from_str(if opens_json { text } else { "" })
            .into_iter()
            .collect();
    match parsed {
        Ok(values) if values.iter().any(json::is_too_deep) => {
            vec![Err(place.doubt("is nested more than 64 deep"))]
        }
        Ok(values) if opens_json => {
            let records = values.iter().flat_map(|value| json::items(Some(value)));
            records.map(|record| read_json(place, record, notes)).collect()
        }
        // A torn file must not be taken for a signal. A stray comma leaves a whole one readable.
        Err(cause) if !cause.to_string().contains("trailing") => {
            vec![Err(place.doubt(format_args!("is not whole JSON: {cause}")))]
        }
        _ if text.is_empty() => Vec::new(),
        _ => vec![read_labels(place, &Labels::read(&blocks::outside(text)), notes)],
    }
}

fn read_json(place: &Place, record: &Value, notes: &mut Vec<Finding>) -> Reading {
    if record.get("loop_station_format").is_none() {
        return read_labels(place, &Labels::from_json(record), notes);
    }
    let sealed = json::typed(record)
        .map_err(|cause| place.doubt(format_args!("is a damaged flag: {cause}")))?;
    check_sealed(place, sealed).map(Some)
}

fn check_sealed(place: &Place, mut flag: Flag) -> Result<Flag, Finding> {
    if flag.loop_station_format > FORMAT {
        return Err(place.doubt("has a format that needs a newer release"));
    }
    if place.loop_id.is_some_and(|id| id != flag.loop_id) {
        return Err(place.doubt("belongs to another loop"));
    }
    if !file_name(place.path).starts_with(&flag.name())
        || place.session != Some(flag.session)
        || !super::can_have(flag.role, flag.status)
    {
        return Err(place
            .doubt(format_args!("holds {}, which contradicts its name or folder", flag.name())));
    }
    flag.found.stamp = flag.timestamp.map(Stamp::exact);
    flag.found.mentions_summaries = !flag.see_also.is_empty();
    Ok(flag)
}

fn read_labels(place: &Place, labels: &Labels, notes: &mut Vec<Finding>) -> Reading {
    let name = Parts::of_name(file_name(place.path));
    let is_labelled = labels.get(STATUS_KEYS).is_some() && labels.get(TIME_KEYS).is_some();
    let says_nothing =
        labels.prose.is_empty() && labels.all.iter().all(|label| is_unfilled(&label.value));
    let is_template = [AGENT_KEYS, STATUS_KEYS, TIME_KEYS]
        .iter()
        .any(|keys| labels.values(keys).iter().any(|value| value.starts_with('{')));
    if (place.needs_labels && !is_labelled) || says_nothing || is_template {
        return Ok(None);
    }
    if labels.get(&["loopid"]).zip(place.loop_id).is_some_and(|(theirs, ours)| theirs != ours) {
        return Err(place.doubt("belongs to another loop"));
    }
    let parts = agree(place, body_parts(place, labels, &name)?, name)?;
    let status = parts.status.ok_or_else(|| place.doubt("gives no status"))?;
    let agent =
        parts.agent.clone().ok_or_else(|| place.warn(Code::AnonymousSignal, "names no agent"))?;
    let role = parts
        .likely_role(place.reviewers)
        .ok_or_else(|| place.doubt(format_args!("gives no role that can be {status}")))?;
    let session = parts.session.ok_or_else(|| place.doubt("gives no session"))?;

    let mut flag = Flag::new(agent, role, status, session);
    flag.set_time(time(labels, status).transpose().unwrap_or_else(|cause| {
        notes.push(place.warn(Code::UnclearTime, format_args!("has no usable time: {cause}")));
        None
    }));
    let everything =
        || labels.all.iter().flat_map(|label| [&label.key, &label.value]).chain(&labels.prose);
    flag.reason =
        labels.get(&["reason", "blockingreason", "blockedreason", "why"]).map(str::to_owned);
    flag.axis = labels.get(&["axis"]).map(str::to_owned);
    flag.cost =
        labels.get(&["cost"]).and_then(crate::contract::prose::amount).filter(|cost| *cost >= 0.0);
    flag.artifacts = artifacts(labels);
    flag.found.mentions_summaries = everything().any(|text| text.to_lowercase().contains("summar"));
    if flag.closes() {
        flag.verdict = Verdict::from_labels(labels);
    }
    if status == Status::Timeout {
        let marked = labels.all.iter().find_map(|label| {
            timeout_marks(&format!("{}: {}", spaced(&label.key), label.value))
                .next()
                .map(|(_, agent)| agent)
        });
        let labelled =
            || Agent::read(labels.get(&["about", "reviewer", "timedout", "target", "for"])?);
        let mentioned = || {
            everything().find_map(|text| {
                last_known(&text.split([' ', ':', ',']).collect::<Vec<_>>(), place.reviewers)
            })
        };
        flag.about = marked.or_else(labelled).or_else(mentioned);
    }
    Ok(Some(flag))
}

/// A folded key with the gaps of a timeout's mark put back.
fn spaced(key: &str) -> String {
    key.replace("review", "review ").replace("timeout", " timeout")
}

/// What the body says by its labels or, where they give no status, by its first clear sentence.
fn body_parts(place: &Place, labels: &Labels, name: &Parts) -> Result<Parts, Finding> {
    let stated = labels.values(STATUS_KEYS);
    let mut parts = match stated.first() {
        Some(value) => {
            let status = stated_status(value)
                .filter(|first| stated.iter().all(|other| stated_status(other) == Some(*first)));
            let unclear = || {
                place.doubt(format_args!(
                    "has the unclear status {:?}",
                    clip(&stated.join(", "), 60)
                ))
            };
            let token = Parts::of_name(value.split_whitespace().next().unwrap_or_default());
            Parts {
                status: Some(status.ok_or_else(unclear)?),
                agent: token.agent.filter(|_| token.role.is_some()),
                ..token
            }
        }
        None => sentence_parts(place, labels, name)?,
    };
    if let Some(value) = labels.get(&["role", "역할"]) {
        let roles: Vec<_> = words(value).filter_map(Role::read).collect();
        // "executor and supervisor" describes the agent, and the name says which part this is.
        parts.role = if roles.len() == 1 {
            roles.first().copied()
        } else {
            name.role.filter(|role| roles.contains(role)).or(parts.role)
        };
    }
    let by_role = [Role::Reviewer, Role::Tester, Role::Executor, Role::Supervisor]
        .into_iter()
        .find_map(|role| {
            let value = labels
                .get(&[&role.as_str().to_lowercase()])
                .filter(|_| parts.role.or(name.role).is_none_or(|stated| stated == role))?;
            parts
                .status
                .or(name.status)
                .is_some_and(|status| super::can_have(role, status))
                .then_some((role, value))
        });
    match (labels.get(AGENT_KEYS), by_role) {
        (Some(value), _) => {
            parts.agent = Parts::of_name(value)
                .agent
                .filter(|_| stated_status(value).is_some())
                .or_else(|| Agent::read(value))
        }
        (None, Some((role, value))) => (parts.role, parts.agent) = (Some(role), Agent::read(value)),
        (None, None) => {}
    }
    let session =
        |value: &str| session_number(value).or_else(|| words(value).find_map(session_number));
    parts.session = labels.get(SESSION_KEYS).and_then(session).or(parts.session);
    Ok(parts)
}

fn sentence_parts(place: &Place, labels: &Labels, name: &Parts) -> Result<Parts, Finding> {
    let undated = |line: &String| {
        dates::find(line).map_or(line.clone(), |(range, _)| line.replace(&line[range], " "))
    };
    let lines: Vec<_> = labels.prose.iter().take(8).map(undated).collect();
    let stated = lines.iter().find_map(|line| Parts::of_sentence(line, place.reviewers, 6));
    let doubts_it = |line: &String| {
        is_hedged(line)
            && words(line)
                .any(|word| stated_status(word).is_some_and(|status| Some(status) == name.status))
    };
    match stated {
        None if lines.iter().any(doubts_it) => {
            Err(place.doubt("says that its status has not come yet"))
        }
        // Beside a full name, only a full token can contradict it; a remark cannot.
        Some(parts)
            if name.status.is_some()
                && name.agent.is_some()
                && (parts.role.is_none() || parts.session.is_none()) =>
        {
            Ok(Parts { activity: parts.activity.or(parts.role), ..Parts::default() })
        }
        stated => Ok(stated.unwrap_or_default()),
    }
}

/// The name and the folder fill in what the body omits, and must not contradict it.
fn agree(place: &Place, body: Parts, name: Parts) -> Result<Parts, Finding> {
    fn both<T: PartialEq + std::fmt::Display>(
        place: &Place,
        body: Option<T>,
        name: Option<T>,
    ) -> Result<Option<T>, Finding> {
        match (body, name) {
            (Some(body), Some(name)) if body != name => {
                Err(place.doubt(format_args!("says {body} where its name or folder says {name}")))
            }
            (body, name) => Ok(body.or(name)),
        }
    }
    let known = |agent: Agent| {
        place
            .reviewers
            .iter()
            .find(|known| spelt_alike(known.as_str(), agent.as_str()))
            .cloned()
            .unwrap_or(agent)
    };
    let is_known = |agent: &Agent| place.reviewers.contains(agent);
    let is_full_name = name.status.is_some() && (name.role.is_some() || name.session.is_some());
    let extends = |long: &Agent, short: &Agent| {
        long.as_str().starts_with(short.as_str()) || long.as_str().ends_with(short.as_str())
    };
    let agent = match (
        body.agent.map(known),
        name.agent.map(known).filter(|agent| is_full_name || is_known(agent)),
    ) {
        (Some(said), Some(named)) if spelt_alike(said.as_str(), named.as_str()) => Some(said),
        // "Claude Code" in the body of CLAUDE's flag.
        (Some(said), Some(named))
            if !(is_known(&said) && is_known(&named))
                && (extends(&said, &named) || extends(&named, &said)) =>
        {
            Some(if is_known(&said) { said } else { named })
        }
        (said, named) => both(place, said, named)?,
    };
    Ok(Parts {
        agent,
        session: both(place, both(place, body.session, name.session)?, place.session)?,
        role: both(place, body.role, name.role)?,
        status: both(place, body.status, name.status)?,
        activity: name.activity.or(body.activity),
    })
}

fn time(labels: &Labels, status: Status) -> Option<Result<Stamp, String>> {
    let keys: Vec<_> = TIME_KEYS
        .iter()
        .copied()
        .filter(|key| status == Status::Running || !key.starts_with("started"))
        .collect();
    let Some(value) = labels.get(&keys) else {
        let is_time = |key: &str| {
            !["deadline", "expire", "expect", "next", "start"].iter().any(|word| key.contains(word))
        };
        let values =
            labels.all.iter().filter(|label| is_time(&label.key)).map(|label| &label.value);
        return labels
            .prose
            .iter()
            .chain(values)
            .take(64)
            .find_map(|text| Some(dates::find(text)?.1));
    };
    let zone =
        labels.get(&["timezone", "tz", "zone"]).map(|zone| format!(" {zone}")).unwrap_or_default();
    let with_date = |cause| {
        labels
            .get(&["date"])
            .map_or(Err(cause), |date| dates::parse(&format!("{date} {value}{zone}")))
    };
    Some(dates::parse(&format!("{value}{zone}")).or_else(with_date))
}

/// The paths under labels such as `artifacts` or `review`, as they are written.
fn artifacts(labels: &Labels) -> Vec<Artifact> {
    let lists_files = |key: &str| ARTIFACT_WORDS.iter().any(|word| key.contains(word));
    let is_to_come = |key: &str| {
        ["expect", "next", "reviewer", "missing"].iter().any(|word| key.contains(word))
            && !key.contains("request")
    };
    let listing = labels.all.iter().filter(|l| {
        (lists_files(&l.key) || lists_files(&l.parent))
            && !is_to_come(&l.key)
            && !is_to_come(&l.parent)
    });
    let entries =
        listing.flat_map(|label| label.value.split([',', ';', '[', ']', '(', ')'])).map(plain);
    let paths = entries.flat_map(|entry| {
        let has_spaces_inside = entry.split(' ').filter(|word| is_path(word)).count() == 1
            && is_path(entry)
            && entry.split(' ').next().is_some_and(|first| first.contains('/'));
        if has_spaces_inside {
            vec![entry]
        } else {
            entry
                .split_whitespace()
                .map(|word| plain(word.trim_end_matches('.')))
                .filter(|word| is_path(word))
                .collect()
        }
    });
    paths.map(|path| Artifact { path: path.to_owned(), sha256: None }).collect()
}

fn is_path(word: &str) -> bool {
    let has_extension = word.rsplit_once('.').is_some_and(|(stem, extension)| {
        stem.len() > 1
            && (1..=11).contains(&extension.len())
            && extension.starts_with(|c: char| c.is_ascii_alphabetic())
            && extension.chars().all(|c| c.is_ascii_alphanumeric())
    });
    (has_extension || word.ends_with('/'))
        && !word.contains(['*', '{', '<'])
        && !word.contains("://")
}
