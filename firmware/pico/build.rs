//! Passes the memory map and the linker scripts of cortex-m-rt and embassy-rp to the linker, and copies the generated
//! bench configuration to where `src/bench.rs` includes it.

use std::{env, fs, path::Path};

/// Names the file that `firmware/build --config` has written.
const BENCH_SOURCE: &str = "BLOCKGAUGE_BENCH_SOURCE";

fn main() {
    println!("cargo::rerun-if-env-changed={BENCH_SOURCE}");
    let bench = env::var(BENCH_SOURCE).map_or("Bench::PLAIN".to_owned(), |path| {
        println!("cargo::rerun-if-changed={path}");
        fs::read_to_string(path).expect("the bench's source can be read")
    });
    let out = env::var_os("OUT_DIR").expect("cargo names a folder");
    fs::write(Path::new(&out).join("bench.rs"), bench).expect("cargo's folder can be written");

    println!("cargo::rustc-link-search={}", env!("CARGO_MANIFEST_DIR"));
    println!("cargo::rerun-if-changed=memory.x");
    for argument in ["--nmagic", "-Tlink.x", "-Tlink-rp.x"] {
        println!("cargo::rustc-link-arg-bins={argument}");
    }
}
