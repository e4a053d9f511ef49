//! An error found while reading keys. It has a byte offset, which `read_file` turns into a line number.

use std::fmt::Display;

/// What is wrong, and its byte offset in the file.
pub struct Problem {
    pub offset: usize,
    pub message: String,
}

pub type Result<T> = std::result::Result<T, Problem>;

/// A key and its byte offset in the file, for an error message.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub key: &'a str,
    pub offset: usize,
}

impl Place<'_> {
    /// Returns a problem whose message is the key followed by `rest`.
    pub fn problem(self, rest: impl Display) -> Problem {
        Problem {
            offset: self.offset,
            message: format!("`{}` {rest}", self.key),
        }
    }
}
