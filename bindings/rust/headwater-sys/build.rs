//! Links the installed library, or else one built from the checkout that holds this crate.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

/// What the library is built from.
const SOURCES: [&str; 5] = [
    "meson.build",
    "meson_options.txt",
    "runtime",
    "forward",
    "capi",
];

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let mut pkg_config = pkg_config::Config::new();
    pkg_config.atleast_version(env!("CARGO_PKG_VERSION"));
    let Err(not_installed) = pkg_config.probe("headwater") else {
        return;
    };

    // Cargo shows this only if the build fails.
    eprintln!("Building Headwater, as none is installed: {not_installed}");
    let mut search_path = vec![build().join("lib/pkgconfig")];
    search_path.extend(
        env::var_os("PKG_CONFIG_PATH")
            .iter()
            .flat_map(env::split_paths),
    );
    let search_path = env::join_paths(search_path).expect("the target directory has no ':'");
    env::set_var("PKG_CONFIG_PATH", search_path);
    env::remove_var("HEADWATER_NO_PKG_CONFIG");
    // A static library lets the program run without being told where this one is.
    if let Err(error) = pkg_config.statik(true).probe("headwater") {
        panic!("the library that was built cannot be linked: {error}");
    }
}

/// Builds the library, and returns the prefix that it is installed in.
fn build() -> PathBuf {
    let checkout = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../..");
    for source in SOURCES {
        println!(
            "cargo::rerun-if-changed={}",
            checkout.join(source).display()
        );
    }
    assert!(
        env::var_os("TARGET") == env::var_os("HOST"),
        "to cross-compile, install Headwater for the target where pkg-config finds it"
    );

    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let jobs = env::var("NUM_JOBS").expect("cargo sets NUM_JOBS");
    let (build, prefix) = (out.join("build"), out.join("prefix"));
    if !build.join("build.ninja").exists() {
        run(meson("setup")
            .args([&build, &checkout])
            .args([
                "-Dtests=false",
                "-Dcommand=false",
                "--libdir=lib",
                "--prefix",
            ])
            .arg(&prefix));
    }
    run(meson("compile").args(["-j", &jobs, "-C"]).arg(&build));
    run(meson("install").args(["--no-rebuild", "-C"]).arg(&build));
    prefix
}

fn meson(action: &str) -> Command {
    let mut command = Command::new("meson");
    command.arg(action).env_remove("DESTDIR");
    command
}

fn run(command: &mut Command) {
    let failure = match command.status() {
        Ok(status) if status.success() => return,
        Ok(status) => status.to_string(),
        Err(error) => error.to_string(),
    };
    panic!("{command:?} failed ({failure}); Headwater's `./dev build` installs what it needs");
}
