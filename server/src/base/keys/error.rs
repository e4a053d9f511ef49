//! Why a bench file cannot be used.

use std::fmt;
use std::path::{Path, PathBuf};

/// What is wrong with a bench file, where, and how to fix it. It prints as one line.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct ConfigError {
    /// The file; empty for settings that have none.
    pub file: PathBuf,
    /// The line, counted from 1, unless the whole file is at fault.
    pub line: Option<usize>,
    /// The cause and the fix.
    pub message: String,
}

impl ConfigError {
    pub(crate) fn new(file: &Path, message: impl AsRef<str>) -> Self {
        Self {
            file: file.to_owned(),
            line: None,
            message: message.as_ref().replace(char::is_control, " "),
        }
    }

    /// Sets the line to that of the byte `offset` in `text`.
    pub(crate) fn at(self, text: &str, offset: usize) -> Self {
        let before = &text.as_bytes()[..offset.min(text.len())];
        let line = Some(memchr::memchr_iter(b'\n', before).count() + 1);
        Self { line, ..self }
    }

    /// Drops the file and the line, for an error in a viewer's form.
    pub(crate) fn without_place(self) -> Self {
        Self::new(Path::new(""), self.message)
    }

    /// Returns the error without the file's name, for a narrow screen.
    pub fn short(&self) -> String {
        match self.line {
            Some(line) => format!("line {line}: {}", self.message),
            None => self.message.clone(),
        }
    }
}

impl fmt::Display for ConfigError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.file.as_os_str().is_empty() {
            let separator = if self.line.is_some() { ',' } else { ':' };
            write!(formatter, "{}{separator} ", self.file.display())?;
        }
        formatter.write_str(&self.short())
    }
}
