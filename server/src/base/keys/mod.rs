//! Reads the bench file's TOML values by type, with errors that name the line and the fix.
//!
//! Each part of the daemon reads its own tables through [`Table`] and [`Field`].

mod address;
mod error;
mod field;
mod problem;
mod table;
pub mod top;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use toml::de::DeTable;

pub use address::{DEFAULT_BAUD, DEFAULT_PORT, absolute, parse_address, parse_port};
pub use error::ConfigError;
pub use field::{Field, LONGEST, is_com_port};
pub use problem::{Place, Problem, Result};
pub use table::Table;

/// The size of the largest bench file.
pub const MAX_FILE_BYTES: usize = 1 << 20;

/// Parses `text`, which is the file at `path`, and calls `read` with its top level and its folder.
/// A problem becomes an error with a line number.
pub fn read_file<T>(
    text: &str,
    path: &Path,
    read: impl FnOnce(&DeTable<'_>, &Path) -> Result<T>,
) -> std::result::Result<T, ConfigError> {
    if text.len() > MAX_FILE_BYTES {
        return Err(too_large(path));
    }
    // TOML would keep the CR in a string of several lines.
    let text = text.replace("\r\n", "\n");
    DeTable::parse(&text)
        .map_err(|error| syntax(&error, &text))
        .and_then(|document| read(document.get_ref(), path.parent().unwrap_or(path)))
        .map_err(|problem| ConfigError::new(path, problem.message).at(&text, problem.offset))
}

pub fn too_large(path: &Path) -> ConfigError {
    let fix = "the file is over 1 MiB: name like channels together, with `*` or a range";
    ConfigError::new(path, fix)
}

/// Describes a TOML syntax error in the parser's words, and adds a fix for the common mistakes.
fn syntax(error: &toml::de::Error, text: &str) -> Problem {
    let offset = error.span().map_or(0, |span| span.start);
    let (before, after) = text.split_at(text.floor_char_boundary(offset));
    let before = before.rsplit('\n').next().unwrap_or_default();
    let line = format!("{before}{}", after.lines().next().unwrap_or_default());
    let value = line.split_once('=').map_or("", |parts| parts.1.trim());
    let is_bare = value.starts_with(|first: char| first.is_alphanumeric() || "-/.".contains(first));
    let fix = match error.message() {
        cause if cause.contains("duplicate") && line.trim().starts_with('[') => {
            "write a table that repeats in double brackets, as in [[channel]]"
        }
        cause if cause.contains("duplicate") => "remove one, or start a new table between them",
        cause if cause.contains("escape") || cause.contains("unicode") => {
            "put text with backslashes in 'single quotes'"
        }
        _ if line.contains(['“', '”', '„', '‘', '’']) => "use straight \"quotes\"",
        _ if line.contains('\r') => "save the file with LF or CRLF line ends",
        _ if line.contains('\u{a0}') => "type the spaces again, since one is a no-break space",
        _ if line.starts_with("```") => "remove the ``` that was copied with the example",
        _ if is_bare => "put text and times in \"quotes\", and write numbers as in 2.5",
        _ => "check the quotes, brackets and `=` here",
    };
    // The parser guesses a type from a bare word's first letter, and would call `Temp` a bad boolean.
    let cause = match error.message() {
        cause if is_bare && cause.starts_with("invalid ") => "the value cannot be read",
        cause => cause,
    };
    Problem {
        offset,
        message: format!("{cause}: {fix}"),
    }
}

/// The names, ports and addresses seen so far, each of which only one table may have.
#[derive(Default)]
pub struct Taken(HashSet<(&'static str, String)>);

impl Taken {
    /// Records `what`, or fails if another table already has the same value of this `kind`.
    pub fn claim(&mut self, kind: &'static str, what: String, place: Place<'_>) -> Result<()> {
        let problem = place.problem(format_args!(
            "repeats the {kind} {what:?}: change one of them"
        ));
        self.0.insert((kind, what)).then_some(()).ok_or(problem)
    }

    /// Reads a name that must be unique among its `kind`.
    pub fn name(&mut self, kind: &'static str, field: Field<'_>) -> Result<String> {
        let name = field.name()?;
        self.claim(kind, name.clone(), field.place())?;
        Ok(name)
    }

    /// Reads the path of a serial port, which no other table may have.
    pub fn port(&mut self, field: Field<'_>, folder: &Path) -> Result<PathBuf> {
        let path = field.port(folder)?;
        self.claim("port", path.display().to_string(), field.place())?;
        Ok(path)
    }
}
