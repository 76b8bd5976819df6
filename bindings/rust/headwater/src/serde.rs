//! Rows and explanations for any serde format, with the members of the command's JSON.

use serde::ser::{Error, SerializeMap};
use serde::{Serialize, Serializer};

use crate::{Explanation, Id, Row, Rows, StreamKind, Value};

impl Serialize for Value<'_> {
    /// A `TIMESTAMP` is written as text. So is a `DECIMAL`, as serde has no exact number for it.
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match *self {
            Self::Null => to.serialize_none(),
            Self::Boolean(cell) => to.serialize_bool(cell),
            Self::BigInt(cell) => to.serialize_i64(cell),
            Self::Double(cell) => to.serialize_f64(cell),
            Self::Text(cell) | Self::Decimal(cell) => to.serialize_str(cell),
            Self::Bytes(cell) => to.serialize_bytes(cell),
            Self::Timestamp(cell) => to.collect_str(&cell),
            Self::Unknown => Err(S::Error::custom("a cell's type is newer than this crate")),
        }
    }
}

impl Serialize for Id {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_str(self)
    }
}

impl Serialize for Row {
    /// Its `id`, its `time`, and its cells as `row`.
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let mut map = to.serialize_map(Some(3))?;
        map.serialize_entry("id", self.id())?;
        add_time_and_cells(&mut map, self)?;
        map.end()
    }
}

impl Serialize for Rows {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_seq(self.clone())
    }
}

impl Serialize for Explanation {
    /// The result's members, then `inputs`, `parents` and `steps`. Parents are given by their ids.
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let mut map = to.serialize_map(Some(6))?;
        map.serialize_entry("id", self.result().id())?;
        add_time_and_cells(&mut map, self.result())?;
        map.serialize_entry("inputs", &self.inputs())?;
        map.serialize_entry("parents", &parent_ids(self.result()))?;
        map.serialize_entry("steps", &Vec::from_iter(self.steps().map(Step)))?;
        map.end()
    }
}

struct Step(Row);

impl Serialize for Step {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let mut map = to.serialize_map(Some(5))?;
        map.serialize_entry("id", &ancestor_id(self.0.id()))?;
        map.serialize_entry("view", self.0.id().stream().name())?;
        add_time_and_cells(&mut map, &self.0)?;
        map.serialize_entry("parents", &parent_ids(&self.0))?;
        map.end()
    }
}

struct Cells<'a>(&'a Row);

impl Serialize for Cells<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let names = self.0.id().stream().columns().map(|(name, _)| name);
        to.collect_map(names.zip(self.0.values()))
    }
}

fn add_time_and_cells<M: SerializeMap>(map: &mut M, row: &Row) -> Result<(), M::Error> {
    map.serialize_entry("time", &row.time().map(Value::Timestamp))?;
    map.serialize_entry("row", &Cells(row))
}

fn parent_ids(row: &Row) -> Vec<String> {
    row.parents()
        .map(|parent| ancestor_id(parent.id()))
        .collect()
}

/// A step's id has a '#', so that it cannot be taken for a result of its view.
fn ancestor_id(id: &Id) -> String {
    if id.stream().kind() == StreamKind::Table {
        return id.to_string();
    }
    format!("{}#{}", id.stream().name(), id.number())
}
