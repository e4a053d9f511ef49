//! The short way: lines whose shape is known go straight to the sink.
//!
//! Any line that it leaves takes the long way, and a property test holds the two equal.

use super::step::Fixed;
use super::{Shape, Shapes, first_word_key};
use crate::decode::statsd::{self, Minus};
use crate::decode::tables::Tables;
use crate::decode::{Format, Log, Reading, Sink, Stamp};

/// Lines that came together, and what goes for all of them.
pub struct Run<'a> {
    pub text: &'a str,
    /// Whether its end ends a line, as a packet's does.
    pub is_whole: bool,
    pub base_key: u64,
    pub minus: Minus,
}

impl Shapes {
    /// Reads the known lines that `run` starts with, and gives their length.
    #[inline(never)]
    pub fn read(
        &mut self,
        run: &Run<'_>,
        tables: &mut Tables,
        log: &mut Log,
        sink: &mut impl Sink,
    ) -> usize {
        let mut at = 0;
        while at < run.text.len() {
            at = self.read_lone_values(run, at, log, sink);
            if at == run.text.len() {
                break;
            }
            let guess = self.all[self.last].follower;
            if let Some(next) = self.read_line(guess, run, at, tables, log, sink) {
                (self.last, at) = (guess, next);
                continue;
            }
            let other = self
                .by_key
                .get(&first_word_key(&run.text[at..], run.base_key));
            let Some(&other) = other.filter(|&&other| other != guess) else {
                break;
            };
            let Some(next) = self.read_line(other, run, at, tables, log, sink) else {
                break;
            };
            self.all[self.last].follower = other;
            (self.last, at) = (other, next);
        }
        at
    }

    /// [`Self::read_line`] for as long as each line is a lone value, and the one that is expected.
    /// That is how the fastest senders write.
    #[inline(never)]
    fn read_lone_values(
        &mut self,
        run: &Run<'_>,
        mut at: usize,
        log: &mut Log,
        sink: &mut impl Sink,
    ) -> usize {
        let (bytes, mut count) = (run.text.as_bytes(), 0);
        let mut index = self.all[self.last].follower;
        while let Some(shape) = self.all.get(index)
            && shape.is_lone
            && shape.base_key == run.base_key
            && let Some(step) = self.steps.get(shape.steps.start)
            && let Some((value, end)) = step.read(bytes, at, &self.text)
            && let Some(next) = run.next_line(&shape.end, end, &self.text)
        {
            let reading = match value > 0.0 {
                true => Reading::Value(value),
                false if run.is_reset(shape, value, at) => break,
                false => run.reading(shape, value),
            };
            sink.sample_at(step.place, reading, None);
            sink.end_record();
            (self.last, index) = (index, shape.follower);
            (at, count) = (next, count + 1);
        }
        if count > 0 {
            log.accept_many(self.all[self.last].format.name(), count, count);
        }
        at
    }

    /// Reads the line `at` a place if it has the shape `index`, and tells where the next starts.
    #[inline(never)]
    fn read_line(
        &mut self,
        index: usize,
        run: &Run<'_>,
        at: usize,
        tables: &mut Tables,
        log: &mut Log,
        sink: &mut impl Sink,
    ) -> Option<usize> {
        let (shape, mut end) = (&self.all[index], at);
        let (steps, is_row) = (
            &self.steps[shape.steps.clone()],
            shape.format == Format::Row,
        );
        if shape.base_key != run.base_key || is_row && tables.key(steps.len()) != shape.header_key {
            return None;
        }
        let values = &mut self.values[..steps.len()];
        for (step, value) in steps.iter().zip(&mut *values) {
            (*value, end) = step.read(run.text.as_bytes(), end, &self.text)?;
        }
        let next = run.next_line(&shape.end, end, &self.text)?;
        if run.is_reset(shape, values[0], at) {
            return None;
        }
        if let Some(stamp) = shape.stamp {
            sink.stamp(Stamp::of(values[stamp]));
        }
        for (number, (step, &value)) in steps.iter().zip(&*values).enumerate() {
            if Some(number) != shape.stamp {
                sink.sample_at(step.place, run.reading(shape, value), step.unit(&self.text));
            }
        }
        sink.end_record();
        let samples = steps.len() - usize::from(shape.stamp.is_some());
        log.accept(shape.format.name(), samples as u64);
        if is_row {
            tables.run(steps.len());
        }
        Some(next)
    }
}

impl Run<'_> {
    /// Where the next line starts, if the one in hand has only `end` left `at` a place.
    #[inline(always)]
    fn next_line(&self, end: &Fixed, at: usize, store: &str) -> Option<usize> {
        let bytes = self.text.as_bytes();
        let at = end.skip(bytes, at, store)?;
        match bytes.get(at) {
            Some(b'\n') => Some(at + 1),
            Some(b'\r') => Some(at + 1 + usize::from(bytes.get(at + 1) == Some(&b'\n'))),
            Some(_) => None,
            None => self.is_whole.then_some(at),
        }
    }

    #[inline(always)]
    fn reading(&self, shape: &Shape, value: f64) -> Reading {
        match shape.format == Format::Statsd && value.is_sign_negative() {
            true => statsd::gauge("-", Reading::Value(value), self.minus),
            false => Reading::Value(value),
        }
    }

    /// Whether the line `at` a place sets a StatsD gauge to zero only for the sake of the next.
    #[inline(always)]
    fn is_reset(&self, shape: &Shape, value: f64, at: usize) -> bool {
        value == 0.0
            && shape.format == Format::Statsd
            && self.is_whole
            && (self.text[at..].split_once(['\r', '\n']))
                .is_some_and(|(line, following)| statsd::is_reset_before(line, following))
    }
}
