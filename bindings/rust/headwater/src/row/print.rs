//! Explanations as the `headwater` command writes them, which the library does.

use std::fmt;

use headwater_sys::*;

use super::Store;
use crate::ffi;
use crate::print::{self, Print, Printer};
use crate::stream::RawStream;
use crate::{Explanation, Result, Stream, Timestamp, Value};

impl Explanation {
    /// The object that the command's `--format jsonl` prints, without a line end.
    pub fn to_json(&self) -> Result<String> {
        print::json(self)
    }

    pub(crate) fn lend<T>(&self, call: impl FnOnce(&headwater_explanation) -> T) -> T {
        lend(&self.result.store, self.steps.len(), call)
    }
}

impl Print for Explanation {
    fn print(&self, printer: &mut Printer) -> Result<()> {
        // SAFETY: the printer is ours alone, and the rows outlive the call.
        self.lend(|raw| unsafe { ffi::check(headwater_print_explanation(printer.get(), raw)) })
    }
}

/// The command's text. With `{:#}`, as with `--all`, long lists and cells are not shortened.
impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        print::text(self, f)
    }
}

/// Lays the result, its steps and its inputs out as the library takes them.
fn lend<T>(store: &Store, step_count: usize, call: impl FnOnce(&headwater_explanation) -> T) -> T {
    // Not by name, which a finding's row or a changed query may share with other columns.
    let mut streams = Vec::<&Stream>::new();
    let stream_indices: Vec<usize> = (store.entries.iter())
        .map(|entry| {
            let known = streams.iter().rposition(|&each| each == entry.id.stream());
            known.unwrap_or_else(|| {
                streams.push(entry.id.stream());
                streams.len() - 1
            })
        })
        .collect();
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
        let parent_count = store.parents(row).len();
        rows.push(headwater_row {
            id: headwater_id {
                stream: &raw_streams[stream_indices[row]].raw,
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
