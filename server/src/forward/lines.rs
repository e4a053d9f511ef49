//! Encodes one channel's samples in InfluxDB's line protocol, singly or as each interval's minimum,
//! mean and maximum.

use std::fmt::Write;

use crate::base::number::push_exact;
use crate::history::{Micros, Point};

/// Returns the measurement and the tags that begin each line of a channel.
pub(super) fn series(title: Option<&str>, name: &str, unit: Option<&str>) -> String {
    let mut series = String::from("blockgauge");
    for (key, value) in [("bench", title), ("channel", Some(name)), ("unit", unit)] {
        let Some(value) = value.filter(|value| !value.is_empty()) else {
            continue;
        };
        series.extend([",", key, "="]);
        for letter in value.chars() {
            match letter {
                ',' | '=' | ' ' => series.extend(['\\', letter]),
                // The servers disagree on how to escape a backslash.
                '\\' => series.push('/'),
                letter if letter.is_control() => series.push('_'),
                letter => series.push(letter),
            }
        }
    }
    series
}

/// The values of one interval so far.
struct Interval {
    stamp: Micros,
    end: Micros,
    low: f64,
    mean: f64,
    high: f64,
    count: u64,
    is_thinned: bool,
}

/// Encodes samples, which must come in time order. Faults are left out. Where the history kept only
/// extremes, a line has the field `thinned` and no mean.
pub(super) struct LineEncoder {
    series: String,
    every: Option<Micros>,
    /// All samples before this time have been encoded.
    pub done_until: Micros,
    /// Counts the lines that are marked as thinned.
    pub thinned: u64,
    open: Option<Interval>,
    last_nanos: i128,
}

impl LineEncoder {
    pub fn new(series: String, every: Option<Micros>, from: Micros) -> Self {
        Self {
            series,
            every,
            done_until: from,
            thinned: 0,
            open: None,
            last_nanos: i128::MIN,
        }
    }

    pub fn add(&mut self, (time, value): Point, is_thinned: bool, body: &mut String) {
        if value.is_nan() {
            return;
        }
        let Some(every) = self.every else {
            // InfluxDB keeps one point for each time, so samples that share one are put a nanosecond apart.
            self.last_nanos = (i128::from(time) * 1000).max(self.last_nanos + 1);
            return self.write(&[("value", value)], is_thinned, self.last_nanos, body);
        };
        self.advance_to(time, body);
        let start = time - time.rem_euclid(every);
        let open = self.open.get_or_insert(Interval {
            // A late sample gets a later time stamp, so that it does not overwrite the interval
            // that was already sent.
            stamp: start.max(self.done_until),
            end: start + every,
            low: value,
            mean: value,
            high: value,
            count: 0,
            is_thinned: false,
        });
        open.is_thinned |= is_thinned;
        open.count += 1;
        let share = 1.0 / open.count as f64;
        open.mean = open.mean * (1.0 - share) + value * share;
        (open.low, open.high) = (open.low.min(value), open.high.max(value));
    }

    /// Declares that no more samples before `time` will come, and writes the open interval if it
    /// ends by then.
    pub fn advance_to(&mut self, time: Micros, body: &mut String) {
        if let Some(over) = self.open.take_if(|open| open.end <= time) {
            let mean = over.mean.clamp(over.low, over.high);
            let (min, max) = (("min", over.low), ("max", over.high));
            let fields: &[_] = match over.is_thinned {
                true => &[min, max],
                false => &[min, ("mean", mean), max],
            };
            self.write(fields, over.is_thinned, i128::from(over.stamp) * 1000, body);
        }
        if self.open.is_none() {
            let whole = self
                .every
                .map_or(time, |every| time - time.rem_euclid(every));
            self.done_until = self.done_until.max(whole);
        }
    }

    fn write(&mut self, fields: &[(&str, f64)], is_thinned: bool, nanos: i128, body: &mut String) {
        body.push_str(&self.series);
        for (index, &(key, value)) in fields.iter().enumerate() {
            body.extend([if index == 0 { " " } else { "," }, key, "="]);
            push_exact(body, value);
        }
        if is_thinned {
            body.push_str(",thinned=1");
            self.thinned += 1;
        }
        // Writing to a `String` cannot fail.
        let _ = writeln!(body, " {nanos}");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(every: Option<Micros>, points: &[Point], end: Micros) -> (String, Micros) {
        let (mut lines, mut body) = (
            LineEncoder::new("m".into(), every, Micros::MIN),
            String::new(),
        );
        points
            .iter()
            .for_each(|&point| lines.add(point, false, &mut body));
        lines.advance_to(end, &mut body);
        (body, lines.done_until)
    }

    #[test]
    fn an_interval_goes_once_it_is_over_and_a_fault_is_left_out() {
        let points = [(11, 1.0), (12, f64::NAN), (19, 4.0), (20, 7.0), (45, 9.0)];
        let sent = "m min=1,mean=2.5,max=4 10000\nm min=7,mean=7,max=7 20000\n";
        assert_eq!(lines(Some(10), &points, 46), (sent.into(), 40));
    }

    #[test]
    fn an_interval_of_extremes_is_marked_and_has_no_mean() {
        let (mut lines, mut body) = (LineEncoder::new("m".into(), Some(10), 0), String::new());
        lines.add((11, 1.0), true, &mut body);
        lines.add((12, 9.0), false, &mut body);
        lines.advance_to(20, &mut body);
        assert_eq!(
            (&*body, lines.thinned),
            ("m min=1,max=9,thinned=1 10000\n", 1)
        );
    }

    #[test]
    fn samples_of_one_time_stay_apart() {
        let sent = "m value=1 5000\nm value=99 5001\n";
        assert_eq!(lines(None, &[(5, 1.0), (5, 99.0)], 6), (sent.into(), 6));
    }

    #[test]
    fn a_name_stays_one_tag() {
        assert_eq!(
            series(Some(""), "a b,c=d\\", Some("°C")),
            r"blockgauge,channel=a\ b\,c\=d/,unit=°C"
        );
    }
}
