//! Finds out whether a line would give a reading as a polled answer, without delivering it.

use std::net::IpAddr;
use std::sync::Arc;

use foldhash::HashSet;

use crate::base::clock::Moment;
use crate::decode::{
    Framer, Hints, Pattern, ReadOptions, Reader, Reading, Refusal, Sample, Sink, Stamp,
};

/// How well a line serves as the answer to a query, from worst to best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    None,
    /// It matches the pattern, but has no value where one belongs.
    Pattern,
    Reading,
    /// It has several lines, and more than one gives a reading for the same channel.
    Ambiguous,
}

/// A second reader of a source, so that a trial leaves no trace in the first one's log or state.
pub struct Probe {
    reader: Reader,
    pattern: Option<Pattern>,
}

/// Collects the names of samples, and passes questions about channels on to the real sink.
struct DryRun<'a, S> {
    channels: &'a S,
    names: HashSet<String>,
    has_repeats: bool,
}

impl Probe {
    pub fn new(options: &ReadOptions) -> Self {
        Self {
            reader: Reader::new(options.clone()),
            pattern: options.pattern.clone(),
        }
    }

    /// Sets the address that replaces `{peer}` in the prefix.
    pub fn set_peer(&mut self, peer: IpAddr) {
        self.reader.set_peer(peer);
    }

    /// Tries `bytes` as the answer to a query with this `name` and `pattern`.
    pub fn fit(
        &mut self,
        bytes: &[u8],
        name: Option<&str>,
        pattern: Option<&Pattern>,
        now: Moment,
        channels: &impl Sink,
    ) -> Fit {
        let mut sink = DryRun {
            channels,
            names: HashSet::default(),
            has_repeats: false,
        };
        // A record that may be a message is read only when it comes for the second time.
        for _ in 0..2 {
            if sink.names.is_empty() {
                let framer = &mut Framer::default();
                (self.reader).answer(framer, bytes, name, pattern, now, &mut sink);
            }
        }
        let text = String::from_utf8_lossy(bytes);
        let is_named = name.is_some() || pattern.is_some();
        match pattern.or(self.pattern.as_ref()) {
            _ if sink.has_repeats && is_named && text.contains(['\r', '\n']) => Fit::Ambiguous,
            _ if !sink.names.is_empty() => Fit::Reading,
            Some(Pattern(regex)) if regex.is_match(&text) => Fit::Pattern,
            _ => Fit::None,
        }
    }
}

impl<S: Sink> Sink for DryRun<'_, S> {
    fn sample(&mut self, sample: Sample<'_>) -> Result<(), Refusal> {
        self.has_repeats |= !self.names.insert(sample.name.to_owned());
        Ok(())
    }

    fn hinted_sample(&mut self, sample: Sample<'_>, _: Option<&Arc<Hints>>) -> Result<(), Refusal> {
        self.sample(sample)
    }

    fn end_record(&mut self) {}

    fn generation(&self) -> u64 {
        0
    }

    fn index_of(&self, _: &str) -> Option<usize> {
        None
    }

    fn sample_at(&mut self, _: usize, _: Reading, _: Option<&str>) {}

    fn stamp_field(&self) -> Option<&str> {
        self.channels.stamp_field()
    }

    fn stamp(&mut self, _: Stamp) {}

    fn takes_words(&self) -> bool {
        self.channels.takes_words()
    }

    fn meaning(&self, name: &str, word: &str) -> Option<Reading> {
        self.channels.meaning(name, word)
    }

    fn wants(&self, name: &str) -> bool {
        self.channels.wants(name)
    }

    fn rename(&mut self, _: &str, _: &str) {}
}
