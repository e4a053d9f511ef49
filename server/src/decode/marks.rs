//! Character classes ("marks") as bit flags, looked up in a table.
//!
//! One pass over a record finds which classes it contains, and that rules out most formats before
//! their parsers run.

/// The set of character classes that occur in some text.
#[derive(Clone, Copy, Debug)]
pub struct Marks(u16);

/// A control character, or a byte that may be part of one.
pub const CONTROL: u16 = 1;
/// The first byte of a byte-order mark or a replacement character, among others.
pub const DAMAGE: u16 = 1 << 1;
/// The last byte of `§`, among others.
pub const SECTION: u16 = 1 << 2;
/// `$`, `*` or STX.
pub const FRAME: u16 = 1 << 3;
pub const BRACE: u16 = 1 << 4;
pub const BAR: u16 = 1 << 5;
pub const COLON: u16 = 1 << 6;
pub const EQUALS: u16 = 1 << 7;
pub const SEMICOLON: u16 = 1 << 8;
pub const TAB: u16 = 1 << 9;
pub const COMMA: u16 = 1 << 10;
pub const SPACE: u16 = 1 << 11;
pub const QUOTE: u16 = 1 << 12;
pub const BACKSLASH: u16 = 1 << 13;
pub const HASH: u16 = 1 << 14;

static KINDS: [u16; 256] = {
    let mut kinds = [0; 256];
    let mut byte = 0;
    while byte < kinds.len() {
        kinds[byte] = match byte as u8 {
            b'\t' => TAB,
            0x02 => CONTROL | FRAME,
            0..0x20 | 0x7f..0xa0 => CONTROL,
            0xef => DAMAGE,
            0xa7 => SECTION,
            b'$' | b'*' => FRAME,
            b'{' | b'}' => BRACE,
            b'|' => BAR,
            b':' => COLON,
            b'=' => EQUALS,
            b';' => SEMICOLON,
            b',' => COMMA,
            b' ' => SPACE,
            b'"' => QUOTE,
            b'#' => HASH,
            b'\\' => BACKSLASH,
            _ => 0,
        };
        byte += 1;
    }
    kinds
};

impl Marks {
    /// Returns the classes that occur in `text`.
    #[inline]
    pub fn of(text: &str) -> Self {
        let kinds = text.bytes().map(|byte| KINDS[usize::from(byte)]);
        Self(kinds.fold(0, |all, kind| all | kind))
    }

    /// Whether any of `kinds` occurs.
    #[inline]
    pub fn any(self, kinds: u16) -> bool {
        self.0 & kinds != 0
    }
}

/// Whether `byte` is of one of `kinds`.
#[inline]
pub fn is(byte: u8, kinds: u16) -> bool {
    KINDS[usize::from(byte)] & kinds != 0
}

/// Whether `text` starts with a character of one of `kinds`.
#[inline]
pub fn starts(text: &str, kinds: u16) -> bool {
    text.bytes().next().is_some_and(|byte| is(byte, kinds))
}

/// Splits `text` before its first character of `kinds`, which are ASCII, or at its end.
#[inline]
pub fn until(text: &str, kinds: u16) -> (&str, &str) {
    let end = text.bytes().position(|byte| is(byte, kinds));
    text.split_at(end.unwrap_or(text.len()))
}

/// Returns `text` without its leading characters of `kinds`, which must be ASCII.
#[inline]
pub fn skip(text: &str, kinds: u16) -> &str {
    let start = text.bytes().position(|byte| !is(byte, kinds));
    &text[start.unwrap_or(text.len())..]
}
