//! One channel's course as SVG, with its limits, violations and faults.

use std::fmt::{self, Write};

use super::trace::Slice;
use super::verdict::{Channel, Verdict, level_word, number};
use crate::base::clock::Moment;
use crate::model::config::Scale;

const WIDTH: f64 = 920.0;
const HEIGHT: f64 = 190.0;
const LEFT: f64 = 62.0;
const RIGHT: f64 = WIDTH - 118.0;
const TOP: f64 = 8.0;
const BOTTOM: f64 = HEIGHT - 24.0;
const LABEL_HEIGHT: f64 = 12.0;
/// In seconds, from a second up.
const TIME_STEPS: [i64; 17] = [
    1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10_800, 21_600, 43_200,
];

struct Axes {
    end: Moment,
    is_log: bool,
    /// Logarithms on a logarithmic scale, and halves on a linear one, whose span could overflow.
    low: f64,
    high: f64,
}

impl Axes {
    /// Takes in the samples, and the limits that are near enough not to flatten them.
    fn fitting(channel: &Channel, lowest: f64, highest: f64, end: Moment) -> Self {
        let is_log = channel.settings.scale == Some(Scale::Log) && lowest > 0.0;
        let mut axes = Self {
            end,
            is_log,
            low: 0.0,
            high: 0.0,
        };
        let (mut low, mut high) = (axes.place(lowest), axes.place(highest));
        let reach = if low < high {
            3.0 * (high - low)
        } else {
            f64::INFINITY
        };
        let near = low - reach..=high + reach;
        for (.., limit) in limits(channel) {
            let limit = axes.place(limit);
            if limit.is_finite() && near.contains(&limit) {
                (low, high) = (low.min(limit), high.max(limit));
            }
        }
        let margin = if low < high {
            (high - low) * 0.09
        } else {
            (high.abs() * 0.1).max(0.5)
        };
        (axes.low, axes.high) = (low - margin, high + margin);
        axes
    }

    fn place(&self, value: f64) -> f64 {
        if self.is_log {
            value.log10()
        } else {
            value / 2.0
        }
    }

    fn x(&self, moment: Moment) -> f64 {
        LEFT + (RIGHT - LEFT) * (moment.0 as f64 / self.end.0.max(1) as f64).min(1.0)
    }

    fn y(&self, value: f64) -> f64 {
        BOTTOM - (BOTTOM - TOP) * ((self.place(value) - self.low) / (self.high - self.low))
    }

    fn ticks(&self) -> Vec<f64> {
        let multiples = |low: f64, high: f64, step: f64| {
            let first = (low / step).ceil();
            (0..12)
                .map(move |count| (first + f64::from(count)) * step)
                .filter(move |tick| *tick <= high)
        };
        if self.is_log && self.high - self.low >= 2.0 {
            let decades = ((self.high - self.low) / 6.0).ceil();
            return multiples(self.low, self.high, decades)
                .map(|power| 10_f64.powf(power))
                .collect();
        }
        let value = |place: f64| {
            if self.is_log {
                10_f64.powf(place)
            } else {
                place * 2.0
            }
        };
        let (low, high) = (value(self.low), value(self.high));
        multiples(low, high, round_step(high / 6.0 - low / 6.0)).collect()
    }
}

/// The least of 1, 2 and 5 times a power of ten that is no less than `least`.
fn round_step(least: f64) -> f64 {
    let power = 10_f64.powf(least.log10().floor());
    let mut steps = [1.0, 2.0, 5.0].into_iter().map(|digit| digit * power);
    steps.find(|step| *step >= least).unwrap_or(10.0 * power)
}

/// From the highest down: the class, the key and the value.
fn limits(channel: &Channel) -> impl Iterator<Item = (&'static str, &'static str, f64)> {
    let limits = channel.settings.limits;
    let all = [
        ("alarm", "alarm_high", limits.alarm_high),
        ("warning", "warn_high", limits.warn_high),
        ("warning", "warn_low", limits.warn_low),
        ("alarm", "alarm_low", limits.alarm_low),
    ];
    all.into_iter()
        .filter_map(|(class, key, limit)| Some((class, key, limit?)))
}

