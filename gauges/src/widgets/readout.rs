//! Formats numbers for readouts and scale labels. A number that is too wide is never truncated: it loses decimals, or
//! takes an SI prefix or an exponent.

use core::fmt::{Arguments, Write};

use heapless::String;
use libm::{ceil, log10};

use super::Scale;
use super::scale::power;

/// Every finite number can be written in this many characters, as in `-1e-308`.
pub const LEAST_WIDTH: usize = 7;

/// A number's characters, all ASCII.
pub type Digits = String<24>;

const PREFIXES: [(f64, char); 4] = [(1e12, 'T'), (1e9, 'G'), (1e6, 'M'), (1e3, 'k')];

/// How a channel's numbers are written. It depends on the range and not on the value, so the decimal point does not
/// move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// With this many decimals.
    Fixed(usize),
    /// With this many decimals and an exponent.
    Exponent(usize),
}

impl Format {
    /// Chooses the format: the given `decimals`, or else enough to resolve three or four significant digits of `scale`.
    pub fn choose(scale: Scale, decimals: Option<u8>, whole_numbers: bool) -> Self {
        let decimals = decimals.map(usize::from);
        let size = (scale.max() - scale.min()).min(scale.max().abs().max(scale.min().abs()));
        match (decimals, ceil(log10(size) - 1e-9) as i32) {
            _ if scale.is_log() => Self::Exponent(decimals.unwrap_or(2)),
            (Some(decimals), _) => Self::Fixed(decimals),
            _ if whole_numbers => Self::Fixed(0),
            (None, ..-2) if scale.max().abs() < 0.01 => Self::Exponent(2),
            (None, 5..) => Self::Fixed(0),
            (None, digits @ 1..) => Self::Fixed((4 - digits).max(1) as usize),
            (None, digits) => Self::Fixed((3 - digits).min(9) as usize),
        }
    }

    /// Formats `value` in at most `width` characters. A value that cannot be that short takes up to [`LEAST_WIDTH`].
    pub fn write(self, value: f64, width: usize) -> Digits {
        let fitting = |digits: Option<Digits>| digits.filter(|digits| digits.len() <= width);
        let exponent = |most: usize| {
            (0..=most.min(15))
                .rev()
                .find_map(|decimals| fitting(scientific(value, decimals)))
        };
        let found = match self {
            Self::Exponent(decimals) => exponent(decimals),
            Self::Fixed(wanted) => (0..=wanted.min(20))
                .rev()
                .find_map(|decimals| Some((decimals, fitting(fixed(value, decimals))?)))
                // Losing decimals must not turn a value into zero.
                .filter(|(decimals, digits)| {
                    *decimals == wanted || value == 0.0 || !is_zero(digits)
                })
                .map(|(_, digits)| digits)
                .or_else(|| {
                    (0..=2)
                        .rev()
                        .find_map(|decimals| fitting(prefixed(value, decimals)))
                })
                .or_else(|| exponent(3)),
        };
        found.or_else(|| scientific(value, 0)).unwrap_or_default()
    }
}

/// Returns the shortest label for a tick at `value` that is accurate to a fraction of a pixel of `scale`.
pub fn tick(value: f64, scale: Scale) -> Digits {
    let span = scale.max() - scale.min();
    let error = if scale.is_log() { value } else { span } / 1000.0;
    let close = |digits: &str, factor: f64| (read(digits) * factor - value).abs() <= error;
    let plain = |factor: f64| {
        (0..=6)
            .filter_map(|decimals| fixed(value / factor, decimals))
            .find(|digits| close(digits, factor))
    };
    let short = || {
        let (factor, prefix) = PREFIXES
            .into_iter()
            .find(|(factor, _)| value.abs() >= *factor && span >= *factor)?;
        text(format_args!("{}{prefix}", plain(factor)?))
    };
    let usual = !scale.is_log() && (value == 0.0 || (1e-3..1e15).contains(&value.abs()));
    let exponent = || {
        (0..=9)
            .filter_map(|decimals| text(format_args!("{value:.decimals$e}")))
            .find(|digits| close(digits, 1.0))
    };
    let found = if usual {
        short().or_else(|| plain(1.0))
    } else {
        None
    };
    found
        .or_else(exponent)
        .unwrap_or_else(|| Format::Exponent(3).write(value, 12))
}

