//! Checks the manual against the program: its links, its reference and its examples.

mod guides;
mod keys;
mod links;
mod reference;

use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

/// Returns the files under `folder`, at any depth, whose names end in `.extension`.
fn files_under(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            files.extend(files_under(&path, extension));
        } else if path.extension().is_some_and(|it| it == extension) {
            files.push(path);
        }
    }
    files.sort();
    files
}

/// Returns the first group of each match of `pattern` in `text`.
fn matches<'a>(pattern: &str, text: &'a str) -> Vec<&'a str> {
    let pattern = Regex::new(pattern).unwrap();
    let found = pattern.captures_iter(text);
    found.map(|it| it.get(1).unwrap().as_str()).collect()
}

/// Returns the first cell of each table row in `text`, which names what the row describes.
fn row_subjects(text: &str) -> Vec<&str> {
    matches(r"(?m)^\| (.*?) \|", text)
}

/// A Markdown file.
struct Page {
    path: PathBuf,
    text: String,
}

impl Page {
    fn read(path: PathBuf) -> Self {
        let text = fs::read_to_string(&path).unwrap();
        Self { path, text }
    }

    /// Reads the page at `path` under `docs`.
    fn named(path: &str) -> Self {
        Self::read(in_repository("docs").join(path))
    }

    /// Reads the manual, and the pages that lead to it.
    fn all() -> Vec<Self> {
        let others = ["README.md", "CHANGELOG.md", "gauges/README.md"].map(in_repository);
        let manual = files_under(&in_repository("docs"), "md");
        manual.into_iter().chain(others).map(Self::read).collect()
    }

    /// Returns the fenced code blocks in `language`.
    fn blocks(&self, language: &str) -> Vec<&str> {
        matches(&format!("(?s)```{language}\n(.*?)```"), &self.text)
    }

    /// Returns the text without its fenced code blocks.
    fn prose(&self) -> String {
        self.text.split("```").step_by(2).collect()
    }

    /// Returns each heading's anchor, as GitHub forms it, with the prose up to the next heading.
    fn sections(&self) -> Vec<(String, String)> {
        let mut sections: Vec<(String, String)> = Vec::new();
        for line in self.prose().lines() {
            if line.starts_with('#') {
                let heading = line.trim_start_matches(['#', ' ']).to_lowercase();
                let anchor =
                    heading.replace(|it: char| !it.is_alphanumeric() && !"_- ".contains(it), "");
                sections.push((anchor.replace(' ', "-"), String::new()));
            }
            if let Some((_, text)) = sections.last_mut() {
                text.extend([line, "\n"]);
            }
        }
        sections
    }
}
