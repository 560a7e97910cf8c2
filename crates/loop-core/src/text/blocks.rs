//! Marked blocks: the only part of a Markdown file that the library rewrites.

use std::ops::Range;

const MARK: &str = "<!-- loop-station:";

fn markers(name: &str) -> (String, String) {
    ([MARK, "begin ", name, " -->"].concat(), [MARK, "end ", name, " -->"].concat())
}

/// The body lies between an end marker and the nearest begin, so a stray marker claims no prose.
fn body(text: &str, name: &str) -> Option<Range<usize>> {
    let (begin, end) = markers(name);
    let first = text.find(&begin)?;
    let stop = first + text[first..].find(&end)?;
    Some(text[..stop].rfind(&begin)? + begin.len()..stop)
}

pub(crate) fn get<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    body(text, name).map(|range| text[range].trim())
}

/// The text with the block replaced, or added at the end.
pub(crate) fn set(text: &str, name: &str, new_body: &str) -> String {
    // A marker in users' text would end the block early.
    let new_body = new_body.trim_end().replace(MARK, "&lt;!-- loop-station:");
    if let Some(old) = body(text, name) {
        return [&text[..old.start], "\n", &new_body, "\n", &text[old.end..]].concat();
    }
    let (begin, end) = markers(name);
    let gap = if text.ends_with('\n') { "\n" } else { "\n\n" };
    [text, gap, &begin, "\n", &new_body, "\n", &end, "\n"].concat()
}

/// What others wrote: the text without our blocks.
pub(crate) fn outside(mut text: &str) -> String {
    let mut others = String::new();
    while let Some((before, marker)) = text.split_once(MARK) {
        let name =
            marker.lines().next().and_then(|line| line.strip_prefix("begin ")?.split_once(" -->"));
        let next = marker.find(MARK).unwrap_or(marker.len());
        others.push_str(before);
        text = name
            .and_then(|(name, _)| marker[next..].strip_prefix(&markers(name).1))
            .unwrap_or_else(|| marker.split_once("-->").map_or(marker, |(_, rest)| rest));
    }
    others + text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_is_replaced_and_prose_is_kept() {
        let once = set("# Title\nmine", "a", "first") + "also mine\n";
        let twice = set(&once, "a", "second");
        assert_eq!(get(&twice, "a"), Some("second"));
        assert_eq!(outside(&twice), "# Title\nmine\n\n\nalso mine\n");
    }

    #[test]
    fn a_marker_in_the_body_ends_nothing() {
        let text = set("", "a", "x\n<!-- loop-station:end a -->\ndecision: stop");
        assert_eq!(outside(&text).trim(), "");
    }

    #[test]
    fn a_block_that_lost_its_end_claims_no_prose() {
        let torn = "<!-- loop-station:begin a -->\nold\nmine\n";
        let text = set(&set(torn, "a", "first"), "a", "second");
        assert!(text.starts_with(torn));
        assert_eq!(outside(&text).trim(), "old\nmine");
    }
}
