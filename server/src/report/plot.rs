//! Draws one channel's trace as SVG, with its limits, violations and faults.
//!
//! The SVG stretches to the page's width. The labels are HTML text around it, so they stay readable on a
//! phone.

use std::fmt::{self, Write};

use super::axes::{TimeAxis, ValueAxis};
use super::markup::escaped;
use crate::base::clock::Moment;
use crate::model::envelope::BandPoint;
use crate::verdict::{
    ChannelVerdict, Episode, StepPeriod, TimeSlice, Trace, format_value, level_word,
};

/// The minimum width of a band as a percentage, so that even the shortest violation is visible.
const NARROWEST_BAND: f64 = 0.5;
/// More steps than this would be too narrow for their names.
const MAX_STEPS_DRAWN: usize = 60;

#[derive(Clone, Copy)]
pub(super) enum Size {
    Whole,
    /// A low plot, one of the stack in a close-up.
    Strip,
}

pub(super) struct Plot<'a> {
    pub channel: &'a ChannelVerdict,
    pub trace: &'a Trace,
    pub time: TimeAxis<'a>,
    pub size: Size,
    /// A time to mark with a vertical line.
    pub cursor: Option<Moment>,
    /// Samples to mark with a dot.
    pub dots: &'a [(f64, Moment)],
    /// The values that the channel was told to take, each from its time on.
    pub setpoint: &'a [(Moment, f64)],
}

