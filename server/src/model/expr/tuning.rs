//! The stateful functions that take settings after their value, as in `band_rms(x, '1s', 140, 160)`. Settings are
//! literals, since they decide what state a call has.

use std::time::Duration;

use super::memory::StatefulKind;
use super::spectral::SpectralFigure;
use super::tokens::Token;
use super::window::Statistic;
use crate::base::keys::LONGEST;
use crate::base::number::rounded;

/// A band holds most of a wave in its middle only if it is this many cycles wide for each window.
const LEAST_BAND_CYCLES: f64 = 2.0;

#[derive(Clone, Copy)]
pub(super) enum Tuned {
    Over(Statistic),
    Median,
    PeakFrequency,
    BandRms,
    Lowpass,
}

/// One setting of a call.
#[derive(Clone, Copy)]
pub(super) enum Setting {
    Length(Duration),
    Hertz(f64),
}

impl Tuned {
    /// How many arguments it takes, with the value.
    pub fn arity(self) -> usize {
        match self {
            Self::BandRms => 4,
            _ => 2,
        }
    }

    /// Says how the function, which is called `name`, is written.
    pub fn usage(self, name: &str) -> String {
        let (settings, example) = match self {
            Self::BandRms => (
                ", a time in quotes and two frequencies in Hz",
                "'1s', 140, 160",
            ),
            Self::Lowpass => (" and a frequency in Hz", "5"),
            _ => (" and a time in quotes", "'1s'"),
        };
        format!("{name}() takes a value{settings}, as in {name}(x, {example})")
    }

    /// Reads `token` as a setting.
    pub fn setting(self, name: &str, token: Token<'_>) -> Result<Setting, String> {
        let length = match token {
            Token::Number(hz) => return Ok(Setting::Hertz(hz)),
            // To `humantime`, a capital M is a month.
            Token::Name(text) => humantime::parse_duration(&text.to_lowercase()).ok(),
            _ => None,
        };
        match length.ok_or_else(|| self.usage(name))? {
            length if (Duration::from_millis(1)..=LONGEST).contains(&length) => {
                Ok(Setting::Length(length))
            }
            _ => Err(format!("{name}() takes a time from 1 ms to ten years")),
        }
    }

    /// Returns what a call with these `settings` computes.
    pub fn with(self, name: &str, settings: &[Setting]) -> Result<StatefulKind, String> {
        use Setting::{Hertz, Length};
        Ok(match (self, settings) {
            (Self::Over(statistic), &[Length(length)]) => StatefulKind::Over(statistic, length),
            (Self::Median, &[Length(length)]) => StatefulKind::Median(length),
            (Self::Lowpass, &[Hertz(hz)]) if hz > 0.0 => StatefulKind::Lowpass(hz),
            (Self::PeakFrequency, &[Length(length)]) => {
                StatefulKind::Spectral(SpectralFigure::PeakFrequency, length)
            }
            (Self::BandRms, &[Length(length), Hertz(low), Hertz(high)]) => {
                let least = LEAST_BAND_CYCLES / length.as_secs_f64();
                if high <= low {
                    return Err(format!("{name}() takes the lower frequency first"));
                } else if (high - low) * 1.000_001 < least {
                    return Err(format!(
                        "over that time, {name}() cannot resolve a band of under {} Hz: \
                         widen the band, or lengthen the time",
                        rounded(least, 3)
                    ));
                }
                StatefulKind::Spectral(SpectralFigure::BandRms(low, high), length)
            }
            _ => return Err(self.usage(name)),
        })
    }
}
