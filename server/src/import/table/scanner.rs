//! Parses the cells of plain CSV rows where they lie in the buffer. A method gives `None` for anything unusual.

use crate::decode::{Reading, decimal_at};

/// A place in whole lines of text.
#[derive(Clone, Copy)]
pub(super) struct Scanner<'a> {
    pub lines: &'a [u8],
    pub at: usize,
    pub separator: u8,
    /// Whether a number such as `1.234` is certainly a fraction.
    pub has_decimal_point: bool,
    pub has_decimal_comma: bool,
}

impl<'a> Scanner<'a> {
    #[inline(always)]
    pub fn ends_cell(&self, at: usize) -> bool {
        let is_end = |&byte: &u8| byte == self.separator || byte == b'\n' || byte == b'\r';
        self.lines.get(at).is_some_and(is_end)
    }

    /// Reads a cell that is a plain decimal.
    #[inline(always)]
    pub fn decimal(&mut self) -> Option<f64> {
        let decimal = decimal_at(self.lines, self.at)?;
        let may_be_thousands = !self.has_decimal_point && decimal.end - decimal.point == 4;
        (self.ends_cell(decimal.end) && !may_be_thousands).then(|| {
            self.at = decimal.end;
            decimal.value
        })
    }

    /// Reads a cell that is a plain decimal or [another number](Self::other_number).
    #[inline(always)]
    pub fn number(&mut self) -> Option<f64> {
        self.decimal().or_else(|| {
            let (value, end) = self.other_number().filter(|it| self.ends_cell(it.1))?;
            self.at = end;
            Some(value)
        })
    }

    /// Parses a number that has a decimal comma, an exponent or many digits. Returns it and its end.
    #[inline(never)]
    fn other_number(self) -> Option<(f64, usize)> {
        let rest = &self.lines[self.at..];
        matches!(rest, [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..]).then_some(())?;
        if let Some(whole) = decimal_at(rest, 0) {
            if self.has_decimal_comma
                && self.separator != b','
                && rest.get(whole.point) == Some(&b',')
            {
                let mut copy = *rest.first_chunk::<32>()?;
                *copy.get_mut(whole.point)? = b'.';
                return decimal_at(&copy, 0).map(|it| (it.value, self.at + it.end));
            }
            matches!(rest.get(whole.end), Some(b'e' | b'E')).then_some(())?;
        }
        let (value, length) = fast_float2::parse_partial(rest).ok()?;
        (Reading::of(value) == Reading::Value(value)).then_some((value, self.at + length))
    }

    /// Reads a cell that is empty or an integer.
    #[inline]
    pub fn integer(&mut self) -> Option<Option<i64>> {
        if self.ends_cell(self.at) {
            return Some(None);
        }
        let decimal = decimal_at(self.lines, self.at)?;
        let is_exact = decimal.point == decimal.end && decimal.end - self.at < 16;
        self.at = decimal.end;
        is_exact.then_some(Some(decimal.value as i64))
    }

    /// Reads a cell that is exactly `text`, and returns whether it is.
    #[inline(always)]
    pub fn take(&mut self, text: &[u8]) -> bool {
        let end = self.at + text.len();
        let is_same = self.ends_cell(end) && self.lines[self.at..end].iter().eq(text);
        self.at = if is_same { end } else { self.at };
        is_same
    }

    /// Reads any cell on one line that has no quote or zero byte within it. Returns it without its quotes.
    #[inline]
    pub fn cell(&mut self) -> Option<&'a str> {
        let is_quoted = *self.lines.get(self.at)? == b'"';
        let start = self.at + usize::from(is_quoted);
        let is_special = |&byte: &u8| {
            matches!(byte, b'"' | b'\n' | b'\r' | 0) || (byte == self.separator && !is_quoted)
        };
        let end = start + self.lines[start..].iter().position(is_special)?;
        self.at = end + usize::from(is_quoted);
        (self.ends_cell(self.at) && (self.lines[end] == b'"') == is_quoted).then_some(())?;
        str::from_utf8(&self.lines[start..end]).ok()
    }

    /// Passes a separator, and returns whether there was one.
    #[inline(always)]
    pub fn next_cell(&mut self) -> bool {
        let is_separator = self.lines.get(self.at) == Some(&self.separator);
        self.at += usize::from(is_separator);
        is_separator
    }

    /// Passes the end of the line.
    #[inline(always)]
    pub fn end_line(&mut self) -> Option<()> {
        self.at += match self.lines.get(self.at..)? {
            [b'\n', ..] => 1,
            [b'\r', b'\n', ..] => 2,
            _ => return None,
        };
        Some(())
    }
}