impl Plot<'_> {
    pub fn draw(&self, out: &mut String) -> fmt::Result {
        let Some(range) = self.trace.range() else {
            return Ok(());
        };
        let targets = self.setpoint.iter().map(|&(_, value)| value);
        let limits = self
            .envelope()
            .flatten()
            .flat_map(|it| [it.1, it.2])
            .flatten();
        let covered = targets.chain(limits).fold(range, |(low, high), value| {
            (low.min(value), high.max(value))
        });
        let values = ValueAxis::fitting(self.channel, covered);
        // A label's height is a percentage of the plot's.
        let (class, ticks, label_height) = match self.size {
            Size::Whole => ("plot", 7, 8.0),
            Size::Strip => ("plot strip", 3, 18.0),
        };
        writeln!(
            out,
            r#"<div class="{class}"><svg viewBox="0 0 100 100" preserveAspectRatio="none" role="img" aria-label="Over time, from {} to {}">"#,
            format_value(range.0),
            format_value(range.1)
        )?;
        self.bands(out)?;
        let mut labels = String::new();
        values.draw_grid(ticks, out, &mut labels)?;
        for (moment, _) in self.time.ticks() {
            self.vertical_line("grid", moment, out)?;
        }
        self.limits(&values, label_height, out, &mut labels)?;
        if let Some(cursor) = self.cursor {
            self.vertical_line("cursor", cursor, out)?;
        }
        self.draw_envelope(&values, out)?;
        self.draw_setpoint(&values, out)?;
        self.curve(&values, out)?;
        for &(value, moment) in self.dots {
            writeln!(
                out,
                r#"<path class="dot" d="M{:.2} {:.2}h.001"><title>{} at {}</title></path>"#,
                self.time.x(moment),
                values.y(value),
                format_value(value),
                self.time.timeline.format_moment(moment)
            )?;
        }
        writeln!(out, "</svg>{labels}</div>")
    }

    /// Returns the points of the envelope's bands, which only a plot of the whole run shows.
    fn envelope(&self) -> impl Iterator<Item = &Vec<BandPoint>> {
        let bands = self.channel.bands.iter().map(|band| &band.points);
        bands.filter(|_| matches!(self.size, Size::Whole))
    }

    fn draw_envelope(&self, values: &ValueAxis, out: &mut String) -> fmt::Result {
        for points in self.envelope() {
            let corner = |seconds: f64, limit: Option<f64>, open: f64| {
                let x = self.time.x(Moment((seconds * 1e6) as u64));
                format!(" {x:.2} {:.1}", limit.map_or(open, |limit| values.y(limit)))
            };
            let highs = points.iter().map(|it| corner(it.0, it.2, 0.0));
            let lows = points.iter().rev().map(|it| corner(it.0, it.1, 100.0));
            let mut outline = Vec::from_iter(highs.chain(lows));
            outline.dedup();
            writeln!(
                out,
                r#"<path class="envelope" d="M{}Z"/>"#,
                outline.concat()
            )?;
        }
        Ok(())
    }

    fn draw_setpoint(&self, values: &ValueAxis, out: &mut String) -> fmt::Result {
        let Some((&(from, first), later)) = self.setpoint.split_first() else {
            return Ok(());
        };
        write!(
            out,
            r#"<path class="setpoint" d="M{:.2} {:.1}"#,
            self.time.x(from),
            values.y(first)
        )?;
        for &(moment, value) in later {
            write!(out, "H{:.2}V{:.1}", self.time.x(moment), values.y(value))?;
        }
        writeln!(out, r#"H100"/>"#)
    }

    fn vertical_line(&self, class: &str, moment: Moment, out: &mut String) -> fmt::Result {
        let x = self.time.x(moment);
        write!(out, r#"<path class="{class}" d="M{x:.2} 0V100"/>"#)
    }

    /// Shades the periods in which the channel was disarmed, in violation or faulty.
    fn bands(&self, out: &mut String) -> fmt::Result {
        let mut band = |class: &str, from: Moment, to: Moment, top: u8| {
            let (from, to) = (self.time.x(from), self.time.x(to));
            let width = (to - from).max(NARROWEST_BAND);
            let (x, height) = ((from + to - width) / 2.0, 100 - top);
            writeln!(
                out,
                r#"<rect class="{class}" x="{x:.2}" y="{top}" width="{width:.2}" height="{height}"/>"#
            )
        };
        let slices = &self.trace.slices;
        for (first, to) in periods(slices, |slice| slice.is_armed) {
            if !first.is_armed {
                band("disarmed", first.first, to, 0)?;
            }
        }
        let is_shown = |it: &&Episode| it.to >= self.time.from && it.from <= self.time.to;
        for episode in self.channel.episodes().iter().filter(is_shown) {
            let class = format!("band {}", level_word(episode.violation.level));
            band(&class, episode.from, episode.to, 0)?;
        }
        for slice in slices.iter().filter(|slice| slice.has_fault) {
            band("fault", slice.first, slice.last, 95)?;
        }
        Ok(())
    }

    /// Draws and labels the limits. One outside the axis gets only a label at the edge, with an arrow.
    fn limits(
        &self,
        values: &ValueAxis,
        label_height: f64,
        out: &mut String,
        labels: &mut String,
    ) -> fmt::Result {
        let stats = &self.channel.stats;
        if !stats.steps.all.is_empty() {
            return self.stepped_limits(values, out);
        }
        let limits = Vec::from_iter(stats.limits(None));
        let mut label_y = -label_height / 2.0;
        for (index, &(level, _, key, limit)) in limits.iter().enumerate() {
            let (class, y, arrow) = (level_word(level), values.y(limit), values.arrow_to(limit));
            if arrow.is_none() {
                write!(out, r#"<path class="limit {class}" d="M0 {y:.2}H100"/>"#)?;
            }
            let lowest = 100.0 - label_height * ((limits.len() - index) as f64 - 0.5);
            label_y = y.min(lowest).max(label_y + label_height);
            write!(
                labels,
                r#"<span class="key {class}" style="top:{label_y:.2}%"><i>{key} </i>{}{}</span>"#,
                format_value(limit),
                arrow.unwrap_or_default()
            )?;
        }
        Ok(())
    }

    /// Draws each limit set over the periods in which it applied. There are no labels, since the overview
    /// table has the values.
    fn stepped_limits(&self, values: &ValueAxis, out: &mut String) -> fmt::Result {
        for (first, to) in periods(&self.trace.slices, |slice| slice.set) {
            let (from, to) = (self.time.x(first.first), self.time.x(to));
            let limits = self.channel.stats.limits(first.set);
            for (level, .., limit) in limits.filter(|it| values.arrow_to(it.3).is_none()) {
                let (class, y) = (level_word(level), values.y(limit));
                write!(
                    out,
                    r#"<path class="limit {class}" d="M{from:.2} {y:.2}H{to:.2}"/>"#
                )?;
            }
        }
        Ok(())
    }

    /// Draws a line through each slice's extremes, with breaks where samples were missing or faulty.
    fn curve(&self, values: &ValueAxis, out: &mut String) -> fmt::Result {
        let slices = &self.trace.slices;
        let step = |pair: &[TimeSlice]| pair[1].first - pair[0].first;
        let mut steps = Vec::from_iter(slices.windows(2).map(step));
        steps.sort_unstable();
        let usual_step = steps.get(steps.len() / 2).copied().unwrap_or_default();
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
                .is_some_and(|last| slice.first - last <= usual_step.saturating_mul(5));
            let [first, second] = extremes.map(|(value, moment)| {
                format!("{:.2} {:.1}", self.time.x(moment), values.y(value))
            });
            match (is_joined, first == second) {
                (true, true) => write!(out, "L{first}")?,
                (true, false) => write!(out, "L{first} {second}")?,
                (false, _) => write!(out, "M{first}L{second}")?,
            }
        }
        writeln!(out, r#""/>"#)
    }
}

/// Splits `slices` wherever `key` changes. Yields each period's first slice and its end.
fn periods<K: PartialEq>(
    slices: &[TimeSlice],
    key: fn(&TimeSlice) -> K,
) -> impl Iterator<Item = (&TimeSlice, Moment)> {
    let mut periods = slices.chunk_by(move |a, b| key(a) == key(b)).peekable();
    std::iter::from_fn(move || {
        let period = periods.next()?;
        let last = period.last()?.last;
        Some((
            &period[0],
            periods.peek().map_or(last, |next| next[0].first),
        ))
    })
}

/// Writes a test's steps as a ribbon above a plot of the whole run.
pub(super) fn steps(steps: &[StepPeriod], time: TimeAxis<'_>, out: &mut String) -> fmt::Result {
    if steps.is_empty() || steps.len() > MAX_STEPS_DRAWN {
        return Ok(());
    }
    write!(out, r#"<div class="steps">"#)?;
    let ends = steps[1..].iter().map(|next| next.from).chain([time.to]);
    for (step, end) in steps.iter().zip(ends) {
        let (left, name) = (time.x(step.from), escaped(&step.name));
        let width = time.x(end) - left;
        write!(
            out,
            r#"<span style="left:{left:.2}%;width:{width:.2}%">{name}</span>"#
        )?;
    }
    writeln!(out, "</div>")
}

/// Writes the time labels under a plot, or under a stack of plots.
pub(super) fn times(time: TimeAxis<'_>, out: &mut String) -> fmt::Result {
    write!(out, r#"<div class="times">"#)?;
    for (moment, label) in time.ticks() {
        write!(
            out,
            r#"<span style="left:{:.2}%">{label}</span>"#,
            time.x(moment)
        )?;
    }
    writeln!(out, "</div>")
}
