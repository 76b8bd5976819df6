//! The ancestry of a batch, on its way from one tracker to another.

use headwater::{Error, ErrorKind, Handle, Result, Timestamp, Traced, Tracker};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::Row;

/// The ancestry of some consecutive rows.
#[derive(Serialize, Deserialize)]
pub(crate) struct Ancestry {
    rows: usize,
    bytes: ByteBuf,
}

/// One export for all the rows, or as many as the limits on its size call for.
pub(crate) fn export<D>(tracker: &Tracker, rows: &[Row<D>]) -> Result<Vec<Ancestry>> {
    let handles: Vec<_> = rows.iter().map(|(_, row)| row.handle()).collect();
    export_handles(tracker, &handles)
}

fn export_handles(tracker: &Tracker, handles: &[&Handle]) -> Result<Vec<Ancestry>> {
    match tracker.export(handles) {
        Err(error) if error.kind() == ErrorKind::Limit && handles.len() > 1 => {
            let (first, second) = handles.split_at(handles.len() / 2);
            let mut parts = export_handles(tracker, first)?;
            parts.extend(export_handles(tracker, second)?);
            Ok(parts)
        }
        bytes => Ok(vec![Ancestry {
            rows: handles.len(),
            bytes: bytes?.into(),
        }]),
    }
}

/// Gives values the ancestry that was exported for them.
pub(crate) fn import<D>(
    tracker: &Tracker,
    values: Vec<(Timestamp, D)>,
    parts: &[Ancestry],
) -> Result<Vec<Row<D>>> {
    let mut handles = Vec::with_capacity(values.len());
    for part in parts {
        handles.extend(tracker.import(&part.bytes, part.rows)?);
    }
    if handles.len() != values.len() {
        let message = "a batch and its ancestry differ in length";
        return Err(Error::new(ErrorKind::Corrupt, message));
    }
    let rows = values.into_iter().zip(handles);
    Ok(rows
        .map(|((time, value), handle)| (time, Traced::new(value, handle)))
        .collect())
}

pub(crate) fn without_ancestry<D>(rows: Vec<Row<D>>) -> Vec<(Timestamp, D)> {
    let value = |(time, row): Row<D>| (time, row.into_parts().0);
    rows.into_iter().map(value).collect()
}
