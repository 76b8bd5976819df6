//! Readers that trust their input.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::time::UNIX_EPOCH;

use serde::Deserialize;

/// A short text, padded with zeros, so that a row needs no allocation.
pub type Name = [u8; 16];
/// A time in Unix seconds, a name, and a number that may be NULL.
pub type Named = (u64, Name, Option<u64>);

fn name(text: &[u8]) -> Name {
    let mut name = Name::default();
    name[..text.len()].copy_from_slice(text);
    name
}

fn number<'a>(bytes: impl Iterator<Item = &'a u8>) -> u64 {
    let digits = bytes.take_while(|&&byte| byte >= b'0');
    digits.fold(0, |number, &digit| number * 10 + u64::from(digit - b'0'))
}

/// Visits blocks of whole lines.
fn blocks(file: File, has_header: bool, mut visit: impl FnMut(&[u8])) -> io::Result<()> {
    let mut file = BufReader::new(file);
    let mut block = Vec::new();
    if has_header {
        file.skip_until(b'\n')?;
    }
    while file.by_ref().take(1 << 17).read_to_end(&mut block)? > 0 {
        file.read_until(b'\n', &mut block)?;
        visit(&block);
        block.clear();
    }
    Ok(())
}

/// CSV of natural numbers.
pub fn numbers<const N: usize>(file: File, mut visit: impl FnMut([u64; N])) -> io::Result<()> {
    blocks(file, true, |block| {
        let mut bytes = block.iter();
        while bytes.len() > 0 {
            visit(std::array::from_fn(|_| number(bytes.by_ref())));
        }
    })
}

/// CSV of a time, a device and a level.
pub fn events(file: File, mut visit: impl FnMut(Named)) -> io::Result<()> {
    blocks(file, true, |block| {
        let mut cells = block.split(|&byte| byte == b',' || byte == b'\n');
        while let (Some(ts), Some(device), Some(level)) = (cells.next(), cells.next(), cells.next())
        {
            let level = (!level.is_empty()).then(|| number(level.iter()));
            visit((number(ts.iter()), name(device), level));
        }
    })
}

/// JSON Lines of readings.
pub fn messages(file: File, mut visit: impl FnMut(Named)) -> io::Result<()> {
    #[derive(Deserialize)]
    struct Message<'a> {
        ts: &'a str,
        meter: &'a str,
        wh: Option<u64>,
    }
    blocks(file, false, |block| {
        for line in std::str::from_utf8(block).expect("UTF-8").lines() {
            let Message { ts, meter, wh } = serde_json::from_str(line).expect("a reading");
            let time = humantime::parse_rfc3339(ts).expect("an ISO time");
            let since = time.duration_since(UNIX_EPOCH).expect("a time after 1970");
            visit((since.as_secs(), name(meter.as_bytes()), wh));
        }
    })
}
