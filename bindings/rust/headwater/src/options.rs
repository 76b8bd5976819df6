use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use headwater_sys::*;

use crate::ffi::{self, Owned};
use crate::function::Function;
use crate::{Batch, Result, ToValue, Type};

/// Named settings, and your own SQL functions. The call that takes them checks them.
#[derive(Clone, Default)]
#[must_use]
pub struct Options {
    settings: BTreeMap<String, String>,
    pub(crate) functions: Vec<Arc<Function>>,
}

impl Options {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets an option to a value such as `true`, `4096`, `"64MiB"` or `"10 seconds"`.
    pub fn set(mut self, name: &str, value: impl fmt::Display) -> Self {
        self.settings.insert(name.into(), value.to_string());
        self
    }

    /// Sets an option that is a length of time. It is rounded up to a whole microsecond.
    pub fn set_duration(self, name: &str, value: Duration) -> Self {
        let micros = value.as_nanos().div_ceil(1000);
        self.set(name, format_args!("{micros} microseconds"))
    }

    /// Adds a function that gets a column for each argument, and returns a cell for each row.
    ///
    /// It must depend on its arguments alone. After an error or a panic it is tried again on fewer
    /// rows, so that only those it cannot take are rejected.
    pub fn scalar<T, F>(mut self, name: &str, arguments: &[Type], function: F) -> Self
    where
        T: ToValue,
        F: Fn(&Batch) -> Result<Vec<T>, Box<dyn std::error::Error>> + Send + Sync + 'static,
    {
        self.functions
            .push(Function::new(name, HEADWATER_SCALAR, arguments, function));
        self
    }

    /// Adds a function that gets a group's rows when its window closes, and returns one cell.
    ///
    /// An error or a panic rejects the group's row.
    pub fn aggregate<T, F>(mut self, name: &str, arguments: &[Type], function: F) -> Self
    where
        T: ToValue,
        F: Fn(&Batch) -> Result<T, Box<dyn std::error::Error>> + Send + Sync + 'static,
    {
        let one_cell = move |group: &Batch| Ok(vec![function(group)?]);
        self.functions.push(Function::new(
            name,
            HEADWATER_AGGREGATE,
            arguments,
            one_cell,
        ));
        self
    }

    /// Whatever is opened with the answer must keep `functions` alive.
    pub(crate) fn to_raw(&self) -> Result<Owned<headwater_options>> {
        // SAFETY: the options are ours alone, and copy what they are given.
        unsafe {
            let raw = Owned::new(headwater_options_free, |made| headwater_options_new(made))?;
            for (name, value) in &self.settings {
                let (name, value) = (ffi::text(name), ffi::text(value));
                ffi::check(headwater_options_set_text(raw.get(), name, value))?;
            }
            for function in &self.functions {
                ffi::check(headwater_options_add_function(
                    raw.get(),
                    &function.to_raw(),
                ))?;
            }
            Ok(raw)
        }
    }
}

impl fmt::Debug for Options {
    /// Leaves out the values, as some are secret keys.
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Options")
            .field("names", &self.settings.keys())
            .finish_non_exhaustive()
    }
}
