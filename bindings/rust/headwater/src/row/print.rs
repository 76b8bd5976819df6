//! Explanations as the `headwater` command writes them, which the library does.

use std::fmt;

use headwater_sys::*;

use super::Store;
use crate::ffi::{self, Owned};
use crate::stream::RawStream;
use crate::{Explanation, Options, Result, Stream, Timestamp, Value};

impl Explanation {
    /// The object that the command's `--format jsonl` prints, without a line end.
    pub fn to_json(&self) -> Result<String> {
        self.print(Options::new().set("format", "jsonl"))
    }

    fn print(&self, options: Options) -> Result<String> {
        unsafe extern "C" fn write(context: usize, piece: headwater_text) -> u8 {
            // SAFETY: the context is `printed`, which nothing else uses meanwhile.
            unsafe { (*(context as *mut Vec<u8>)).extend_from_slice(ffi::bytes(piece)) };
            1
        }
        let mut printed = Vec::<u8>::new();
        let sink = headwater_sink {
            size: size_of::<headwater_sink>(),
            context: &raw mut printed as usize,
            write: Some(write),
            finalize: None,
        };
        let options = options.to_raw()?;
        // SAFETY: the printer is freed before `printed` is read, and the rows outlive the call.
        lend(&self.result.store, self.steps.len(), |explanation| unsafe {
            let new = |made| headwater_printer_new(options.get(), &sink, made);
            let printer = Owned::new(headwater_printer_free, new)?;
            ffi::check(headwater_print_explanation(printer.get(), explanation))
        })?;
        Ok(String::from_utf8_lossy(&printed)
            .trim_end_matches('\n')
            .to_owned())
    }
}

/// The command's text. With `{:#}`, as with `--all`, long lists and cells are not shortened.
impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let text = self.print(Options::new().set("all", f.alternate()));
        f.write_str(&text.map_err(|_| fmt::Error)?)
    }
}

/// Lays the result, its steps and its inputs out as the library takes them.
fn lend<T>(store: &Store, step_count: usize, call: impl FnOnce(&headwater_explanation) -> T) -> T {
    let mut streams: Vec<&Stream> = store
        .entries
        .iter()
        .map(|entry| entry.id.stream())
        .collect();
    streams.dedup_by_key(|stream| stream.name());
    streams.sort_by_key(|stream| stream.name());
    streams.dedup_by_key(|stream| stream.name());
    let raw_streams: Vec<RawStream> = streams.iter().map(|stream| RawStream::of(stream)).collect();

    let count = store.entries.len();
    let values: Vec<_> = (0..count)
        .flat_map(|row| store.values(row).map(Value::to_raw))
        .collect();
    let mut rows = Vec::<headwater_row>::with_capacity(count);
    let first = rows.as_ptr();
    let parents: Vec<_> = (0..count)
        .flat_map(|row| store.parents(row))
        .map(|&row| first.wrapping_add(row))
        .collect();

    let (mut values, mut parents) = (&values[..], &parents[..]);
    for (row, entry) in store.entries.iter().enumerate() {
        let stream = streams.partition_point(|stream| stream.name() < entry.id.stream().name());
        let parent_count = store.parents(row).len();
        rows.push(headwater_row {
            id: headwater_id {
                stream: &raw_streams[stream].raw,
                number: entry.id.number(),
                partition: entry.id.partition(),
                reserved: 0,
            },
            time: entry.time.map_or(i64::MIN, Timestamp::as_micros),
            values: values.as_ptr(),
            parents: parents.as_ptr(),
            parent_count,
        });
        (values, parents) = (&values[store.values(row).len()..], &parents[parent_count..]);
    }
    call(&headwater_explanation {
        result: first,
        steps: first.wrapping_add(1),
        step_count,
        inputs: first.wrapping_add(1 + step_count),
        input_count: count - 1 - step_count,
    })
}
