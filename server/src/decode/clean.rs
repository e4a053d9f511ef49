//! Strips what terminals, loggers and boot ROMs put around a record.

use super::number::is_digits;
use super::words::is_clock;

const BYTE_ORDER_MARK: char = '\u{feff}';
/// The ASCII start-of-text character, with which scales and meters open a record.
pub const STX: char = '\x02';

/// The ESP-IDF components that report on the chip as it starts.
const BOOT_TAGS: &[&str] = &[
    "boot",
    "cpu_start",
    "heap_init",
    "esp_image",
    "spi_flash",
    "app_init",
    "efuse_init",
];

/// Whether `c` is meaningless at either end of a record.
pub fn is_padding(c: char) -> bool {
    c.is_ascii_whitespace() || c == '\0' || c == BYTE_ORDER_MARK
}

/// Returns `record` without a byte-order mark, NUL padding, an opening STX and colour codes.
/// Returns `None` if it has any other control character except tab.
pub fn printable<'a>(record: &'a str, scratch: &'a mut String) -> Option<&'a str> {
    let mut text = record;
    if let Some((first, coloured)) = record.split_once('\x1b') {
        scratch.clear();
        scratch.push_str(first);
        for part in coloured.split('\x1b') {
            let after_numbers = part
                .strip_prefix('[')?
                .trim_start_matches(|c: char| c.is_ascii_digit() || c == ';');
            scratch.push_str(after_numbers.strip_prefix('m')?);
        }
        text = scratch;
    }
    // Keep tabs, since they may stand for empty cells.
    let is_around = |c| c != '\t' && is_padding(c);
    let text = text.trim_matches(is_around);
    let text = text
        .strip_prefix(STX)
        .map_or(text, |text| text.trim_start_matches(is_around));
    (!text.contains(|c: char| c.is_control() && c != '\t')).then_some(text)
}

/// Returns `record` without a serial monitor's time and a firmware's log prefix, if it has either.
#[inline]
pub fn without_prefix(record: &str) -> Option<&str> {
    let after_clock = match record.as_bytes() {
        [b'0'..=b'9', b'0'..=b'9', b':', ..] => without_monitor_clock(record),
        _ => None,
    };
    let text = after_clock.unwrap_or(record);
    match text.as_bytes() {
        [b'E' | b'W' | b'I' | b'D' | b'V', b' ', b'(', ..] => {
            without_idf_prefix(text).or(after_clock)
        }
        [b'[', b' ' | b'0'..=b'9', ..] => without_arduino_log_prefix(text)
            .or_else(|| without_zephyr_prefix(text))
            .or(after_clock),
        [b'<', b'e' | b'w' | b'i' | b'd', _, _, b'>', ..] => {
            without_zephyr_prefix(text).or(after_clock)
        }
        [b'o', b'k', b' ', ..] => without_acknowledgement(text).or(after_clock),
        _ => after_clock,
    }
}

/// Strips the `ok` that a 3D printer puts before a report. Its labels are short codes such as `T0` and
/// `B@`, unlike the one in `ok count: 5`.
fn without_acknowledgement(record: &str) -> Option<&str> {
    let report = record[3..].trim_ascii_start();
    let (label, _) = report.split_once(':')?;
    let is_code = |byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'@');
    ((1..=3).contains(&label.len()) && label.bytes().all(is_code)).then_some(report)
}

/// Strips the Arduino serial monitor's `14:02:33.518 -> `.
fn without_monitor_clock(record: &str) -> Option<&str> {
    let (clock, rest) = record.split_once(' ')?;
    let rest = rest.strip_prefix("->").filter(|_| is_clock(clock))?;
    Some(rest.trim_start_matches(' '))
}

/// Strips ESP-IDF's `I (812) tag: `. A boot message is stripped entirely.
fn without_idf_prefix(record: &str) -> Option<&str> {
    let (time, rest) = record[3..].split_once(") ")?;
    let (tag, message) = rest
        .split_once(':')
        .filter(|_| is_digits(time) || is_clock(time))?;
    let is_boot = BOOT_TAGS.contains(&tag) || tag.starts_with("boot.");
    Some(if is_boot {
        ""
    } else {
        message.trim_start_matches(' ')
    })
}

