//! JSON, with the `NaN` and `Infinity` that real encoders write. It is walked once, and no tree is
//! built.

mod lines;
mod senml;

use std::borrow::Cow;
use std::ops::Range;

pub use lines::Lines;

use super::batch::Batch;
use super::headings::names_time;
use super::marks::{self, BACKSLASH, QUOTE};
use super::tags::place_in;
use super::words::DAMAGED;
use super::{Format, Reading, Reason, Stamp, number};

const MAX_DEPTH: usize = 32;
const BROKEN: Reason = Reason::Malformed(Format::Json);

/// Whether `text` starts as an object, or as a batch of them.
#[inline]
pub fn is_claimed(text: &str) -> bool {
    text.starts_with('{')
        || text
            .strip_prefix('[')
            .is_some_and(|rest| rest.trim_ascii_start().starts_with('{'))
}

/// The object that `record` ends in, after a syslog header or a console's prefix.
pub fn after_prefix(record: &str) -> Option<&str> {
    let (prefix, object) = record.split_at(record.find('{')?);
    // After a key, the object is the middle of a larger document.
    let follows_key = prefix
        .trim_ascii_end()
        .trim_end_matches(['[', ' '])
        .ends_with("\":")
        || prefix.contains('}');
    (object.ends_with('}')
        && object[1..].trim_ascii_start().starts_with(['"', '}'])
        && !follows_key)
        .then_some(object)
}

/// Reads documents, and keeps its buffers between them.
#[derive(Debug, Default)]
pub struct Json {
    name_from: Vec<String>,
    /// For each object in hand that is named, and each of `name_from`, where its value stands.
    found: Vec<Range<usize>>,
    /// Room for a name that comes in parts.
    name: String,
}

impl Json {
    /// The values of the keys in `name_from` will go before the names.
    pub fn new(name_from: Vec<String>) -> Self {
        Self {
            name_from,
            ..Self::default()
        }
    }

    /// Stages the numbers of `document`.
    pub fn read(&mut self, document: &str, batch: &mut Batch) -> Result<(), Reason> {
        let mut walk = Walk {
            json: self,
            batch,
            document,
            rest: document,
            pass: Pass::Stage,
        };
        if document.starts_with('{') {
            walk.record(1)?;
        } else if is_claimed(document) {
            // With `name_from`, the user has said how the batch is named.
            if !walk.json.name_from.is_empty() || walk.senml().is_err() || walk.batch.is_empty() {
                walk.batch.clear();
                walk.rest = document;
                walk.items(b']', |walk| walk.record(2))?;
            }
        } else if document.starts_with('[') || walk.batch.has_topic() {
            walk.value("", 0)?;
        } else {
            walk.value("ch1", 0)?;
        }
        walk.peek().map_or(Ok(()), |_| Err(BROKEN))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Pass {
    /// Checks the syntax only.
    Skip,
    /// Looks for the values of `name_from`.
    Find {
        /// The end of the path of the object that they name.
        from: usize,
    },
    Stage,
}

struct Walk<'a> {
    json: &'a mut Json,
    batch: &'a mut Batch,
    document: &'a str,
    rest: &'a str,
    pass: Pass,
}

impl<'a> Walk<'a> {
    /// One object whose values were measured together.
    fn record(&mut self, depth: usize) -> Result<(), Reason> {
        if self.peek() != Some(b'{') {
            return Err(BROKEN);
        }
        let place = self.batch.place();
        self.json.found.clear();
        if !self.json.name_from.is_empty() {
            self.push_names(depth, true)?;
        }
        self.members(depth, true)?;
        self.batch.back_to(place);
        self.batch.end_record();
        Ok(())
    }

    /// Adds to the path the values of `name_from` in the object that comes next.
    fn push_names(&mut self, depth: usize, is_top: bool) -> Result<(), Reason> {
        let (start, first) = (self.rest, self.json.found.len());
        self.json
            .found
            .resize(first + self.json.name_from.len(), 0..0);
        self.pass = Pass::Find {
            from: self.batch.place(),
        };
        self.members(depth, is_top)?;
        (self.rest, self.pass) = (start, Pass::Stage);
        for index in first..self.json.found.len() {
            let value = &self.document[self.json.found[index].clone()];
            let part = if value.starts_with('"') {
                self.unescape(value)
            } else {
                value.into()
            };
            self.batch.push(part.trim_ascii());
        }
        Ok(())
    }

    /// A member's key, as [`Self::string`] gives it, and the colon after it.
    #[inline]
    fn key(&mut self) -> Result<(&'a str, bool), Reason> {
        let key = self.string()?;
        if self.peek() != Some(b':') {
            return Err(BROKEN);
        }
        self.rest = &self.rest[1..];
        Ok(key)
    }

    fn members(&mut self, depth: usize, is_top: bool) -> Result<(), Reason> {
        self.items(b'}', |walk| {
            let (quoted, has_escapes) = walk.key()?;
            let key = if has_escapes {
                walk.unescape(quoted)
            } else {
                quoted[1..quoted.len() - 1].into()
            };
            let key = key.trim_ascii();
            if !(is_top && names_time(key)) {
                return walk.value(key, depth);
            }
            let pass = std::mem::replace(&mut walk.pass, Pass::Skip);
            let start = walk.rest;
            walk.value(key, depth)?;
            walk.pass = pass;
            if pass == Pass::Stage {
                let value = start[..start.len() - walk.rest.len()].trim_ascii();
                walk.batch
                    .stamp(key, Stamp::in_text(value.trim_matches('"')));
                walk.batch.found_stamp(value);
            }
            Ok(())
        })
    }

