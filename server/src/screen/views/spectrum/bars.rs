//! The motion of a spectrum's bars and peak marks. It takes time as an argument.

use std::time::Duration;

use super::Analysis;
use crate::base::clock::Moment;

/// The time constant with which a bar follows its level, in seconds.
const GLIDE: f64 = 0.09;
/// A peak mark holds, and then falls back to its bar, like that of a gauge.
const HOLD: Duration = Duration::from_secs(2);
const FALL: f64 = 0.2;
/// An automatic scale shrinks only after it has been too large for this long.
const SCALE_HOLD: Duration = Duration::from_secs(8);

/// A highest value, and when it was reached.
#[derive(Clone, Copy, Default)]
struct Held {
    value: f64,
    since: Moment,
}

impl Held {
    fn new(value: f64, since: Moment) -> Self {
        Self { value, since }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Bar {
    level: f64,
    pub height: f64,
    mark: Held,
}

impl Bar {
    pub fn mark(self) -> f64 {
        self.mark.value
    }
}

/// The bars of one page at one screen size.
#[derive(Default)]
pub(crate) struct Bars {
    /// `None` is a band whose level is unknown.
    pub(super) bars: Vec<Option<Bar>>,
    band: Option<(f64, f64)>,
    ceiling: Held,
    moved: Moment,
}

impl Bars {
    /// Gives `count` bars the levels of `analysis` to glide to.
    pub fn aim(&mut self, analysis: &Analysis, count: usize, now: Moment) {
        if std::mem::replace(&mut self.band, analysis.band) != analysis.band {
            self.bars.clear();
        }
        self.bars.resize(count, None);
        for (bar, level) in self.bars.iter_mut().zip(analysis.levels(count)) {
            *bar = level.map(|level| Bar {
                level,
                height: bar.map_or(level, |bar| bar.height),
                mark: bar.map_or(Held::new(level, now), |bar| bar.mark),
            });
        }
    }

    /// Moves the bars and their marks on to `now`.
    pub fn glide(&mut self, now: Moment) {
        let seconds = (now - std::mem::replace(&mut self.moved, now)).as_secs_f64();
        let [glided, fallen] = [GLIDE, FALL].map(|constant| -(-seconds / constant).exp_m1());
        let mut highest: f64 = 0.0;
        for bar in self.bars.iter_mut().flatten() {
            bar.height += (bar.level - bar.height) * glided;
            if now - bar.mark.since > HOLD {
                bar.mark.value += (bar.height - bar.mark.value) * fallen;
            }
            if bar.level.max(bar.height) >= bar.mark.value {
                bar.mark = Held::new(bar.level.max(bar.height), now);
            }
            highest = highest.max(bar.mark.value);
        }
        if highest >= self.ceiling.value || now - self.ceiling.since > SCALE_HOLD {
            self.ceiling = Held::new(highest, now);
        }
    }

    /// Returns the index of the bar with the highest level.
    pub(super) fn strongest(&self) -> Option<usize> {
        let levels = self.bars.iter().enumerate();
        let levels = levels.filter_map(|(index, bar)| Some((index, bar.as_ref()?.level)));
        Some(levels.max_by(|one, other| one.1.total_cmp(&other.1))?.0)
    }

    /// Returns the value that an automatic scale must include.
    pub(super) fn ceiling(&self) -> f64 {
        self.ceiling.value
    }
}
