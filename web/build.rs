//! Makes Cargo rebuild the crate when a file is added to `src`. `rust-embed` tracks only the files that it has embedded.
//!
//! A debug build embeds nothing and reads `src` as it serves, so a change to the viewer needs no rebuild.

fn main() {
    let is_debug = std::env::var_os("CARGO_CFG_DEBUG_ASSERTIONS").is_some();
    let watched = if is_debug { "build.rs" } else { "src" };
    println!("cargo::rerun-if-changed={watched}");
}
