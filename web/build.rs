//! Lists the viewer's files for `lib.rs`, so that a new one needs no registration.

use std::fmt::Write;
use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=src");
    let mut entries = String::new();
    list("", &mut entries)?;
    let out = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    fs::write(Path::new(&out).join("files.rs"), format!("&[{entries}]"))
}

/// Appends an entry for each file that a browser can use in `src/{folder}` and below.
fn list(folder: &str, entries: &mut String) -> io::Result<()> {
    let mut children = fs::read_dir(format!("src/{folder}"))?.collect::<io::Result<Vec<_>>>()?;
    children.sort_by_key(fs::DirEntry::file_name);
    for child in children {
        let name = child.file_name().to_string_lossy().into_owned();
        let path = format!("{folder}{name}");
        if child.file_type()?.is_dir() {
            list(&format!("{path}/"), entries)?;
        } else if let Some(content_type) = content_type(&name) {
            let body = format!(
                r#"include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/src/", {path:?}))"#
            );
            writeln!(
                entries,
                "({path:?}, File {{ content_type: {content_type:?}, body: {body} }}),"
            )
            .expect("a String takes any text");
        }
    }
    Ok(())
}

/// `None` for Rust source and for what editors leave behind.
fn content_type(name: &str) -> Option<&'static str> {
    match name.rsplit_once('.') {
        _ if name.starts_with('.') => None,
        Some((_, "html")) => Some("text/html; charset=utf-8"),
        Some((_, "css")) => Some("text/css; charset=utf-8"),
        Some((_, "js")) => Some("text/javascript; charset=utf-8"),
        Some((_, "svg")) => Some("image/svg+xml"),
        _ => None,
    }
}
