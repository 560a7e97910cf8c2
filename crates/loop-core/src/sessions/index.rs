//! Which sessions exist, under whatever names their folders have.

use crate::flags::{Flag, Place};
use crate::frame::Frame;
use crate::kernel::draft::Draft;
use crate::kernel::error::Result;
use crate::kernel::path;
use crate::station::layout::{FLAGS, SESSIONS, session_folder, session_number};
use crate::{Finding, Kind};

#[derive(Default)]
pub(super) struct Index {
    pub numbers: Vec<u32>,
    /// Session folders whose names are not the usual ones, with their area.
    odd_folders: Vec<(u32, &'static str, String)>,
    /// Signals that lie directly in `flags/`.
    pub loose: Vec<Flag>,
    pub notes: Vec<Finding>,
}

fn is_usual(name: &str) -> bool {
    name.strip_prefix("session_")
        .is_some_and(|digits| digits.len() == 3 || (digits.len() > 3 && !digits.starts_with('0')))
}

impl Index {
    pub fn read(draft: &Draft, frame: &Frame) -> Result<Self> {
        let mut index = Self::default();
        let mut loose_files = Vec::new();
        for area in [FLAGS, SESSIONS] {
            let folder = draft.in_loop(area);
            for entry in draft.files.list(&folder)? {
                match session_number(&entry.name).filter(|_| entry.kind != Kind::File) {
                    Some(number) => {
                        index.numbers.push(number);
                        index.odd_folders.extend(
                            (!is_usual(&entry.name))
                                .then(|| (number, area, path::join(&folder, &entry.name))),
                        );
                    }
                    None if area == FLAGS && entry.kind != Kind::Folder => {
                        loose_files.push(path::join(&folder, &entry.name))
                    }
                    None => {}
                }
            }
        }
        loose_files.sort();
        let reviewers: Vec<_> = frame.terms().reviewers().cloned().collect();
        for path in &loose_files {
            let place = Place {
                path,
                session: None,
                reviewers: &reviewers,
                loop_id: frame.loop_id(),
                needs_labels: false,
            };
            index.loose.extend(super::load::read_signals(draft, &place, &mut index.notes));
        }
        index.numbers.extend(index.loose.iter().map(|flag| flag.session));
        index.numbers.sort();
        index.numbers.dedup();
        index.odd_folders.sort();
        Ok(index)
    }

    /// A session's folders in an area: any with an unusual name, then the usual one.
    pub fn folders(&self, draft: &Draft, area: &str, number: u32) -> Vec<String> {
        let odd = self
            .odd_folders
            .iter()
            .filter(|(n, a, _)| (*n, *a) == (number, area))
            .map(|(.., folder)| folder.clone());
        odd.chain([session_folder(draft, area, number)]).collect()
    }
}
