//! The four palettes, and what each of their entries is for.
//!
//! Gauges have their own warning and alarm colours, so that a theme of one hue still keeps amber and
//! red for the bottom row.

use embedded_graphics::pixelcolor::{PixelColor, raw::RawData};

use crate::frame::{self, BLANK, Frame, Rgb};
use crate::widgets::{Icon, Inks};

/// The background.
pub const BACKGROUND: u8 = 0;
/// Labels and other plain text.
pub const TEXT: u8 = frame::TEXT;
/// A bar whose value is in limits.
pub const BAR: u8 = 3;
/// Units, scales and other small print.
pub const MUTED: u8 = 4;
/// Tracks and rules.
pub const FAINT: u8 = 5;
/// The top row.
pub const TITLE: u8 = 6;
/// Readouts and peak marks.
pub const STRONG: u8 = 8;
/// A stale value.
pub const STALE: u8 = 9;
pub(crate) const WARNING_ZONE: u8 = 10;
pub(crate) const ALARM_ZONE: u8 = 11;
/// A sensor fault.
pub const FAULT: u8 = 12;
/// Lit lamps, setpoints and sources that deliver.
pub const GOOD: u8 = 13;
/// A value beyond a warning limit.
pub const WARNING: u8 = 14;
/// A value beyond an alarm limit.
pub const ALARM: u8 = 15;

/// A meter's colours in any theme.
pub const INKS: Inks = Inks {
    bar: BAR,
    track: FAINT,
    scale: MUTED,
    peak: STRONG,
    setpoint: GOOD,
    warning: WARNING_ZONE,
    alarm: ALARM_ZONE,
};

/// The screen's colours.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Deserialize, serde::Serialize),
    serde(rename_all = "lowercase")
)]
pub enum Theme {
    /// Muted colours on a dark background.
    #[default]
    Bench,
    /// Green on black.
    Phosphor,
    /// Amber on black.
    Amber,
    /// Dark on a light background.
    Paper,
}

impl Theme {
    /// Returns the colour of each palette index.
    #[rustfmt::skip]
    pub fn palette(self) -> [Rgb; 16] {
        let colors: [u32; 16] = match self {
            // background, text, red, bar, muted, faint, title, amber,
            // strong, stale, warning zone, alarm zone, fault, good, warning, alarm
            Self::Bench => [
                0x0d131c, 0xc5d1de, 0xff5a52, 0x3bb3d6, 0x7d8fa5, 0x36465b, 0x7fd4ec, 0xffb82e,
                0xf6faff, 0x748091, 0x94752f, 0x9c4649, 0xd88cff, 0x5fdc9a, 0xffb82e, 0xff5a52,
            ],
            Self::Phosphor => [
                0x030b05, 0x47dc72, 0xff5a52, 0x28b955, 0x2a9a4c, 0x14522a, 0x6cf593, 0xffb82e,
                0x86ffa8, 0x268244, 0x228040, 0x36b35c, 0xb4ffca, 0x6cf593, 0xa2ffbc, 0xe6ffed,
            ],
            Self::Amber => [
                0x0f0902, 0xf0a628, 0xff5a52, 0xd48612, 0xae7420, 0x59390d, 0xffc14f, 0xffb82e,
                0xffcd6b, 0x93651f, 0x8c5c16, 0xc2821f, 0xffe3ab, 0xffc14f, 0xffdb94, 0xfff5e0,
            ],
            Self::Paper => [
                0xf5f1e6, 0x2c333d, 0xc9211e, 0x2f6699, 0x69707a, 0xb9b4a5, 0x1f4e7a, 0xa86200,
                0x0d1117, 0x85868a, 0xd3a75a, 0xdc8a80, 0x8334b8, 0x1c8550, 0xb86c00, 0xc9211e,
            ],
        };
        colors.map(|color| {
            let [_, red, green, blue] = color.to_be_bytes();
            [red, green, blue]
        })
    }
}

/// Adapts `frame` to a display with the colour type `C`. On a monochrome one the background becomes black and all else
/// white, so that no dim part is lost.
pub(crate) fn adapt_to<C: PixelColor>(frame: &mut Frame) {
    if C::Raw::BITS_PER_PIXEL != 1 {
        return;
    }
    let ground = frame.background_color();
    for color in &mut frame.palette {
        *color = if *color == ground { [0; 3] } else { [255; 3] };
    }
    // The bell blinks by dimming, which a monochrome display cannot show, so a dimmed bell is erased.
    let bell = Icon::Bell.code();
    if Icon::character(&frame.charset[usize::from(bell)]).is_some() {
        for (code, color) in frame.codes.iter_mut().zip(frame.colors) {
            if *code == bell && matches!(color, WARNING_ZONE | ALARM_ZONE) {
                *code = BLANK;
            }
        }
    }
}
