//! Having the library write things as the `headwater` command does.

use std::fmt;

use headwater_sys::*;

use crate::ffi::{self, Owned};
use crate::{Options, Result};

pub(crate) type Printer = Owned<headwater_printer>;

pub(crate) trait Print {
    fn print(&self, printer: &mut Printer) -> Result<()>;
}

pub(crate) fn json(item: &impl Print) -> Result<String> {
    to_string(item, Options::new().set("format", "jsonl"))
}

pub(crate) fn text(item: &impl Print, f: &mut fmt::Formatter) -> fmt::Result {
    let text = to_string(item, Options::new().set("all", f.alternate()));
    f.write_str(&text.map_err(|_| fmt::Error)?)
}

fn to_string(item: &impl Print, options: Options) -> Result<String> {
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
    // SAFETY: the printer is freed before `printed` is read.
    unsafe {
        let new = |made| headwater_printer_new(options.get(), &sink, made);
        item.print(&mut Owned::new(headwater_printer_free, new)?)?;
    }
    let printed = String::from_utf8_lossy(&printed);
    Ok(printed.trim_end_matches('\n').to_owned())
}