pub(super) fn draw(verdict: &Verdict, channel: &Channel, out: &mut String) -> fmt::Result {
    let account = &channel.account;
    let Some(((lowest, _), (highest, _))) = account.lowest.zip(account.highest) else {
        return Ok(());
    };
    let axes = Axes::fitting(channel, lowest, highest, verdict.end);
    let (low, high) = (number(lowest), number(highest));
    writeln!(
        out,
        r#"<div class="plot"><svg viewBox="0 0 {WIDTH} {HEIGHT}" role="img" aria-label="Over time, from {low} to {high}">"#
    )?;
    for violation in &account.violations {
        let to = axes.x(violation.to.unwrap_or(verdict.end));
        let (from, worst_from) = (axes.x(violation.from), axes.x(violation.worst_from));
        if violation.from < violation.worst_from {
            band("band warning", from, worst_from, TOP, out)?;
        }
        band(
            &format!("band {}", level_word(violation.wrong.level)),
            worst_from,
            to,
            TOP,
            out,
        )?;
    }
    for tick in axes.ticks() {
        let y = axes.y(tick);
        write!(out, r#"<path class="grid" d="M{LEFT} {y:.1}H{RIGHT}"/>"#)?;
        writeln!(
            out,
            r#"<text x="{}" y="{:.1}" text-anchor="end">{}</text>"#,
            LEFT - 7.0,
            y + 3.5,
            number(tick)
        )?;
    }
    time_axis(verdict, &axes, out)?;
    limit_lines(channel, &axes, out)?;
    course(&account.trace.slices, &axes, out)?;
    for slice in account.trace.slices.iter().filter(|slice| slice.has_fault) {
        band(
            "fault",
            axes.x(slice.first),
            axes.x(slice.last),
            BOTTOM - 6.0,
            out,
        )?;
    }
    for (value, moment) in account.lowest.into_iter().chain(account.highest) {
        writeln!(
            out,
            r#"<circle cx="{:.1}" cy="{:.1}" r="3"><title>{} at {}</title></circle>"#,
            axes.x(moment),
            axes.y(value),
            number(value),
            verdict.timeline.full(moment)
        )?;
    }
    writeln!(out, "</svg></div>")
}

/// Wide enough to be seen, however short it was.
fn band(class: &str, from: f64, to: f64, top: f64, out: &mut String) -> fmt::Result {
    let width = (to - from).max(3.0);
    let (x, height) = ((from + to - width) / 2.0, BOTTOM - top);
    writeln!(
        out,
        r#"<rect class="{class}" x="{x:.1}" y="{top}" width="{width:.1}" height="{height}"/>"#
    )
}

fn time_axis(verdict: &Verdict, axes: &Axes, out: &mut String) -> fmt::Result {
    const SECOND: i64 = 1_000_000;
    const DAY: i64 = 86_400 * SECOND;
    let (timeline, least) = (&verdict.timeline, (verdict.end.0 / 8).max(1000) as i64);
    let usual = TIME_STEPS
        .into_iter()
        .map(|seconds| seconds * SECOND)
        .find(|step| *step >= least);
    let step = match usual {
        _ if least < SECOND => round_step(least as f64) as i64,
        Some(step) => step,
        None => round_step((least as f64 / DAY as f64).max(1.0)) as i64 * DAY,
    };
    let format = match step {
        ..SECOND => "%H:%M:%S%.3f",
        SECOND..60_000_000 => "%H:%M:%S",
        _ if verdict.end.0 < DAY as u64 => "%H:%M",
        _ => "%b %-d %H:%M",
    };
    writeln!(out, r#"<path class="axis" d="M{LEFT} {BOTTOM}H{RIGHT}"/>"#)?;
    let first = (-timeline.start_on_the_wall()).rem_euclid(step) as u64;
    for moment in (first..=verdict.end.0).step_by(step as usize).map(Moment) {
        let (x, label) = (
            axes.x(moment),
            timeline.spell(timeline.micros(moment), format),
        );
        write!(out, r#"<path class="axis" d="M{x:.1} {BOTTOM}v4"/>"#)?;
        writeln!(
            out,
            r#"<text x="{x:.1}" y="{}" text-anchor="middle">{label}</text>"#,
            BOTTOM + 17.0
        )?;
    }
    Ok(())
}

/// A limit that is off the plot is named at its edge, with an arrow.
fn limit_lines(channel: &Channel, axes: &Axes, out: &mut String) -> fmt::Result {
    let limits: Vec<_> = limits(channel).collect();
    let mut label_y = TOP + 6.0 - LABEL_HEIGHT;
    for (index, (class, key, limit)) in limits.iter().enumerate() {
        let y = axes.y(*limit);
        let arrow = match y {
            TOP..=BOTTOM => {
                write!(
                    out,
                    r#"<path class="limit {class}" d="M{LEFT} {y:.1}H{RIGHT}"/>"#
                )?;
                ""
            }
            ..TOP => " ↑",
            _ => " ↓",
        };
        let lowest = BOTTOM - LABEL_HEIGHT * (limits.len() - 1 - index) as f64;
        label_y = (y + 3.5).min(lowest).max(label_y + LABEL_HEIGHT);
        writeln!(
            out,
            r#"<text class="{class}" x="{}" y="{label_y:.1}">{key} {}{arrow}</text>"#,
            RIGHT + 7.0,
            number(*limit)
        )?;
    }
    Ok(())
}

/// A line through each slice's extremes, broken where samples were missing or faulty.
fn course(slices: &[Slice], axes: &Axes, out: &mut String) -> fmt::Result {
    let mut steps: Vec<_> = slices
        .windows(2)
        .map(|pair| pair[1].first - pair[0].first)
        .collect();
    steps.sort_unstable();
    let longest_step = steps
        .get(steps.len() / 2)
        .copied()
        .unwrap_or_default()
        .saturating_mul(5);
    let mut last: Option<Moment> = None;
    write!(out, r#"<path class="course" d=""#)?;
    for slice in slices {
        let Some(mut extremes) = slice.extremes else {
            last = None;
            continue;
        };
        extremes.sort_by_key(|(_, moment)| *moment);
        let is_joined = last
            .replace(slice.last)
            .is_some_and(|last| slice.first - last <= longest_step);
        let [first, second] =
            extremes.map(|(value, moment)| format!("{:.1} {:.1}", axes.x(moment), axes.y(value)));
        match (is_joined, first == second) {
            (true, true) => write!(out, "L{first}")?,
            (true, false) => write!(out, "L{first} {second}")?,
            (false, _) => write!(out, "M{first}L{second}")?,
        }
    }
    writeln!(out, r#""/>"#)
}
