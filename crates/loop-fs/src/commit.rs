//! Committing a change so that a crash leaves it either done or repeatable.
//!
//! All new content goes to hidden files first and is synced at once, so a full disk shows before
//! any name changes. The renames follow in order, with the folders synced at each commit point.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::thread;

use loop_core::{Files, Write};
use tempfile::TempPath;

use crate::folder::{Folder, about, portable};

/// How many files are open and syncing at once.
const OVERLAP: usize = 16;

/// The caller holds the lock.
pub(crate) fn commit(folder: &Folder, change: &[Write]) -> io::Result<()> {
    let mut commit = Commit::new(folder);
    let prepared = change.iter().map(|write| commit.prepare(write).map_err(about(write.path())));
    let prepared = prepared.collect::<io::Result<Vec<_>>>()?;
    commit.sync_files()?;
    for (index, (write, (target, hidden))) in change.iter().zip(prepared).enumerate() {
        if matches!(write, Write::Publish { .. } | Write::Rename { .. })
            || index + 1 == change.len()
        {
            commit.sync_folders()?;
        }
        commit.show(write, &target, hidden).map_err(about(write.path()))?;
    }
    commit.sync_folders()
}

/// Writes new files of any content, in no particular order.
pub(crate) fn commit_files(folder: &Folder, files: &[(String, &[u8])]) -> io::Result<()> {
    let mut commit = Commit::new(folder);
    let prepare = |(path, content): &(String, &[u8])| {
        commit.fill(&folder.path(path), &mut &**content, None, true).map_err(about(path))
    };
    let prepared = files.iter().map(prepare).collect::<io::Result<Vec<_>>>()?;
    commit.sync_files()?;
    for ((path, _), hidden) in files.iter().zip(prepared) {
        hidden
            .persist_noclobber(folder.path(path))
            .map_err(io::Error::from)
            .map_err(about(path))?;
        commit.unsynced_folders.insert(parent(&folder.path(path)).to_owned());
    }
    commit.sync_folders()
}

struct Commit<'a> {
    folder: &'a Folder<'a>,
    unsynced_files: Vec<File>,
    unsynced_folders: BTreeSet<PathBuf>,
}

fn needs_sync(write: &Write) -> bool {
    !matches!(write, Write::Replace { regenerable: true, .. })
}

fn parent(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

impl<'a> Commit<'a> {
    fn new(folder: &'a Folder<'a>) -> Self {
        Self { folder, unsynced_files: Vec::new(), unsynced_folders: BTreeSet::new() }
    }

    /// The write's target, and the hidden file that holds its content.
    fn prepare(&mut self, write: &Write) -> io::Result<(PathBuf, Option<TempPath>)> {
        // A file that is a link is written through it; the kernel has checked where it leads.
        let target = self.folder.path(&self.folder.real_path(write.path()));
        let hidden = match write {
            Write::Publish { text, .. } => self.fill(&target, &mut text.as_bytes(), None, true)?,
            Write::Replace { text, .. } => {
                self.fill(&target, &mut text.as_bytes(), Some(&target), needs_sync(write))?
            }
            Write::Copy { from, sha256, .. } => {
                let original = self.folder.path(from);
                let hidden =
                    self.fill(&target, &mut File::open(&original)?, Some(&original), true)?;
                if self.folder.digest(&portable(&hidden))?.is_none_or(|copy| copy.sha256 != *sha256)
                {
                    return Err(io::Error::other(format!("{from} changed while it was copied")));
                }
                hidden
            }
            Write::Rename { .. } | Write::Folder { .. } => return Ok((target, None)),
        };
        Ok((target, Some(hidden)))
    }

    /// Puts content in a hidden file beside its target, with the permissions of `like`.
    fn fill(
        &mut self,
        target: &Path,
        content: &mut impl io::Read,
        like: Option<&Path>,
        sync: bool,
    ) -> io::Result<TempPath> {
        // Under the lock the name can be fixed, so a retry clears what a crash left.
        let name = target.file_name().unwrap_or_default().to_string_lossy();
        let name = &name[name.ceil_char_boundary(name.len().saturating_sub(240))..];
        let hidden = target.with_file_name(format!(".{name}.tmp"));
        let mut file = self.create(&hidden)?;
        let hidden = TempPath::try_from_path(hidden)?;
        io::copy(content, &mut file)?;
        if let Some(original) = like.and_then(|path| fs::metadata(path).ok()) {
            file.set_permissions(original.permissions())?;
        }
        self.unsynced_files.extend(sync.then_some(file));
        if self.unsynced_files.len() == OVERLAP {
            self.sync_files()?;
        }
        Ok(hidden)
    }

    /// Never opens what is already there, which could be a link or a pipe.
    fn create(&mut self, path: &Path) -> io::Result<File> {
        match File::create_new(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => self.make_folder(parent(path))?,
            Err(error) if error.kind() == ErrorKind::AlreadyExists => fs::remove_file(path)?,
            result => return result,
        }
        File::create_new(path)
    }

    fn make_folder(&mut self, path: &Path) -> io::Result<()> {
        let missing = path.ancestors().take_while(|folder| !folder.exists());
        self.unsynced_folders.extend(missing.map(|folder| parent(folder).to_owned()));
        fs::create_dir_all(path)
    }

    fn show(&mut self, write: &Write, target: &Path, hidden: Option<TempPath>) -> io::Result<()> {
        match (write, hidden) {
            (Write::Publish { .. }, Some(hidden)) => hidden.persist_noclobber(target)?,
            (_, Some(hidden)) => hidden.persist(target)?,
            (Write::Rename { .. }, _) if target.symlink_metadata().is_ok() => {
                return Err(ErrorKind::AlreadyExists.into());
            }
            (Write::Rename { from, .. }, _) => {
                let from = self.folder.path(from);
                self.make_folder(parent(target))?;
                fs::rename(&from, target)?;
                self.unsynced_folders.insert(parent(&from).to_owned());
            }
            _ => self.make_folder(target)?,
        }
        self.unsynced_folders.extend(needs_sync(write).then(|| parent(target).to_owned()));
        Ok(())
    }

    fn sync_files(&mut self) -> io::Result<()> {
        sync_together(&std::mem::take(&mut self.unsynced_files))
    }

    fn sync_folders(&mut self) -> io::Result<()> {
        let folders = std::mem::take(&mut self.unsynced_folders);
        // Windows cannot sync a folder; NTFS journals its renames.
        let folders: Vec<_> = folders.iter().filter(|_| cfg!(unix)).collect();
        folders.chunks(OVERLAP).try_for_each(|some| {
            let opened = some.iter().map(|folder| File::open(folder).map_err(about(folder)));
            sync_together(&opened.collect::<io::Result<Vec<_>>>()?)
        })
    }
}

/// Syncs that overlap share the disk's flushes.
fn sync_together(files: &[File]) -> io::Result<()> {
    let Some((first, others)) = files.split_first() else { return Ok(()) };
    thread::scope(|scope| {
        let syncing = others
            .iter()
            .map(|file| thread::Builder::new().spawn_scoped(scope, || file.sync_all()));
        let syncing = syncing.collect::<io::Result<Vec<_>>>()?;
        first.sync_all()?;
        syncing.into_iter().try_for_each(|sync| {
            sync.join().unwrap_or_else(|_| Err(io::Error::other("a sync failed")))
        })
    })
}
