//! Decodes a DBC file's bytes. The format does not say which encoding they have.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};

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
