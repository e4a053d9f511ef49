//! Sound frames of one kind that came together.
//!
//! They share a time, so a field whose values are all calm is handed on in one go. The other fields
//! go frame by frame, which keeps their alarms in order.

use super::layout::{Field, Layout};
use crate::base::clock::Moment;
use crate::decode::outlet::{ChannelWriter, HintedSink};

/// Longer bursts gain nothing.
const MAX_FRAMES: usize = 64;
/// Shorter ones are quicker frame by frame.
const MIN_FRAMES: usize = 3;

/// Room that is set aside, so that reading allocates nothing.
pub struct Bursts {
    values: [f64; MAX_FRAMES],
    /// The indexes of the fields that go frame by frame.
    single: Vec<usize>,
}

impl Bursts {
    /// For kinds of up to so many `fields`.
    pub fn new(fields: usize) -> Self {
        Self {
            values: [0.0; MAX_FRAMES],
            single: Vec::with_capacity(fields),
        }
    }

    /// Reads the frame that starts `bytes`, and those after it for as long as `is_next` finds one
    /// at the start of the rest. Gives the length of them all.
    pub fn read(
        &mut self,
        kind: &Layout,
        bytes: &[u8],
        is_next: impl Fn(&[u8]) -> bool,
        outlet: &mut ChannelWriter,
        now: Moment,
        sink: &mut impl HintedSink,
    ) -> usize {
        let most = if sink.takes_bursts() { MAX_FRAMES } else { 1 };
        let mut count = 1;
        while count < most && is_next(&bytes[count * kind.length..]) {
            count += 1;
        }
        let frames = &bytes[..count * kind.length];
        if count < MIN_FRAMES {
            read_each(kind, kind.fields.iter(), frames, outlet, now, sink);
            return frames.len();
        }
        self.single.clear();
        let values = &mut self.values[..count];
        for (index, field) in kind.fields.iter().enumerate() {
            for (value, frame) in values.iter_mut().zip(frames.chunks_exact(kind.length)) {
                *value = value_of(field, kind, frame);
            }
            if !outlet.put_calm(&field.label, values, sink) {
                self.single.push(index);
            }
        }
        let single = self.single.iter().map(|&index| &kind.fields[index]);
        read_each(kind, single, frames, outlet, now, sink);
        frames.len()
    }
}

/// Hands on some `fields` of each of `frames`, and ends its record.
fn read_each<'a>(
    kind: &Layout,
    fields: impl Iterator<Item = &'a Field> + Clone,
    frames: &[u8],
    outlet: &mut ChannelWriter,
    now: Moment,
    sink: &mut impl HintedSink,
) {
    for frame in frames.chunks(kind.length) {
        for field in fields.clone() {
            outlet.put(&field.label, value_of(field, kind, frame), sink);
        }
        outlet.end_record(now, sink);
    }
}

#[inline(always)]
fn value_of(field: &Field, kind: &Layout, frame: &[u8]) -> f64 {
    let raw = field.kind.read(&frame[field.start..], kind.order);
    field.scaling.apply(raw)
}
