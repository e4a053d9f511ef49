//! One channel's course, with its limits, violations and faults.
//!
//! The drawing stretches to the page's width, and its labels stand around it as text, so that a phone can read them.

use std::fmt::{self, Write};

use super::axes::{TimeAxis, ValueAxis};
use crate::base::clock::Moment;
use crate::verdict::{Channel, Episode, Slice, Trace, figure, level_word};

/// In hundredths of the width, so that the shortest violation can be seen.
const NARROWEST_BAND: f64 = 0.5;

#[derive(Clone, Copy)]
pub(super) enum Size {
    Whole,
    /// One of a close-up's stack.
    Strip,
}

pub(super) struct Plot<'a> {
    pub channel: &'a Channel,
    pub trace: &'a Trace,
    pub time: TimeAxis<'a>,
    pub size: Size,
    /// A moment to point out, and values at theirs.
    pub cursor: Option<Moment>,
    pub dots: &'a [(f64, Moment)],
}

impl Plot<'_> {
    pub fn draw(&self, out: &mut String) -> fmt::Result {
        let Some(range) = self.trace.range() else {
            return Ok(());
        };
        let values = ValueAxis::fitting(self.channel, range);
        // A label's height is in hundredths of the plot's.
        let (class, ticks, label_height) = match self.size {
            Size::Whole => ("plot", 7, 8.0),
            Size::Strip => ("plot strip", 3, 18.0),
        };
        writeln!(
            out,
            r#"<div class="{class}"><svg viewBox="0 0 100 100" preserveAspectRatio="none" role="img" aria-label="Over time, from {} to {}">"#,
            figure(range.0),
            figure(range.1)
        )?;
        self.bands(out)?;
        let mut labels = String::new();
        for (tick, label) in values.ticks(ticks) {
            let y = values.y(tick);
            write!(out, r#"<path class="grid" d="M0 {y:.2}H100"/>"#)?;
            write!(
                labels,
                r#"<span class="value" style="top:{y:.2}%">{label}</span>"#
            )?;
        }
        for (moment, _) in self.time.ticks() {
            write!(
                out,
                r#"<path class="grid" d="M{:.2} 0V100"/>"#,
                self.time.x(moment)
            )?;
        }
        self.limits(&values, label_height, out, &mut labels)?;
        if let Some(cursor) = self.cursor {
            write!(
                out,
                r#"<path class="cursor" d="M{:.2} 0V100"/>"#,
                self.time.x(cursor)
            )?;
        }
        self.course(&values, out)?;
        for &(value, moment) in self.dots {
            writeln!(
                out,
                r#"<path class="dot" d="M{:.2} {:.2}h.001"><title>{} at {}</title></path>"#,
                self.time.x(moment),
                values.y(value),
                figure(value),
                self.time.timeline.full(moment)
            )?;
        }
        writeln!(out, "</svg>{labels}</div>")
    }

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
        let mut stretches = slices.chunk_by(|a, b| a.is_armed == b.is_armed).peekable();
        while let Some(stretch) = stretches.next() {
            let last = stretch[stretch.len() - 1].last;
            let to = stretches.peek().map_or(last, |next| next[0].first);
            if !stretch[0].is_armed {
                band("disarmed", stretch[0].first, to, 0)?;
            }
        }
        let is_shown = |it: &&Episode| it.to >= self.time.from && it.from <= self.time.to;
        for violation in self
            .channel
            .account
            .violations
            .listed
            .iter()
            .filter(is_shown)
        {
            let class = format!("band {}", level_word(violation.wrong.level));
            band(&class, violation.from, violation.to, 0)?;
        }
        for slice in slices.iter().filter(|slice| slice.has_fault) {
            band("fault", slice.first, slice.last, 95)?;
        }
        Ok(())
    }

    /// A limit that is off the plot is named at its edge, with an arrow.
    fn limits(
        &self,
        values: &ValueAxis,
        label_height: f64,
        out: &mut String,
        labels: &mut String,
    ) -> fmt::Result {
        let account = &self.channel.account;
        if !account.steps.all.is_empty() {
            return self.stepped_limits(values, out);
        }
        let limits = Vec::from_iter(account.limits(None));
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
                figure(limit),
                arrow.unwrap_or_default()
            )?;
        }
        Ok(())
    }

    /// Each limit over the stretches in which it applied. The table of sets has their values.
    fn stepped_limits(&self, values: &ValueAxis, out: &mut String) -> fmt::Result {
        let mut stretches = self.trace.slices.chunk_by(|a, b| a.set == b.set).peekable();
        while let Some(stretch) = stretches.next() {
            let last = stretch[stretch.len() - 1].last;
            let to = stretches.peek().map_or(last, |next| next[0].first);
            let (from, to) = (self.time.x(stretch[0].first), self.time.x(to));
            let limits = self.channel.account.limits(stretch[0].set);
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

    /// A line through each slice's extremes, broken where samples were missing or faulty.
    fn course(&self, values: &ValueAxis, out: &mut String) -> fmt::Result {
        let slices = &self.trace.slices;
        let step = |pair: &[Slice]| pair[1].first - pair[0].first;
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

/// The times under a plot, or under a stack of them.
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
