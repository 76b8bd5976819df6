//! `src/generated.rs` must be what bindgen makes of the header. To bring it up to date:
//!
//!     HEADWATER_REGENERATE=1 cargo test -p headwater-sys

use std::path::Path;
use std::process::Command;
use std::{env, fs};

const FLAGS: [&str; 9] = [
    "--allowlist-function=headwater_.*",
    "--allowlist-type=headwater_.*",
    "--allowlist-var=HEADWATER_.*",
    "--ctypes-prefix=::core::ffi",
    "--size_t-is-usize",
    "--no-layout-tests",
    "--no-doc-comments",
    "--",
    "-ffreestanding",
];

#[test]
fn declarations_match_the_header() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let bindgen = Command::new("bindgen")
        .arg(root.join("../../../capi/include/headwater.h"))
        .args(FLAGS)
        .output()
        .expect("Debian's bindgen is installed");
    assert!(
        bindgen.status.success(),
        "{}",
        String::from_utf8_lossy(&bindgen.stderr)
    );
    let generated = String::from_utf8(bindgen.stdout).unwrap();

    let path = root.join("src/generated.rs");
    if env::var_os("HEADWATER_REGENERATE").is_some() {
        fs::write(&path, &generated).unwrap();
    }
    let committed = fs::read_to_string(path).unwrap();
    let advice = "the header changed: run HEADWATER_REGENERATE=1 cargo test -p headwater-sys";
    for (committed, generated) in committed.lines().zip(generated.lines()) {
        assert_eq!(committed, generated, "{advice}");
    }
    assert_eq!(committed.len(), generated.len(), "{advice}");
}
