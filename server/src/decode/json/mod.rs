//! A JSON parser that stages numbers as it goes, and builds no tree. It also accepts the `NaN` and
//! `Infinity` that real encoders write.

mod lines;
mod senml;

use std::borrow::Cow;
use std::ops::Range;

pub use lines::Lines;

use super::batch::Batch;
use super::headings::names_time;
use super::marks::{self, BACKSLASH, QUOTE};
use super::tags::range_in;
use super::value_words::is_fault_word;
use super::words::{DAMAGED, is_among};
use super::{Format, Reading, Reason, Stamp, number, units};

const MAX_DEPTH: usize = 32;
/// The keys that give the unit of the `value` beside them.
const UNIT_KEYS: &[&str] = &["unit", "units", "uom", "unit_of_measurement"];
const BROKEN: Reason = Reason::Malformed(Format::Json);

/// Whether `text` starts like an object, or like an array of objects.
#[inline]
pub fn looks_like(text: &str) -> bool {
    text.starts_with('{')
        || text
            .strip_prefix('[')
            .is_some_and(|rest| rest.trim_ascii_start().starts_with('{'))
}

/// Returns the object at the end of `record`, after a syslog header or a console's prefix.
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
    /// The range of each `name_from` value, for each enclosing object that is named.
    found: Vec<Range<usize>>,
    /// A buffer for SenML names, which come in two parts.
    name: String,
}

impl Json {
    /// Creates a parser that puts the values of the keys in `name_from` before the names.
    pub fn new(name_from: Vec<String>) -> Self {
        Self {
            name_from,
            ..Self::default()
        }
    }

    /// Stages the numbers of `document`.
    pub fn read(&mut self, document: &str, batch: &mut Batch) -> Result<(), Reason> {
        let mut parser = Parser {
            json: self,
            batch,
            document,
            rest: document,
            pass: Pass::Stage,
        };
        if document.starts_with('{') {
            parser.record(1)?;
        } else if looks_like(document) {
            // With `name_from`, the user has said how the batch is named.
            if !parser.json.name_from.is_empty()
                || parser.senml().is_err()
                || parser.batch.is_empty()
            {
                parser.batch.clear();
                parser.rest = document;
                parser.items(b']', |parser| parser.record(2))?;
            }
        } else if document.starts_with('[') || parser.batch.has_topic() {
            parser.value("", 0)?;
        } else {
            parser.value("ch1", 0)?;
        }
        parser.peek().map_or(Ok(()), |_| Err(BROKEN))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Pass {
    /// Checks the syntax only.
    Skip,
    /// Looks for the values of `name_from`.
    Find {
        /// The length of the path at the object that they name.
        from: usize,
    },
    Stage,
}

/// A recursive-descent parser over one document.
struct Parser<'a> {
    json: &'a mut Json,
    batch: &'a mut Batch,
    document: &'a str,
    rest: &'a str,
    pass: Pass,
}

impl<'a> Parser<'a> {
    /// Reads one object, whose values were measured together.
    fn record(&mut self, depth: usize) -> Result<(), Reason> {
        if self.peek() != Some(b'{') {
            return Err(BROKEN);
        }
        let parent = self.batch.path_length();
        self.json.found.clear();
        if !self.json.name_from.is_empty() {
            self.push_names(depth, true)?;
        }
        self.members(depth, true)?;
        self.batch.truncate_path(parent);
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
            from: self.batch.path_length(),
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

    /// Reads a member's key and the colon after it. Returns the key as [`Self::string`] does.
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
        // The index of the sample called `value`, and the key and the text of the unit beside it.
        let (mut value_index, mut unit) = (None, None);
        self.items(b'}', |parser| {
            let (quoted, has_escapes) = parser.key()?;
            let key = if has_escapes {
                parser.unescape(quoted)
            } else {
                quoted[1..quoted.len() - 1].into()
            };
            let key = key.trim_ascii();
            if !(is_top && names_time(key)) {
                return match key.as_bytes().first() {
                    Some(b'v' | b'V' | b'u' | b'U')
                        if parser.pass == Pass::Stage && !has_escapes =>
                    {
                        let key = &quoted[1..quoted.len() - 1];
                        parser.value_or_unit(key.trim_ascii(), depth, &mut value_index, &mut unit)
                    }
                    _ => parser.value(key, depth),
                };
            }
            let pass = std::mem::replace(&mut parser.pass, Pass::Skip);
            let start = parser.rest;
            parser.value(key, depth)?;
            parser.pass = pass;
            if pass == Pass::Stage {
                let value = start[..start.len() - parser.rest.len()].trim_ascii();
                parser
                    .batch
                    .stamp(key, Stamp::in_text(value.trim_matches('"')));
                parser.batch.found_stamp(value);
            }
            Ok(())
        })?;
        match (value_index, unit) {
            (Some(index), Some((_, unit))) => self.batch.set_unit(index, unit.trim_ascii()),
            (None, Some((key, word))) => self.batch.add_word(key, word.trim_ascii()),
            (_, None) => {}
        }
        Ok(())
    }