    /// Calls `item` for each item between the bracket that comes next and `closing`.
    #[inline]
    fn items(
        &mut self,
        closing: u8,
        mut item: impl FnMut(&mut Self) -> Result<(), Reason>,
    ) -> Result<(), Reason> {
        self.rest = &self.rest[1..];
        if self.peek() != Some(closing) {
            item(self)?;
            while self.peek() == Some(b',') {
                self.rest = &self.rest[1..];
                item(self)?;
            }
        }
        self.rest = self.rest.strip_prefix(char::from(closing)).ok_or(BROKEN)?;
        Ok(())
    }

    /// The value called `name`, inside `depth` brackets.
    #[inline]
    fn value(&mut self, name: &str, depth: usize) -> Result<(), Reason> {
        let first = self.peek().ok_or(BROKEN)?;
        let start = self.rest;
        let mut word = "";
        let reading = match first {
            b'{' | b'[' => return self.nested(name, depth + 1),
            b'"' => {
                let (quoted, _) = self.string()?;
                word = quoted[1..quoted.len() - 1].trim_ascii();
                number::whole(word)
            }
            _ => Some(self.literal().ok_or(BROKEN)?),
        };
        let is_naming = !self.json.name_from.is_empty()
            && self.is_naming(name, &start[..start.len() - self.rest.len()]);
        match reading {
            _ if self.pass != Pass::Stage || is_naming => {}
            Some(reading) => {
                self.batch.add(name, reading, "");
                self.batch.found_value(start);
            }
            None => self.batch.add_word(name, word),
        }
        Ok(())
    }

    /// Whether `value`, called `name`, is one of `name_from`, which the first pass notes.
    fn is_naming(&mut self, name: &str, value: &str) -> bool {
        let place = place_in(self.document, value);
        if let Pass::Find { from } = self.pass
            && let Some(index) = self
                .json
                .name_from
                .iter()
                .position(|key| self.batch.would_name(from, name, key))
        {
            let first = self.json.found.len() - self.json.name_from.len();
            self.json.found[first + index] = place.clone();
        }
        self.json.found.contains(&place)
    }

    fn nested(&mut self, name: &str, depth: usize) -> Result<(), Reason> {
        if depth > MAX_DEPTH {
            return Err(Reason::TooDeep);
        }
        let place = self.batch.place();
        self.batch.push(name);
        if self.rest.starts_with('{') {
            self.members(depth, false)?;
        } else {
            let mut index = 0;
            self.items(b']', |walk| {
                let (place, found) = (walk.batch.place(), walk.json.found.len());
                // An item that `name_from` names keeps its name wherever it stands in the array.
                if found > 0 && walk.pass == Pass::Stage && walk.peek() == Some(b'{') {
                    walk.push_names(depth + 1, false)?;
                }
                if walk.batch.place() == place {
                    walk.batch.push_index(index);
                }
                index += 1;
                walk.value("", depth)?;
                walk.json.found.truncate(found);
                walk.batch.back_to(place);
                Ok(())
            })?;
        }
        self.batch.back_to(place);
        Ok(())
    }

    /// A number, a boolean, `null` or a fault word.
    #[inline]
    fn literal(&mut self) -> Option<Reading> {
        let text = self.rest;
        let (reading, rest) = match text.as_bytes() {
            [b't', ..] => (Reading::Value(1.0), text.strip_prefix("true")?),
            [b'f', ..] => (Reading::Value(0.0), text.strip_prefix("false")?),
            [b'n', b'u', ..] => (Reading::Fault, text.strip_prefix("null")?),
            [b'+' | b'.', ..]
            | [b'-', b'.', ..]
            | [b'0', b'0'..=b'9', ..]
            | [b'-', b'0', b'0'..=b'9', ..] => return None,
            _ => number::leading(text)?,
        };
        self.rest = rest;
        (text.as_bytes()[text.len() - rest.len() - 1] != b'.').then_some(reading)
    }

    /// A string with its quotes, and whether it has escapes.
    #[inline]
    fn string(&mut self) -> Result<(&'a str, bool), Reason> {
        self.peek();
        let text = self.rest;
        let mut rest = marks::until(text.strip_prefix('"').ok_or(BROKEN)?, QUOTE | BACKSLASH).1;
        let has_escapes = rest.starts_with('\\');
        while rest.starts_with('\\') {
            rest = marks::until(rest.get(2..).ok_or(BROKEN)?, QUOTE | BACKSLASH).1;
        }
        self.rest = rest.strip_prefix('"').ok_or(BROKEN)?;
        Ok((&text[..text.len() - self.rest.len()], has_escapes))
    }

    /// The text of a string that will be part of a name.
    fn unescape(&mut self, quoted: &'a str) -> Cow<'a, str> {
        if !quoted.contains('\\') {
            return quoted[1..quoted.len() - 1].into();
        }
        self.batch.expect_damage();
        serde_json::from_str(quoted)
            .unwrap_or_else(|_| DAMAGED.to_string())
            .into()
    }

    /// Skips white space, and gives the byte after it.
    #[inline]
    fn peek(&mut self) -> Option<u8> {
        self.rest = self.rest.trim_ascii_start();
        self.rest.bytes().next()
    }
}