fn text(arguments: Arguments) -> Option<Digits> {
    let mut digits = Digits::new();
    digits.write_fmt(arguments).ok().map(|()| digits)
}

/// Parses a number that this module formatted, accurately enough for a label. `str::parse` would take 19 kB of flash.
fn read(digits: &str) -> f64 {
    let (mantissa, exponent) = digits.split_once('e').unwrap_or((digits, ""));
    let whole = |text: &str| {
        let digits = text.bytes().filter(u8::is_ascii_digit);
        let size = digits.fold(0.0, |sum, digit| 10.0 * sum + f64::from(digit - b'0'));
        if text.starts_with('-') { -size } else { size }
    };
    let decimals = mantissa.split_once('.').map_or(0, |(_, after)| after.len());
    whole(mantissa) / power(decimals as f64) * power(whole(exponent))
}

fn is_zero(digits: &str) -> bool {
    digits
        .bytes()
        .all(|byte| matches!(byte, b'-' | b'0' | b'.'))
}

fn fixed(value: f64, decimals: usize) -> Option<Digits> {
    // Beyond about 2^53 an `f64` cannot hold every digit, so the last ones would be made up.
    if value.abs() >= 1e16 {
        return None;
    }
    if let Some(units) = in_last_places(value.abs(), decimals) {
        return pointed(value < 0.0 && units > 0, units, decimals);
    }
    let digits = text(format_args!("{value:.decimals$}"))?;
    match digits.strip_prefix('-') {
        Some(zero) if is_zero(zero) => zero.try_into().ok(),
        _ => Some(digits),
    }
}

/// Returns `size` × 10^`decimals` as an integer, or `None` where this fast path does not apply. It rounds half to even
/// exactly as `core::fmt` does, in a tenth of the time.
fn in_last_places(size: f64, decimals: usize) -> Option<u32> {
    if size == 0.0 && decimals <= 4 {
        return Some(0);
    }
    // 10^n is 5^n × 2^n. A 53-bit mantissa times 5^4 still fits in 64 bits, and the power of two goes into the shift.
    let fives = *[1, 5, 25, 125, 625].get(decimals)?;
    let scaled = (size.to_bits() & ((1 << 52) - 1) | 1 << 52) * fives;
    let shift = (1075 - decimals).checked_sub((size.to_bits() >> 52) as usize);
    let shift = shift.filter(|shift| (1..64).contains(shift))?;
    let is_odd = scaled >> shift & 1;
    u32::try_from((scaled + (1 << (shift - 1)) - 1 + is_odd) >> shift).ok()
}

/// Formats `units` with a decimal point before its last `decimals` digits.
fn pointed(is_negative: bool, mut units: u32, decimals: usize) -> Option<Digits> {
    let (mut places, mut count) = ([0; 10], 0);
    while units > 0 || count <= decimals {
        places[count] = (units % 10) as u8;
        (units, count) = (units / 10, count + 1);
    }
    let mut digits = Digits::new();
    if is_negative {
        digits.push('-').ok()?;
    }
    for place in (0..count).rev() {
        digits.push(char::from(b'0' | places[place] & 0x0f)).ok()?;
        if place == decimals && place > 0 {
            digits.push('.').ok()?;
        }
    }
    Some(digits)
}

fn prefixed(value: f64, decimals: usize) -> Option<Digits> {
    let (factor, prefix) = PREFIXES
        .into_iter()
        .find(|(factor, _)| (*factor..1e15).contains(&value.abs()))?;
    text(format_args!("{:.decimals$}{prefix}", value / factor))
}

/// Formats `value` in scientific notation. The exponent always has a sign, so that the width does not change as it
/// passes zero.
fn scientific(value: f64, decimals: usize) -> Option<Digits> {
    let digits = text(format_args!("{:.decimals$e}", value + 0.0))?;
    match digits.split_once('e') {
        Some((mantissa, exponent)) if !exponent.starts_with('-') => {
            text(format_args!("{mantissa}e+{exponent}"))
        }
        _ => Some(digits),
    }
}