    /// Reads a member as [`Self::value`] does, and notes whether it is a `value` or its unit.
    fn value_or_unit(
        &mut self,
        key: &'a str,
        depth: usize,
        value_index: &mut Option<usize>,
        unit: &mut Option<(&'a str, Cow<'a, str>)>,
    ) -> Result<(), Reason> {
        let (first, start) = (self.peek(), self.rest);
        if first == Some(b'"') && is_among(key, UNIT_KEYS) {
            let (quoted, _) = self.string()?;
            let is_naming = self.is_naming(key, quoted);
            let text = self.unescape(quoted);
            let word = text.trim_ascii();
            // `"unit":"3"` and `"unit":"pump A"` say which machine sent the record.
            let is_unit = units::is_unit(word) && units::split(word).1.is_empty();
            if is_unit && !is_naming && !is_fault_word(word) && number::whole(word).is_none() {
                *unit = Some((key, text));
                return Ok(());
            }
            self.rest = start;
        }
        let index = self.batch.entries().len();
        self.value(key, depth)?;
        let is_one = !matches!(first, Some(b'{' | b'[')) && self.batch.entries().len() > index;
        if is_one && key.eq_ignore_ascii_case("value") {
            *value_index = Some(index);
        }
        Ok(())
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

    /// Reads the value called `name`, at nesting level `depth`.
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
            Some(reading) if matches!(first, b't' | b'f') => {
                self.batch.booleans(|batch| batch.add(name, reading, ""));
                self.batch.found_value(start);
            }
            Some(reading) => {
                self.batch.add(name, reading, "");
                self.batch.found_value(start);
            }
            // In small letters these are usually a setting, and not the state of a switch.
            None if matches!(word, "ON" | "OFF") => {
                let value = f64::from(word == "ON");
                self.batch
                    .booleans(|batch| batch.add_word_or(name, word, value));
            }
            None => self.batch.add_word(name, word),
        }
        Ok(())
    }

    /// Whether `value`, called `name`, is that of a `name_from` key. The `Find` pass records those.
    fn is_naming(&mut self, name: &str, value: &str) -> bool {
        let place = range_in(self.document, value);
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
        let parent = self.batch.path_length();
        self.batch.push(name);
        if self.rest.starts_with('{') {
            self.members(depth, false)?;
        } else {
            let mut index = 0;
            self.items(b']', |parser| {
                let (parent, found) = (parser.batch.path_length(), parser.json.found.len());
                // An item that `name_from` names keeps its name wherever it stands in the array.
                if found > 0 && parser.pass == Pass::Stage && parser.peek() == Some(b'{') {
                    parser.push_names(depth + 1, false)?;
                }
                if parser.batch.path_length() == parent {
                    parser.batch.push_index(index);
                }
                index += 1;
                parser.value("", depth)?;
                parser.json.found.truncate(found);
                parser.batch.truncate_path(parent);
                Ok(())
            })?;
        }
        self.batch.truncate_path(parent);
        Ok(())
    }

    /// Reads a number, a boolean, `null` or a fault word.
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

    /// Reads a string. Returns it with its quotes, and whether it has escapes.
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

    /// Unescapes a string that will be part of a name.
    fn unescape(&mut self, quoted: &'a str) -> Cow<'a, str> {
        if !quoted.contains('\\') {
            return quoted[1..quoted.len() - 1].into();
        }
        self.batch.expect_damage();
        serde_json::from_str(quoted)
            .unwrap_or_else(|_| DAMAGED.to_string())
            .into()
    }

    /// Skips white space, and returns the next byte.
    #[inline]
    fn peek(&mut self) -> Option<u8> {
        self.rest = self.rest.trim_ascii_start();
        self.rest.bytes().next()
    }
}