/// Strips the ESP32 Arduino core's `[  812][I][main.cpp:20] loop(): `.
fn without_arduino_log_prefix(record: &str) -> Option<&str> {
    let (time, rest) = record[1..].split_once(']')?;
    let has_level = matches!(
        rest.as_bytes(),
        [b'[', b'E' | b'W' | b'I' | b'D' | b'V', b']', b'[', ..]
    );
    if !has_level || !is_digits(time.trim_ascii()) {
        return None;
    }
    rest.split_once("(): ").map(|(_, message)| message)
}

/// Strips Zephyr's `[00:02:11.250,610] <inf> module: `, with or without its time.
fn without_zephyr_prefix(record: &str) -> Option<&str> {
    let rest = match record.strip_prefix('[') {
        Some(timed) => timed.split_once("] ")?.1,
        None => record,
    };
    let levels = ["<err> ", "<wrn> ", "<inf> ", "<dbg> "];
    let rest = levels
        .into_iter()
        .find_map(|level| rest.strip_prefix(level))?;
    rest.split_once(": ").map(|(_, message)| message)
}

/// Whether `record`, a line of pairs, ends in a remark in brackets: `Core: 48 °C (high = 80 °C)`.
#[inline]
pub fn ends_in_remark(record: &str) -> bool {
    record.trim_ascii_end().ends_with([')', ']'])
        && !record.trim_ascii_start().starts_with(['(', '['])
}

/// Whether `record`, which is indented, is a remark in brackets on the line above, as lm-sensors wraps
/// its limits. A little indentation is also what a list of readings has, so it counts only after a line
/// that had a remark, or before the name of a limit.
pub fn is_wrapped_remark(record: &str, follows_remark: bool) -> bool {
    const DEEP_INDENT: usize = 8;
    const LIMITS: [&str; 8] = [
        "low", "high", "min", "max", "crit", "lcrit", "emerg", "hyst",
    ];
    let text = record.trim_ascii_start();
    let Some(inner) = text.strip_prefix(['(', '[']) else {
        return false;
    };
    let remark = inner.split([')', ']']).next().unwrap_or_default();
    // A log's `[info] x: 1` has its sign after the brackets, and JSON has quotes.
    let has_pairs = remark.starts_with(char::is_alphabetic)
        && remark.contains([':', '='])
        && !remark.contains(['"', '{']);
    let width = |byte| if byte == b'\t' { 4 } else { 1 };
    let indent: usize = record[..record.len() - text.len()].bytes().map(width).sum();
    let is_limit = || (remark.split_once(' ')).is_some_and(|(word, _)| LIMITS.contains(&word));
    has_pairs && indent >= 2 && (follows_remark || indent >= DEEP_INDENT || is_limit())
}

/// Whether `record` comes from the boot ROM of an ESP chip.
#[inline(always)]
pub fn is_boot_line(record: &str) -> bool {
    let starts = |starts: &[&str]| starts.iter().any(|start| record.starts_with(start));
    match record.as_bytes().first_chunk::<3>() {
        Some(b"ets" | b"ent") => starts(&["ets ", "entry 0x"]),
        Some(b"rst") => starts(&["rst:0x"]),
        Some(b"con" | b"clk" | b"chk" | b"csu") => {
            starts(&["configsip:", "clk_drv:", "chksum 0x", "csum "])
        }
        Some(b"mod") => starts(&[
            "mode:DIO",
            "mode:QIO",
            "mode:DOUT",
            "mode:QOUT",
            "mode:FAST_R",
            "mode:SLOW_R",
        ]),
        Some(b"loa") => starts(&["load:0x", "load 0x"]),
        Some(b"ESP" | b"SPI" | b"Sav") => starts(&["ESP-ROM:", "SPIWP:0x", "Saved PC:0x"]),
        Some(b"tai") => record.strip_prefix("tail ").is_some_and(is_digits),
        Some(b"ho ") => record[3..]
            .split_once(" tail")
            .is_some_and(|(count, _)| is_digits(count)),
        _ => false,
    }
}
