//! Prepares a DBC file's text for the parser, and finds the line that a mistake is on.

use std::borrow::Cow;
use std::sync::LazyLock;

use can_dbc::DbcError;
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
use foldhash::HashMap;
use pest::error::LineColLocation;
use regex::{Captures, Regex};

use crate::decode::can::database::{EXTENDED, HIGHEST_STANDARD_ID, Mistake};

/// A run of this many bytes outside ASCII is a word in another script, and not a sign in a unit.
const FOREIGN_WORD_BYTES: usize = 4;

/// Decodes a file. A byte-order mark overrides `encoding`, and without either it is detected.
pub fn decode<'a>(bytes: &'a [u8], encoding: Option<&'static Encoding>) -> Cow<'a, str> {
    encoding.unwrap_or_else(|| detect(bytes)).decode(bytes).0
}

fn detect(bytes: &[u8]) -> &'static Encoding {
    if str::from_utf8(bytes).is_ok() {
        return UTF_8;
    }
    // The detector needs words. Given only units, it takes `µs` for Big5 and `m³` for Windows-1250.
    let mut runs = bytes.split(u8::is_ascii);
    if !runs.any(|run| run.len() >= FOREIGN_WORD_BYTES) {
        return WINDOWS_1252;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    // A German domain makes it prefer Windows-1252, which Vector's tools write.
    detector.guess(Some(b"de"), Utf8Detection::Deny)
}

/// Rewrites what other tools accept and the parser would misread. Line numbers stay the same.
pub fn normalise(text: &str) -> String {
    static ID: LazyLock<Regex> = LazyLock::new(|| {
        let keywords = "BO_|SG_|VAL_|SIG_VALTYPE_|SG_MUL_VAL_";
        Regex::new(&format!(
            r"(\s(?:{keywords})[ \t]+)([0-9]{{4,}})([ \t]+[^\s:])"
        ))
        .unwrap()
    });
    static BARE_M: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(\sSG_[ \t]+[0-9A-Za-z_]+[ \t]+)m([ \t]*:)").unwrap());

    // The space lets a keyword on the first line match too.
    let text = format!(" {}\n", text.replace("\r\n", "\n"));
    // An id of over 11 bits is an extended one, whether or not it has the flag.
    let text = ID.replace_all(&text, |found: &Captures<'_>| {
        match found[2].parse::<u32>() {
            Ok(id) if id > HIGHEST_STANDARD_ID => {
                format!("{}{}{}", &found[1], id | EXTENDED, &found[3])
            }
            _ => found[0].to_owned(),
        }
    });
    // An `m` without a value can only mark the multiplexor.
    BARE_M.replace_all(&text, "${1}M${2}")[1..].to_owned()
}

/// Returns the line of each message and signal by their names. A message has an empty signal name.
pub fn definitions(text: &str) -> HashMap<(&str, &str), usize> {
    let (mut lines, mut message) = (HashMap::default(), "");
    for (number, line) in (1..).zip(text.lines()) {
        let mut words = line.split([' ', '\t', ':']).filter(|word| !word.is_empty());
        let signal = match (words.next(), words.next(), words.next()) {
            (Some("BO_"), _, Some(name)) => {
                message = name;
                ""
            }
            (Some("SG_"), Some(name), _) => name,
            _ => continue,
        };
        lines.entry((message, signal)).or_insert(number);
    }
    lines
}

/// Describes the parser's `error`.
pub fn syntax(error: &DbcError, text: &str) -> Mistake {
    let holding = |word: &str| {
        text.lines()
            .position(|line| line.contains(word))
            .map_or(1, |index| index + 1)
    };
    let line = match error {
        DbcError::Pest(error) => {
            let (LineColLocation::Pos((line, column)) | LineColLocation::Span((line, column), _)) =
                error.line_col;
            let start: String = error.line().trim().chars().take(60).collect();
            let cause = format!("this is not valid DBC at column {column}: {start:?}");
            return Mistake { line, cause };
        }
        DbcError::InvalidFloat(word)
        | DbcError::InvalidInt(word)
        | DbcError::InvalidUint(word)
        | DbcError::InvalidNumericValue(word)
        | DbcError::UnknownMultiplexIndicator(word) => holding(word),
        DbcError::MessageIdOutOfRange(id) => holding(&id.to_string()),
        _ => 1,
    };
    Mistake {
        line,
        cause: error.to_string(),
    }
}
