//! A shortcut for reading times: a cell that differs from an earlier one only in its seconds needs no parser.

use super::time_cell::{DAY, MINUTE, SECOND, TimeCell};

/// The text around the seconds of the times in one minute, such as `2026-03-01T02:00:` and `Z`.
#[derive(Clone)]
pub(super) struct Minute {
    before: Box<[u8]>,
    after: Box<[u8]>,
    /// When the minute begins, in microseconds.
    start: i64,
}

impl Minute {
    /// Returns the minute of the cell `text`, which was `parsed` and then read as `time`.
    pub fn of(text: &str, parsed: TimeCell, time: i64) -> Option<Self> {
        let of_day = match parsed {
            TimeCell::Clock(time) | TimeCell::Dated(_, Some(time @ ..DAY), _) => time,
            _ => return None,
        };
        let (text, seconds_at) = (text.as_bytes(), text.find(':')? + 4);
        let (micros, end) = seconds(text, seconds_at)?;
        // Decimals after another mark are not read here.
        let is_whole = of_day % MINUTE == micros && !matches!(text.get(end), Some(b',' | b':'));
        (text[seconds_at - 1] == b':' && is_whole).then(|| Self {
            before: text[..seconds_at].into(),
            after: text[end..].into(),
            start: time - micros,
        })
    }

    /// Reads a time in this minute at `bytes[at]`. Returns it, and where its text ends.
    #[inline]
    pub fn read(&self, bytes: &[u8], at: usize) -> Option<(i64, usize)> {
        bytes.get(at..)?.starts_with(&self.before).then_some(())?;
        let (micros, end) = seconds(bytes, at + self.before.len())?;
        let after = bytes.get(end..end + self.after.len())?;
        (after.iter().eq(&self.after)).then_some((self.start + micros, end + after.len()))
    }
}

/// Reads two digits of seconds with up to six decimals, as microseconds. Also returns where they end.
#[inline]
fn seconds(bytes: &[u8], at: usize) -> Option<(i64, usize)> {
    let digit = |at: usize| {
        let digit = bytes.get(at)?.wrapping_sub(b'0');
        (digit < 10).then_some(i64::from(digit))
    };
    let whole = digit(at).filter(|&tens| tens < 6)? * 10 + digit(at + 1)?;
    let (mut micros, mut end) = (whole * SECOND, at + 2);
    if bytes.get(end) == Some(&b'.') {
        end += 1;
        digit(end)?;
        for place in [100_000, 10_000, 1000, 100, 10, 1] {
            let Some(digit) = digit(end) else { break };
            (micros, end) = (micros + digit * place, end + 1);
        }
    }
    digit(end).is_none().then_some((micros, end))
}
