//! `audit`: every signal held to the rules as they stood for it, and every hash checked.

use std::collections::{BTreeMap, BTreeSet};

use super::layout::*;
use crate::commands::{ApprovalKind, Audit, SignalStatus as Status};
use crate::flags::{Flag, Link};
use crate::gates::{self, Past};
use crate::kernel::draft::Draft;
use crate::kernel::error::Result;
use crate::kernel::path;
use crate::sessions::{Loop, Session, Totals};
use crate::summaries::Ledger;
use crate::text::dates::Stamp;
use crate::text::json;
use crate::{Code, Error, Finding, Severity, evidence, variants};

const ACCEPT: &str = "`loop-station approve --kind history --by NAME --reason TEXT`";

struct Auditor<'a> {
    draft: &'a Draft<'a>,
    this: &'a Loop,
    ledger: Ledger,
    /// Each with the content that it is about, so that accepting it accepts no later change.
    findings: Vec<(Finding, String)>,
    /// A file that several flags list is hashed once.
    hashes: BTreeMap<String, Option<String>>,
    samples: BTreeSet<(u32, String)>,
    /// The `head` that is still to be found.
    head: Option<String>,
}

pub(super) fn audit(draft: &Draft, command: &Audit) -> Result<Vec<Finding>> {
    findings(draft, &Loop::open(draft)?, command.head.as_deref(), |_| Ok(()))
}

/// The findings, with each session shown to `visit` on the way.
pub(crate) fn findings(
    draft: &Draft,
    this: &Loop,
    head: Option<&str>,
    visit: impl FnMut(&Session) -> Result<()>,
) -> Result<Vec<Finding>> {
    let finish = |(mut finding, content): (Finding, String)| {
        if is_for_user(&finding) {
            finding.repaired = this.frame.has_accepted(&gates::fingerprint(&finding, &content));
            finding.hint = if finding.hint.contains(ACCEPT) {
                finding.hint
            } else {
                format!("{} Or the user accepts it as it stands: {ACCEPT}.", finding.hint)
            };
        }
        finding
    };
    let (found, unknown_head) = examine(draft, this, head, visit)?;
    let lost = |head| {
        Finding::new(
            Code::HistoryBroken,
            format!("the head {head} is not in this history"),
            "Records were edited or removed since it was taken. Compare with a copy.",
        )
    };
    Ok(found.into_iter().map(finish).chain(unknown_head.map(lost)).collect())
}

/// The fingerprints of the errors that only the user can accept, and has not yet.
pub(crate) fn errors_to_accept(draft: &Draft, this: &Loop) -> Result<Vec<String>> {
    let (found, _) = examine(draft, this, None, |_| Ok(()))?;
    let open = found
        .iter()
        .filter(|(finding, _)| is_for_user(finding))
        .map(|(finding, content)| gates::fingerprint(finding, content));
    Ok(open
        .filter(|fingerprint| !this.frame.has_accepted(fingerprint))
        .collect::<BTreeSet<_>>()
        .into_iter()
        .collect())
}

fn is_for_user(finding: &Finding) -> bool {
    let is_frames =
        matches!(finding.code, Code::FrameChanged | Code::FrameIncomplete | Code::FrameNotLocked);
    finding.severity == Severity::Error && !gates::is_fault_of_order(finding.code) && !is_frames
}

type Examined = (Vec<(Finding, String)>, Option<String>);

fn examine(
    draft: &Draft,
    this: &Loop,
    head: Option<&str>,
    mut visit: impl FnMut(&Session) -> Result<()>,
) -> Result<Examined> {
    let mut auditor = Auditor {
        draft,
        this,
        ledger: Ledger::read(draft)?,
        findings: Vec::new(),
        hashes: BTreeMap::new(),
        samples: evidence::all_files(draft)?.into_iter().collect(),
        head: head.map(|head| head.trim().to_lowercase()),
    };
    let (mut previous, mut totals, mut is_summed) = (None, Totals::default(), true);
    let current = this.current(draft)?;
    for number in this.numbers() {
        let session = match this.session(draft, *number) {
            Err(Error::Refused(damage)) => {
                auditor.add(Finding::from(damage).in_session(*number));
                continue;
            }
            read => read?,
        };
        let errors_before = auditor.findings.len();
        auditor.links(
            session.flags.iter().flat_map(|flag| {
                flag.follows.iter().map(|link| (link, flag.found.source.as_str()))
            }),
            Some(*number),
        )?;
        auditor.records(&session)?;
        // Totals cannot be expected to add up over records that are known to be damaged.
        is_summed &= !session.is_lost
            && !auditor.findings[errors_before..]
                .iter()
                .any(|(finding, _)| finding.code == Code::HistoryBroken);
        let is_followed = current.as_ref().is_some_and(|current| current.number > *number);
        totals = auditor.rules(&session, previous.as_ref(), totals, is_followed)?;
        if let Some(recorded) = session.recorded_totals() {
            auditor.totals(&session, recorded, Some(&totals).filter(|_| is_summed));
            (totals, is_summed) = (recorded.clone(), true);
        }
        visit(&session)?;
        previous = Some(session).filter(Session::has_started).or(previous);
    }
    auditor.frame(current.as_ref())?;
    Ok((auditor.findings, auditor.head))
}

