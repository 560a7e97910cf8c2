//! A lane for each agent, with its work and its waiting along the clock.

use maud::{Markup, html};

use super::words::{day, length, moment, percent};
use super::{legend, panel};
use crate::kernel::name::Agent;
use crate::report::activity::{Activity, Stretch};
use crate::report::history::Row;
use crate::{Span, Timestamp};

/// So many sessions can be told apart in one figure.
const CLOSE_UP: usize = 12;
const MOST_LANES: usize = 16;

impl Activity {
    fn class_and_name(self) -> (&'static str, &'static str) {
        match self {
            Self::Executing => ("executing", "Executing"),
            Self::Supervising => ("supervising", "Checking and deciding"),
            Self::Reviewing => ("reviewing", "Reviewing"),
            Self::Waiting => ("waiting", "Waiting for review"),
            Self::Silent => ("silent", "Asked, no answer"),
        }
    }
}

/// Places times across the figure. A lull far longer than a session is cut short, or a loop
/// that rested over a weekend would be two slivers.
struct Clock {
    /// Every time at which something began or ended, with its distance from the first.
    marks: Vec<(Timestamp, f64)>,
    /// The lulls that were cut, by their ends.
    cuts: Vec<(Timestamp, Timestamp)>,
}

impl Clock {
    fn new(rows: &[Row]) -> Self {
        let mut times: Vec<_> = stretches(rows).flat_map(|one| [one.from, one.to]).collect();
        times.sort_unstable();
        times.dedup();
        let mut lengths: Vec<_> = rows.iter().filter_map(Row::length).collect();
        lengths.sort_unstable();
        let usual = lengths.get(lengths.len() / 2).map_or(0.0, |span| span.as_secs_f64());
        let longest = usual.max(60.0) * (rows.len() as f64).max(4.0);
        let (mut marks, mut cuts) = (Vec::<(Timestamp, f64)>::new(), Vec::new());
        for time in times {
            let (before, distance) = marks.last().copied().unwrap_or((time, 0.0));
            let mut lull = time.since(before).as_secs_f64();
            if lull > longest {
                cuts.push((before, time));
                lull = usual.max(1.0) * (rows.len() as f64 / 8.0).max(0.5);
            }
            marks.push((time, distance + lull));
        }
        Self { marks, cuts }
    }

    /// From 0 to 1, for a time that is one of the marks.
    fn place(&self, time: Timestamp) -> f64 {
        let index = self.marks.partition_point(|(mark, _)| *mark < time);
        let distance = |mark: Option<&(Timestamp, f64)>| mark.map_or(0.0, |(_, far)| *far);
        distance(self.marks.get(index)) / distance(self.marks.last()).max(1e-6)
    }

    fn between(&self, from: Timestamp, to: Timestamp) -> (String, String) {
        (percent(self.place(from)), percent(self.place(to) - self.place(from)))
    }

    /// The first and last times, and between them the first after each quarter.
    fn labels(&self) -> Vec<(f64, String)> {
        let (Some((first, _)), Some((last, _))) = (self.marks.first(), self.marks.last()) else {
            return Vec::new();
        };
        let mut times = vec![*first];
        for quarter in [0.25, 0.5, 0.75] {
            let mut marks = self.marks.iter().map(|(time, _)| *time);
            times.extend(marks.find(|time| (self.place(*time) - quarter).abs() < 0.05));
        }
        times.extend((last > first).then_some(*last));
        let label = |time: Timestamp| {
            let (hour, minute, second) = time.calendar().as_hms();
            match last.since(*first) {
                whole if whole < Span::from_secs(1200) => {
                    format!("{hour:02}:{minute:02}:{second:02}")
                }
                _ if day(*first) == day(*last) => format!("{hour:02}:{minute:02}"),
                _ => format!("{} {hour:02}:{minute:02}", day(time)),
            }
        };
        times.into_iter().map(|time| (self.place(time), label(time))).collect()
    }
}

impl Row {
    fn began(&self) -> Option<Timestamp> {
        self.stretches.iter().map(|one| one.from).min()
    }

    /// From its first signal to its last.
    pub(super) fn length(&self) -> Option<Span> {
        let ends = self.stretches.iter().map(|one| if one.is_open { one.from } else { one.to });
        Some(ends.max()?.since(self.began()?)).filter(|span| *span > Span::default())
    }
}

fn stretches(rows: &[Row]) -> impl Iterator<Item = &Stretch> {
    rows.iter().flat_map(|row| &row.stretches)
}

