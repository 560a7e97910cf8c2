//! For hosts with their own storage.

use std::ffi::{c_char, c_void};
use std::ptr;

use loop_core::{Context, MemoryFiles, execute_json};
use serde_json::json;

use crate::boundary::{Failure, ResultCode, array, borrow, guard, output, text};
use crate::json::parse_command;
use crate::station::Handle;

/// A file that the host lends to loop_station_execute.
#[repr(C)]
pub struct File {
    /// From the project's root, with `/` between the parts.
    pub path: *const c_char,
    /// Any bytes. It may be NULL if `size` is 0.
    pub content: *const c_void,
    /// How many.
    pub size: usize,
}

unsafe fn with_files<R>(
    station: *const Handle,
    visit: impl FnOnce(&mut MemoryFiles) -> R,
) -> Result<R, Failure> {
    let on_disk = || Failure::invalid("the station is not in memory", "Use its folder's files.");
    unsafe { borrow(station, "station") }?.0.with_files(visit).ok_or_else(on_disk)
}

/// Applies the rules to `count` files at the time `now`, and touches no disk. The answer is
/// {"reply", "change"}, and the reply holds once the host has committed the writes in `change`.
/// `files` may be NULL if `count` is 0. A `wait` answers at once, as `next` does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loop_station_execute(
    files: *const File,
    count: usize,
    now: *const c_char,
    command: *const c_char,
    answer: *mut *mut c_char,
) -> ResultCode {
    unsafe {
        guard(answer, || {
            let mut view = MemoryFiles::new();
            for file in array(files, count, "files")? {
                let content = array(file.content.cast::<u8>(), file.size, "content")?;
                view.insert(text(file.path, "path")?, content);
            }
            let context = Context::at(text(now, "now")?.parse()?);
            let (name, fields) = parse_command(text(command, "command")?)?;
            let outcome = execute_json(&view, &context, &name, &fields)?;
            Ok(Some(json!({"reply": outcome.reply, "change": outcome.change}).to_string()))
        })
    }
}

/// Answers with all of an in-memory station, as JSON that loop_station_in_memory restores in this
/// and every later release.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loop_station_save(
    station: *const Handle,
    answer: *mut *mut c_char,
) -> ResultCode {
    unsafe {
        guard(answer, || {
            let saved = with_files(station, |files| files.save())?;
            Ok(Some(String::from_utf8_lossy(&saved).into_owned()))
        })
    }
}

/// Writes a file of an in-memory station, as an agent would by hand. `content` may be NULL if
/// `size` is 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loop_station_write_file(
    station: *const Handle,
    path: *const c_char,
    content: *const c_void,
    size: usize,
    answer: *mut *mut c_char,
) -> ResultCode {
    unsafe {
        guard(answer, || {
            let path = text(path, "path")?;
            let content = array(content.cast::<u8>(), size, "content")?;
            with_files(station, |files| files.insert(path, content))?;
            Ok(None)
        })
    }
}

/// Copies out a file of an in-memory station. No NUL is added to its content.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loop_station_read_file(
    station: *const Handle,
    path: *const c_char,
    content: *mut *mut u8,
    size: *mut usize,
    answer: *mut *mut c_char,
) -> ResultCode {
    unsafe {
        guard(answer, || {
            let outputs = (output(content, ptr::null_mut(), "content"), output(size, 0, "size"));
            let (content, size, path) = (outputs.0?, outputs.1?, text(path, "path")?);
            let copy = with_files(station, |files| files.get(path).map(Box::<[u8]>::from))?;
            let copy = copy.ok_or_else(|| Failure::not_found(path))?;
            *size = copy.len();
            *content = Box::into_raw(copy).cast();
            Ok(None)
        })
    }
}

/// Frees what loop_station_read_file gave, with the size that it gave. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loop_station_bytes_free(content: *mut u8, size: usize) {
    if !content.is_null() {
        drop(unsafe { Box::from_raw(ptr::slice_from_raw_parts_mut(content, size)) });
    }
}
