//! A project held in memory, for hosts with their own storage and for tests.

use std::collections::BTreeMap;
use std::io;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};

use super::change::Write;
use super::digest::{Fingerprint, sha256};
use super::error::Refusal;
use super::files::{Entry, Files, Kind};
use super::path;
use crate::text::json;

const SAVED_FORMAT: u32 = 1;

/// Files in memory. Like git, it keeps no empty folder.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct MemoryFiles {
    /// Each folder's entries by name: a file's bytes, or `None` for a folder.
    folders: BTreeMap<String, BTreeMap<String, Option<Vec<u8>>>>,
}

#[derive(Serialize, Deserialize)]
struct Saved {
    format: u32,
    files: BTreeMap<String, Content>,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Content {
    Text(String),
    Binary { base64: String },
}

fn split(path: &str) -> (&str, &str) {
    (path::parent(path).unwrap_or(""), path::file_name(path))
}

impl MemoryFiles {
    /// An empty project.
    pub fn new() -> Self {
        Self::default()
    }

    /// A file's bytes.
    pub fn get(&self, path: &str) -> Option<&[u8]> {
        let (folder, name) = split(path);
        self.folders.get(folder)?.get(name)?.as_deref()
    }

    /// Writes a file, as an agent would by hand.
    pub fn insert(&mut self, path: &str, content: impl Into<Vec<u8>>) {
        let path = path::resolve("", path);
        let (mut path, mut content) = (path.as_str(), Some(content.into()));
        while let Some(folder) = path::parent(path) {
            let name = path::file_name(path).to_owned();
            if let Some(entries) = self.folders.get_mut(folder) {
                entries.insert(name, content);
                return;
            }
            self.folders.insert(folder.to_owned(), BTreeMap::from([(name, content.take())]));
            path = folder;
        }
    }

    /// Removes a file and returns its bytes.
    pub fn remove(&mut self, path: &str) -> Option<Vec<u8>> {
        self.get(path)?;
        self.unlink(path)
    }

    fn unlink(&mut self, path: &str) -> Option<Vec<u8>> {
        let (folder, name) = split(path);
        let entries = self.folders.get_mut(folder)?;
        let content = entries.remove(name)?;
        if entries.is_empty() {
            self.folders.remove(folder);
            self.unlink(folder);
        }
        content
    }

    /// Every file's path and bytes, folder by folder.
    pub fn iter(&self) -> impl Iterator<Item = (String, &[u8])> {
        self.folders.iter().flat_map(|(folder, entries)| {
            entries.iter().filter_map(move |(name, content)| {
                Some((path::join(folder, name), content.as_deref()?))
            })
        })
    }

    /// Commits a change that was computed from these files.
    pub fn apply(&mut self, change: impl IntoIterator<Item = Write>) -> io::Result<()> {
        change.into_iter().try_for_each(|write| self.apply_one(write))
    }

    fn apply_one(&mut self, write: Write) -> io::Result<()> {
        let stale = |path: &str| io::Error::other(format!("{path} is not as the change expects"));
        match write {
            Write::Publish { path, .. } | Write::Rename { path, .. }
                if self.kind(&path)?.is_some() =>
            {
                return Err(stale(&path));
            }
            Write::Replace { path, text } | Write::Publish { path, text } => {
                self.insert(&path, text)
            }
            Write::Copy { path, from, sha256: expected } => {
                let content = self.get(&from).filter(|content| sha256(content) == expected);
                let content = content.ok_or_else(|| stale(&from))?.to_vec();
                self.insert(&path, content);
            }
            Write::Rename { path, from } => {
                for old in self.iter().map(|(old, _)| old).collect::<Vec<_>>() {
                    if let Some(rest) = path::below(&from, &old) {
                        let content = self.remove(&old).unwrap_or_default();
                        self.insert(&path::join(&path, rest), content);
                    }
                }
            }
            Write::Folder { .. } => {}
        }
        Ok(())
    }

    /// The files as UTF-8 JSON, which [`restore`](Self::restore) reads in every later release.
    pub fn save(&self) -> Vec<u8> {
        let content = |bytes: &[u8]| match str::from_utf8(bytes) {
            Ok(text) => Content::Text(text.to_owned()),
            Err(_) => Content::Binary { base64: BASE64_STANDARD.encode(bytes) },
        };
        let files = self.iter().map(|(path, bytes)| (path, content(bytes))).collect();
        json::compact(&Saved { format: SAVED_FORMAT, files }).into_bytes()
    }

    /// The files that [`save`](Self::save) wrote.
    pub fn restore(saved: &[u8]) -> Result<Self, Refusal> {
        let damaged = |cause: String| Refusal::unreadable("the saved state", cause);
        let saved: Saved = serde_json::from_slice(saved).map_err(|e| damaged(e.to_string()))?;
        if saved.format != SAVED_FORMAT {
            return Err(damaged(format!("format {} needs a newer release", saved.format)));
        }
        let mut files = Self::new();
        for (path, content) in saved.files {
            let bytes = match content {
                Content::Text(text) => text.into_bytes(),
                Content::Binary { base64 } => {
                    BASE64_STANDARD.decode(base64).map_err(|e| damaged(format!("{path}: {e}")))?
                }
            };
            files.insert(&path, bytes);
        }
        Ok(files)
    }
}

impl Files for MemoryFiles {
    fn list(&self, folder: &str) -> io::Result<Vec<Entry>> {
        let entries = self.folders.get(folder).into_iter().flatten();
        let kind = |content: &Option<_>| if content.is_some() { Kind::File } else { Kind::Folder };
        Ok(entries
            .map(|(name, content)| Entry { name: name.clone(), kind: kind(content) })
            .collect())
    }

    fn read(&self, path: &str, limit: u64) -> io::Result<Option<Vec<u8>>> {
        let limit = usize::try_from(limit).unwrap_or(usize::MAX);
        Ok(self.get(path).map(|content| content[..content.len().min(limit)].to_vec()))
    }

    fn digest(&self, path: &str) -> io::Result<Option<Fingerprint>> {
        Ok(self.get(path).map(Fingerprint::of))
    }

    fn kind(&self, path: &str) -> io::Result<Option<Kind>> {
        let folder = || self.folders.contains_key(path).then_some(Kind::Folder);
        Ok(self.get(path).map(|_| Kind::File).or_else(folder))
    }
}
