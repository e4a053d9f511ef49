//! Makes Cargo rebuild the crate when a file is added to `src`. `rust-embed` tracks only the files that it has embedded.

fn main() {
    println!("cargo::rerun-if-changed=src");
}