impl Auditor<'_> {
    fn add(&mut self, finding: Finding) {
        self.findings.push((finding, String::new()));
    }

    fn hash(&mut self, file: &str) -> Result<Option<String>> {
        if let Some(known) = self.hashes.get(file) {
            return Ok(known.clone());
        }
        let hash = self.draft.digest(file).map(|found| found.map(|found| found.sha256)).or_else(
            |fault| match fault {
                // A record that cannot be read is reported like one that is gone.
                Error::Io(_) if path::below(self.draft.folder(), file).is_some() => Ok(None),
                fault => Err(fault),
            },
        )?;
        self.hashes.insert(file.to_owned(), hash.clone());
        Ok(hash)
    }

    fn frame(&mut self, current: Option<&Session>) -> Result<()> {
        let (draft, frame) = (self.draft, &self.this.frame);
        frame.faults(draft, current).into_iter().for_each(|fault| self.add(fault.into()));
        if let Some(missing) =
            frame.terms().incomplete(true).filter(|_| frame.terms().incomplete(false).is_none())
        {
            self.add(Finding::from(missing).at(draft.in_loop(CONTRACT)).warning());
        }
        for approval in frame.given(ApprovalKind::Frame).filter(|approval| approval.terms.is_some())
        {
            let message =
                format!("the frame was changed, and {} approved: {}", approval.by, approval.reason);
            let finding = Finding::new(Code::FrameChanged, message, "Nothing more is needed.")
                .at(draft.in_loop(CONTRACT));
            self.add(Finding { session: approval.session, repaired: true, ..finding });
        }
        let path = draft.in_loop(APPROVALS);
        for approval in &frame.approvals {
            self.head.take_if(|head| *head == approval.sha256);
            self.links(approval.follows.iter().map(|link| (link, &*path)), approval.session)?;
            if approval.terms.as_ref().is_some_and(|terms| !approval.holds(terms)) {
                let finding = Finding::new(
                    Code::HistoryBroken,
                    "the locked terms were edited",
                    "Put back an intact copy.",
                )
                .at(&path);
                self.findings.push((finding, approval.sha256.clone()));
            }
        }
        self.this.stray_notes().iter().for_each(|note| self.add(note.clone()));
        Ok(())
    }

    /// Each link, with the file that holds it.
    fn links<'l>(
        &mut self,
        links: impl Iterator<Item = (&'l Link, &'l str)>,
        session: Option<u32>,
    ) -> Result<()> {
        for (link, holder) in links {
            let now = match path::file_name(&link.path) {
                APPROVALS => self
                    .this
                    .frame
                    .approvals
                    .iter()
                    .find(|approval| approval.sha256 == link.sha256)
                    .map(|found| found.sha256.clone()),
                _ => self.hash(&link.path)?,
            };
            if now.as_ref() != Some(&link.sha256) {
                let fate = if now.is_some() {
                    "was edited"
                } else {
                    "is gone, or no longer holds the record"
                };
                let finding = Finding::new(
                    Code::HistoryBroken,
                    format!("{} {fate}, which {} follows", link.path, path::file_name(holder)),
                    "Put back the original.",
                );
                self.findings.push((
                    Finding { session, ..finding.at(&link.path) },
                    now.unwrap_or_else(|| link.sha256.clone()),
                ));
            }
        }
        Ok(())
    }

    fn records(&mut self, session: &Session) -> Result<()> {
        let (draft, number) = (self.draft, session.number);
        session.notes.iter().for_each(|note| self.add(note.clone()));
        if session.is_lost {
            self.add(gates::lost_session(session));
        }
        variants::findings(draft, session)?.into_iter().for_each(|finding| self.add(finding));
        if let Some(stale) = self.ledger.fault(draft, number).filter(|_| session.is_closed()) {
            self.add(Finding::from(stale).in_session(number).warning());
        }
        for flag in &session.flags {
            self.head.take_if(|head| flag.found.files.iter().any(|file| file.sha256 == *head));
            self.artifacts(session, flag)?;
            self.remarks(session, flag)?;
        }
        if let Some(closing) = session.flags.iter().rfind(|flag| flag.closes() && flag.is_sealed())
        {
            let mut files: Vec<_> = self
                .samples
                .range((number, String::new())..(number + 1, String::new()))
                .map(|(_, file)| file.clone())
                .collect();
            files.retain(|file| !closing.artifacts.iter().any(|artifact| artifact.path == *file));
            for file in files {
                let finding = Finding::new(
                    Code::ArtifactChanged,
                    format!("{file} was added after its session closed"),
                    "Remove it.",
                );
                let content = self.hash(&file)?.unwrap_or_default();
                self.findings.push((finding.at(file).in_session(number), content));
            }
        }
        Ok(())
    }

    fn artifacts(&mut self, session: &Session, flag: &Flag) -> Result<()> {
        for (file, then) in flag
            .artifacts
            .iter()
            .filter_map(|artifact| Some((&artifact.path, artifact.sha256.as_ref()?)))
        {
            let Some(now) = self.hash(file)?.filter(|now| now != then) else { continue };
            let is_in = |area| path::below(&self.draft.in_loop(area), file).is_some();
            let is_record = is_in(REVIEWS)
                || is_in(MEASUREMENTS)
                || (is_in(SESSIONS) && is_session_record(path::file_name(file)));
            let finding = Finding::new(
                Code::ArtifactChanged,
                format!("{file} differs from its hash in {}", flag.name()),
                "Put back the original.",
            );
            let finding = Finding {
                agent: Some(flag.agent.to_string()),
                ..finding.at(file).in_session(session.number)
            };
            self.findings.push((if is_record { finding } else { finding.warning() }, now));
        }
        Ok(())
    }

    fn remarks(&mut self, session: &Session, flag: &Flag) -> Result<()> {
        let about = |finding: Finding| Finding {
            agent: Some(flag.agent.to_string()),
            ..finding.at(&flag.found.source).in_session(session.number).warning()
        };
        if let Some(stamp) =
            flag.found.stamp.filter(|stamp| stamp.compare(Stamp::exact(self.draft.now)).is_gt())
        {
            self.add(about(Finding::new(
                Code::FutureTime,
                format!("{} is dated {}, which is ahead of now", flag.name(), stamp.at),
                "Check that agent's clock, and write times with their zone.",
            )));
        }
        if flag.is_reviewers()
            && flag.status == Status::Done
            && !flag.found.mentions_summaries
            && let Some(review) = gates::find_review(self.draft, session, flag)?
            && !self.draft.glance(&review, 1 << 20)?.is_some_and(|bytes| {
                crate::text::decode_lossy(&bytes).to_lowercase().contains("summar")
            })
        {
            let message =
                format!("{}'s review does not say whether the summaries were updated", flag.agent);
            self.add(about(Finding::new(
                Code::SummariesStale,
                message,
                "`loop-station review` updates them itself.",
            )));
        }
        Ok(())
    }

    /// Holds a session's signals to the gates, and returns the totals through it.
    fn rules(
        &mut self,
        session: &Session,
        previous: Option<&Session>,
        totals: Totals,
        is_followed: bool,
    ) -> Result<Totals> {
        let past = Past::new(previous, session, totals);
        let checked = gates::session_faults(self.draft, &self.this.frame, session, &past);
        let summed = past.totals.clone().plus(self.draft, &self.this.frame, session);
        let (faults, totals) = match checked.and_then(|faults| Ok((faults, summed?))) {
            Err(Error::Refused(damage)) => {
                self.add(Finding::from(damage).in_session(session.number));
                return Ok(past.totals.plus_spending(session));
            }
            other => other?,
        };
        for mut finding in faults.into_iter().filter_map(|fault| fault.into_finding(session)) {
            let mut to_repair = session;
            match (finding.code, previous) {
                (Code::PrematureStop, _) => finding.repaired |= is_followed,
                (Code::SessionOpen, Some(previous)) => {
                    finding.repaired |=
                        previous.flags.iter().any(|flag| flag.status == Status::Repaired);
                    to_repair = if previous.is_closed() { session } else { previous };
                }
                _ => {}
            }
            if gates::is_fault_of_order(finding.code) && finding.severity == Severity::Error {
                let agent = to_repair.worker().map_or("NAME", |agent| agent.as_str());
                finding.hint = format!(
                    "Once its reviewers are settled: `loop-station repair --agent {agent} --session {} --reason TEXT`.",
                    to_repair.number
                );
            }
            self.add(finding);
        }
        Ok(totals)
    }

    fn totals(&mut self, session: &Session, recorded: &Totals, recomputed: Option<&Totals>) {
        if recomputed.is_some_and(|recomputed| !recomputed.agrees_with(recorded)) {
            let message = format!(
                "the totals that close session {} do not follow from the sessions before",
                session.number
            );
            let finding = Finding::new(
                Code::HistoryBroken,
                message,
                "Put back the records that were edited.",
            );
            let closing = session
                .flags
                .iter()
                .rfind(|flag| flag.closes())
                .map_or("", |flag| &flag.found.source);
            self.findings
                .push((finding.at(closing).in_session(session.number), json::compact(recorded)));
        }
    }
}

fn is_session_record(name: &str) -> bool {
    let name = name.to_lowercase();
    name.ends_with(".md")
        && ["report", "proposal", "analysis", "decision"].iter().any(|kind| name.contains(kind))
}
