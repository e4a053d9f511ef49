//! The fast path: a line that matches a template goes straight to the sink.
//!
//! Any other line is left to the full parser. A property test checks that both give the same result.

use super::step::{Literal, NumberSyntax};
use super::{Template, Templates, first_word_key};
use crate::decode::statsd::{self, Minus};
use crate::decode::tables::Tables;
use crate::decode::{Format, Log, Reading, Sink, Stamp};

/// Lines that arrived together, and the settings that apply to all of them.
pub struct Input<'a> {
    pub text: &'a str,
    /// Whether the end of the text also ends a line, as in a packet.
    pub is_whole: bool,
    pub base_key: u64,
    pub minus: Minus,
}

impl Templates {
    /// Reads the lines at the start of `input` that match templates, and returns their length.
    #[inline(never)]
    pub fn read(
        &mut self,
        input: &Input<'_>,
        tables: &mut Tables,
        log: &mut Log,
        sink: &mut impl Sink,
    ) -> usize {
        let mut at = 0;
        loop {
            at = self.read_lone_lines(input, at, tables, log, sink);
            if at == input.text.len() {
                return at;
            }
            let expected = self.all[self.last].follower;
            let matched = match self.read_any_line(expected, input, at, tables, sink) {
                Some(next) => Some((expected, next)),
                None => self.read_unexpected(expected, input, at, tables, sink),
            };
            let Some((index, next)) = matched else {
                return at;
            };
            (self.last, at) = (index, next);
            log.accept_many(self.all[index].format.name(), 1, self.all[index].samples);
        }
    }

    /// Reads lines for as long as each is the expected one and has a lone value, and returns the start of
    /// the first that is not. The loop has a function of its own so that its state stays in registers.
    #[inline(never)]
    fn read_lone_lines(
        &mut self,
        input: &Input<'_>,
        mut at: usize,
        tables: &mut Tables,
        log: &mut Log,
        sink: &mut impl Sink,
    ) -> usize {
        let (mut expected, mut count) = (self.all[self.last].follower, 0);
        while self.all[expected].is_lone
            && let Some(next) = self.read_line::<true>(expected, input, at, tables, sink)
        {
            (self.last, expected) = (expected, self.all[expected].follower);
            (at, count) = (next, count + 1);
        }
        if count > 0 {
            log.accept_many(self.all[self.last].format.name(), count, count);
        }
        at
    }

    /// Looks up a line that is not the `expected` one by its first word, and reads it. Returns its
    /// template and the start of the next line.
    #[inline(never)]
    fn read_unexpected(
        &mut self,
        expected: usize,
        input: &Input<'_>,
        at: usize,
        tables: &mut Tables,
        sink: &mut impl Sink,
    ) -> Option<(usize, usize)> {
        let key = first_word_key(&input.text[at..], input.base_key);
        let &index = self.by_key.get(&key).filter(|&&index| index != expected)?;
        let next = self.read_any_line(index, input, at, tables, sink)?;
        self.all[self.last].follower = index;
        Some((index, next))
    }

    /// Keeps the general case of [`Self::read_line`] out of its callers.
    #[inline(never)]
    fn read_any_line(
        &mut self,
        index: usize,
        input: &Input<'_>,
        at: usize,
        tables: &mut Tables,
        sink: &mut impl Sink,
    ) -> Option<usize> {
        self.read_line::<false>(index, input, at, tables, sink)
    }

    /// Reads the line that starts at `at` if it matches template `index`, and returns the start of
    /// the next line.
    ///
    /// `IS_LONE` promises one named value of any syntax, with no stamp and no unit, which is what the fastest
    /// senders write. The compiler can then remove the loops and the tests for those.
    #[inline(always)]
    fn read_line<const IS_LONE: bool>(
        &mut self,
        index: usize,
        input: &Input<'_>,
        at: usize,
        tables: &mut Tables,
        sink: &mut impl Sink,
    ) -> Option<usize> {
        let (template, mut end) = (&self.all[index], at);
        let count = if IS_LONE { 1 } else { template.steps.len() };
        let steps = &self.steps[template.steps.start..][..count];
        let is_row = !IS_LONE && template.format == Format::Row;
        if template.base_key != input.base_key || is_row && tables.key(count) != template.header_key
        {
            return None;
        }
        let values = match IS_LONE {
            true => &mut [0.0][..],
            false => &mut self.values[..count],
        };
        for (step, value) in steps.iter().zip(&mut *values) {
            let bytes = input.text.as_bytes();
            let syntax = if IS_LONE {
                NumberSyntax::Any
            } else {
                step.syntax
            };
            (*value, end) = syntax.read(bytes, step.before.skip(bytes, end, &self.text)?)?;
        }
        let next = input.next_line(&template.end, end, &self.text)?;
        // One comparison rules out StatsD's special meanings of zero and of a minus sign.
        let is_positive = IS_LONE && values[0] > 0.0;
        if !is_positive && input.is_reset(template, values[0], at) {
            return None;
        }
        let stamp = template.stamp.filter(|_| !IS_LONE);
        if let Some(stamp) = stamp {
            sink.stamp(Stamp::of(values[stamp]));
        }
        for (number, (step, &value)) in steps.iter().zip(&*values).enumerate() {
            if Some(number) != stamp {
                let unit = if IS_LONE { None } else { step.unit(&self.text) };
                let reading = match is_positive {
                    true => Reading::Value(value),
                    false => input.reading(template, value),
                };
                sink.sample_at(step.channel, reading, unit);
            }
        }
        sink.end_record();
        if is_row {
            tables.run(count);
        }
        Some(next)
    }
}

impl Input<'_> {
    /// Returns the start of the next line, if only `end` and a line ending follow `at`.
    #[inline(always)]
    fn next_line(&self, end: &Literal, at: usize, store: &str) -> Option<usize> {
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
    fn reading(&self, template: &Template, value: f64) -> Reading {
        match value.is_sign_negative() && template.format == Format::Statsd {
            true => statsd::gauge("-", Reading::Value(value), self.minus),
            false => Reading::Value(value),
        }
    }

    /// Whether the line at `at` sets a StatsD gauge to zero only so that the next line can set a
    /// negative value.
    #[inline(always)]
    fn is_reset(&self, template: &Template, value: f64, at: usize) -> bool {
        value == 0.0
            && template.format == Format::Statsd
            && self.is_whole
            && (self.text[at..].split_once(['\r', '\n']))
                .is_some_and(|(line, following)| statsd::is_reset_before(line, following))
    }
}