pub(super) fn section(rows: &[Row]) -> Markup {
    let mut activities: Vec<_> = stretches(rows).map(|one| one.activity).collect();
    activities.sort_unstable();
    activities.dedup();
    let latest = &rows[rows.len().saturating_sub(CLOSE_UP)..];
    let body = html! {
        @if activities.is_empty() {
            p.note { "No signal gives a time of day, so there is no timeline." }
        } @else {
            (figure(rows))
            @if rows.len() > 2 * CLOSE_UP && stretches(latest).next().is_some() {
                h3 { "The last " (CLOSE_UP) " sessions" }
                (figure(latest))
            }
        }
    };
    let marks = legend(activities.into_iter().map(Activity::class_and_name));
    panel("timeline", "Who worked, who waited", marks, body)
}

fn figure(rows: &[Row]) -> Markup {
    let clock = Clock::new(rows);
    let mut agents: Vec<&Agent> = Vec::new();
    for stretch in stretches(rows) {
        agents.extend((!agents.contains(&&stretch.agent)).then_some(&stretch.agent));
    }
    let mut starts: Vec<(f64, u32)> = Vec::new();
    for (row, began) in rows.iter().filter_map(|row| Some((row, row.began()?))) {
        let (place, room) = (clock.place(began), if row.number < 100 { 0.055 } else { 0.09 });
        let has_room = place < 0.97 && starts.last().is_none_or(|(last, _)| place - last > room);
        starts.extend(has_room.then_some((place, row.number)));
    }
    html! {
        figure.timeline.dense[rows.len() > 2 * CLOSE_UP] {
            span.note { "Session" }
            div.starts { @for (place, number) in starts {
                a href={ "#session-" (number) } style={ "left:" (percent(place)) } { (number) }
            } }
            @for agent in agents.iter().take(MOST_LANES) { (lane(rows, agent, &clock)) }
            span.note { "UTC" }
            div.ticks.times { @for (place, label) in clock.labels() {
                span style={ "left:" (percent(place)) } { (label) }
            } }
        }
        @if !clock.cuts.is_empty() {
            @let lulls = clock.cuts.iter().map(|(from, to)| to.since(*from));
            p.note { "Not to scale between the dotted lines: " (total(lulls)) " without a step." }
        }
        @if agents.len() > MOST_LANES {
            p.note { "Only the first " (MOST_LANES) " of " (agents.len()) " agents are shown." }
        }
    }
}

fn total(spans: impl Iterator<Item = Span>) -> String {
    length(spans.map(std::time::Duration::from).sum::<std::time::Duration>().into())
}

fn lane(rows: &[Row], agent: &Agent, clock: &Clock) -> Markup {
    let own = || {
        let all = rows.iter().flat_map(|row| row.stretches.iter().map(|one| (row.number, one)));
        all.filter(|(_, one)| one.agent == *agent)
    };
    // A stretch that nothing has ended may be a dead agent's, so it does not count as work.
    let sums = [
        ("worked", Activity::Executing..=Activity::Reviewing),
        ("waited", Activity::Waiting..=Activity::Waiting),
        ("silent", Activity::Silent..=Activity::Silent),
    ];
    let sums = sums.into_iter().filter_map(|(verb, kinds)| {
        let ended = own().filter(|(_, one)| kinds.contains(&one.activity) && !one.is_open);
        let mut spans = ended.map(|(_, one)| one.length()).peekable();
        spans.peek().is_some().then(|| format!("{verb} {}", total(spans)))
    });
    html! {
        div.who { b title=(agent) { (agent) } small { (sums.collect::<Vec<_>>().join(", ")) } }
        svg.lane role="img" aria-label={ "What " (agent) " did" } {
            @for (number, one) in own() {
                @let (class, name) = one.activity.class_and_name();
                @let (x, width) = clock.between(one.from, one.to);
                @let tip = html! { title {
                    "Session " (number) ": " (name.to_lowercase()) " for " (length(one.length()))
                    @if one.is_open { " so far" } ", from " (moment(one.from))
                } };
                @if one.from == one.to {
                    line class=(class) x1=(x) x2=(x) y2="100%" { (tip) }
                } @else {
                    rect class={ (class) @if one.is_open { " open" } } x=(x) width=(width) height="100%" { (tip) }
                }
            }
            @for end in clock.cuts.iter().flat_map(|(from, to)| [from, to]) {
                @let x = percent(clock.place(*end));
                line.cut x1=(x) x2=(x) y2="100%" {}
            }
        }
    }
}
