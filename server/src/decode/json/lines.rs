//! Collects the lines of a pretty-printed JSON document. Read one by one, the items of its arrays
//! would be mistaken for rows.

use crate::decode::{MAX_RECORD_BYTES, number};

/// The lines of a document so far.
#[derive(Debug, Default)]
pub struct Lines {
    text: String,
    /// How many brackets are open.
    depth: isize,
    /// Whether the next line may be a bare item of an array.
    expects_item: bool,
}

impl Lines {
    /// Whether `line` opens a document, or a part of one whose start was missed.
    pub fn opens(line: &str) -> bool {
        let line = line.trim_ascii();
        line.starts_with(['{', '[', '"']) && line.ends_with(['{', '[']) && depth_change(line) > 0
    }

    /// Whether a document has begun.
    #[inline]
    pub fn is_open(&self) -> bool {
        self.depth > 0
    }

    /// Whether `line` belongs to the document that has begun.
    pub fn continues(&self, line: &str) -> bool {
        let part = line.trim_ascii();
        let item = part.strip_suffix(',').unwrap_or(part);
        let is_item = || number::whole(item).is_some() || matches!(item, "true" | "false" | "null");
        let is_inner = part.starts_with(['{', '[', '"']) || (self.expects_item && is_item());
        let is_member = part.starts_with('"') && part.contains("\":");
        is_member || part.starts_with(['}', ']']) || (line.starts_with([' ', '\t']) && is_inner)
    }

    /// Adds `line`. Past the limit of a record, only its brackets count.
    pub fn push(&mut self, line: &str) {
        if self.text.len() <= MAX_RECORD_BYTES {
            self.text.push_str(line);
            self.text.push('\n');
        }
        self.depth += depth_change(line);
        // A top-level array holds only objects, so a stray `[` cannot swallow a row.
        let is_in_batch = self.depth == 1 && self.text.starts_with('[');
        self.expects_item = !is_in_batch && line.trim_ascii_end().ends_with(['[', ',']);
    }

    /// Returns the document so far, and resets.
    pub fn take(&mut self) -> String {
        std::mem::take(self).text
    }
}

/// Returns how many more brackets `line` opens than it closes, outside its strings.
fn depth_change(line: &str) -> isize {
    let (mut change, mut is_in_string) = (0, false);
    let mut bytes = line.bytes();
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => is_in_string = !is_in_string,
            b'\\' => drop(bytes.next()),
            b'{' | b'[' if !is_in_string => change += 1,
            b'}' | b']' if !is_in_string => change -= 1,
            _ => {}
        }
    }
    change
}
