//! The four palettes, and what each of their entries is for.
//!
//! Gauges have their own warning and alarm colours, so that a theme of one hue still keeps amber and
//! red for the bottom row.

use blockgauge_gauges::frame::{self, Rgb};
use blockgauge_gauges::widgets::Inks;

use crate::model::bench::Level;
use crate::model::config::Theme;

pub(super) const BACKGROUND: u8 = 0;
pub(super) const TEXT: u8 = frame::TEXT;
pub(super) const BAR: u8 = 3;
/// Units, scales and other small print.
pub(super) const MUTED: u8 = 4;
/// Tracks and rules.
pub(super) const FAINT: u8 = 5;
pub(super) const TITLE: u8 = 6;
/// Readouts and peak marks.
pub(super) const STRONG: u8 = 8;
pub(super) const STALE: u8 = 9;
const WARNING_ZONE: u8 = 10;
const ALARM_ZONE: u8 = 11;
pub(super) const FAULT: u8 = 12;
/// Lit lamps, setpoints and sources that deliver.
pub(super) const GOOD: u8 = 13;
pub(super) const WARNING: u8 = 14;
pub(super) const ALARM: u8 = 15;

/// The traces of one page.
pub(super) const TRACES: [u8; 4] = [BAR, GOOD, FAULT, STRONG];

pub(super) const INKS: Inks = Inks {
    bar: BAR,
    track: FAINT,
    scale: MUTED,
    peak: STRONG,
    setpoint: GOOD,
    warning: WARNING_ZONE,
    alarm: ALARM_ZONE,
};

pub(super) fn of_level(level: Level) -> u8 {
    match level {
        Level::Warning => WARNING,
        Level::Alarm => ALARM,
    }
}

/// The colour of a mark that asks for an acknowledgement, dimmed for half of each blink.
pub(super) fn blinking(level: Level, lit: bool) -> u8 {
    match level {
        _ if lit => of_level(level),
        Level::Warning => WARNING_ZONE,
        Level::Alarm => ALARM_ZONE,
    }
}

#[rustfmt::skip]
pub(super) fn palette(theme: Theme) -> [Rgb; 16] {
    let colors: [u32; 16] = match theme {
        // background, text, red, bar, muted, faint, title, amber,
        // strong, stale, warning zone, alarm zone, fault, good, warning, alarm
        Theme::Bench => [
            0x0d131c, 0xc5d1de, 0xff5a52, 0x3bb3d6, 0x7d8fa5, 0x36465b, 0x7fd4ec, 0xffb82e,
            0xf6faff, 0x748091, 0x94752f, 0x9c4649, 0xd88cff, 0x5fdc9a, 0xffb82e, 0xff5a52,
        ],
        Theme::Phosphor => [
            0x030b05, 0x47dc72, 0xff5a52, 0x28b955, 0x2a9a4c, 0x14522a, 0x6cf593, 0xffb82e,
            0x86ffa8, 0x268244, 0x228040, 0x36b35c, 0xb4ffca, 0x6cf593, 0xa2ffbc, 0xe6ffed,
        ],
        Theme::Amber => [
            0x0f0902, 0xf0a628, 0xff5a52, 0xd48612, 0xae7420, 0x59390d, 0xffc14f, 0xffb82e,
            0xffcd6b, 0x93651f, 0x8c5c16, 0xc2821f, 0xffe3ab, 0xffc14f, 0xffdb94, 0xfff5e0,
        ],
        Theme::Paper => [
            0xf5f1e6, 0x2c333d, 0xc9211e, 0x2f6699, 0x69707a, 0xb9b4a5, 0x1f4e7a, 0xa86200,
            0x0d1117, 0x85868a, 0xd3a75a, 0xdc8a80, 0x8334b8, 0x1c8550, 0xb86c00, 0xc9211e,
        ],
    };
    colors.map(|color| {
        let [_, red, green, blue] = color.to_be_bytes();
        [red, green, blue]
    })
}
