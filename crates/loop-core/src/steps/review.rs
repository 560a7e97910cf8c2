//! `review`: the reviewer's step.

use super::{Step, excerpt, filled};
use crate::Code;
use crate::commands::{Review, Role, SignalStatus as Status};
use crate::flags::{Flag, flag_name};
use crate::gates;
use crate::kernel::draft::Draft;
use crate::kernel::error::{Result, require};
use crate::replies::StepReply;
use crate::sessions::Session;
use crate::station::layout::{BRIEF, REVIEWS, ROLLUP, TREND, session_folder};
use crate::summaries::{self, Conclusion};
use crate::text::markdown::{has_substance, inline};

pub(crate) fn review(draft: &mut Draft, command: &Review) -> Result<StepReply> {
    let mut step = Step::begin(draft, &command.agent, command.session)?;
    step.identify(&("review", &command.text, &command.recommend, &command.brief, &command.trend));
    if command.advisory {
        return step.advise(command);
    }
    if command.session.is_none() {
        step.find_session_under_review()?;
    }
    if let Some(reply) = step.retry() {
        return Ok(reply);
    }
    let role = step.requested_role();
    let view = step.session.view_now(step.draft.now);
    let done_by_hand = view
        .reviewers_signals(&step.agent)
        .find(|flag| flag.status == Status::Done && !flag.is_sealed())
        .cloned();
    let mut flag = step.flag(role, Status::Done);
    let written =
        gates::find_review(step.draft, &step.session, done_by_hand.as_ref().unwrap_or(&flag))?;
    let name = flag_name(&step.agent, flag.session, role, Status::Done);
    let path = written.clone().unwrap_or_else(|| {
        format!("{}/{name}.md", session_folder(step.draft, REVIEWS, flag.session))
    });
    if command.text.as_deref().is_some_and(has_substance) {
        step.write_review(&path, command)?;
    }
    if done_by_hand.is_some()
        && written.is_some()
        && command.text.is_some()
        && step.draft.is_unchanged()
    {
        return Ok(step.repeated(&path));
    }
    step.admit()?;

    let recommend = filled(&command.recommend).map(str::to_owned);
    let recommend = recommend
        .map_or_else(|| Ok::<_, crate::Error>(summaries::gist(&step.draft.prose(&path)?)), Ok)?;
    let conclusion = Conclusion {
        recommend: &recommend,
        brief: filled(&command.brief),
        trend: filled(&command.trend),
        review: &path,
    };
    summaries::after_review(step.draft, &step.agent, flag.session, &conclusion)?;
    if done_by_hand.is_some() && written.is_none() {
        return step.complete_flag(path);
    }
    step.ensure_running(role);
    flag = step.flag(role, Status::Done);
    flag.artifacts = step.hashed(vec![path], &[])?;
    flag.see_also = [ROLLUP, TREND, BRIEF].map(|name| step.draft.in_loop(name)).into();
    flag.recommend = Some(excerpt(&recommend));
    flag.next_agent = step.session.worker().cloned().into_iter().collect();
    step.session.push(flag);
    step.finish()
}

impl Step<'_, '_> {
    /// Moves to the previous session if the reviewer is still on it, or is repeating its late review.
    pub(super) fn find_session_under_review(&mut self) -> Result<()> {
        let own = |session: &'_ Session| -> Vec<Flag> {
            let signals =
                session.flags.iter().filter(|flag| flag.is_reviewers() && flag.agent == self.agent);
            signals
                .filter(|flag| flag.status == Status::Running || flag.is_result())
                .cloned()
                .collect()
        };
        if own(&self.session).is_empty()
            && let Some(previous) = self.this.before(self.draft, self.session.number)?
        {
            let signals = own(&previous);
            let is_unanswered = !signals.is_empty() && !signals.iter().any(Flag::is_result);
            let mut after_close = previous.flags.iter().skip_while(|flag| !flag.closes());
            if is_unanswered
                || after_close.any(|flag| {
                    flag.is_review_result()
                        && flag.agent == self.agent
                        && flag.command == self.command
                })
            {
                self.move_to(previous.number)?;
            }
        }
        Ok(())
    }

    fn requested_role(&self) -> Role {
        let requests = self.session.view_now(self.draft.now).requests(self.this.frame.terms());
        requests
            .iter()
            .find(|request| request.agent == self.agent)
            .map_or(Role::Reviewer, |request| request.role)
    }

    fn write_review(&mut self, path: &str, command: &Review) -> Result<()> {
        let mut text = command.text.clone().unwrap_or_default();
        if let Some(recommend) = filled(&command.recommend) {
            text = format!("{}\n\n- Recommendation: {}", text.trim_end(), inline(recommend));
        }
        let kind = if command.advisory { "Advisory review" } else { "Review" };
        text += if command.advisory { "" } else { "\n- Summary updates: complete" };
        self.draft.set_block(
            path,
            &format!("{kind} by {}: session {:03}", self.agent, self.session.number),
            "text",
            &text,
        )
    }

    /// A DONE written by hand gets the review that it lacked, and no second flag.
    fn complete_flag(mut self, path: String) -> Result<StepReply> {
        if gates::is_blank(self.draft, &path)? {
            self.refuse(
                Code::MissingArtifact,
                format!("{path} is absent, blank or only headings"),
                "Write the file, or give its text with --text.",
            );
        }
        self.settle()?;
        self.draft.commit_with(&path);
        Ok(StepReply { session: self.session.number, path, repeated: false })
    }

    fn advise(mut self, command: &Review) -> Result<StepReply> {
        require!(
            command.text.as_deref().is_some_and(has_substance),
            "an advisory review needs its text"
        );
        let (session, agent) = (self.session.number, &self.agent);
        let path = format!(
            "{}/{agent}-SESSION{session:03}-ADVISORY-{}.md",
            session_folder(self.draft, REVIEWS, session),
            &self.command[..8]
        );
        if self.draft.exists(&path)? {
            return Ok(self.repeated(&path));
        }
        self.this.frame.check_clock(self.draft)?;
        self.write_review(&path, command)?;
        Ok(StepReply { session, path, repeated: false })
    }
}
