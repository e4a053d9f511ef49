//! Finds the moment at which an expression turns true in a run, like an oscilloscope's edge trigger.

use std::slice;

use anyhow::Result;

use super::file::{Chunk, RunSamples};
use super::index::{ChunkEntry, Track};
use crate::history::Micros;
use crate::model::expr::{Expr, Operand};

/// Reads one track's samples in order.
struct Cursor<'a> {
    track: &'a Track,
    remaining: slice::Iter<'a, ChunkEntry>,
    chunk: Chunk,
    next: usize,
}

impl Cursor<'_> {
    /// Returns the time of the next sample, and decodes the next chunk if it is needed for that.
    fn peek(&mut self, samples: &RunSamples) -> Result<Option<Micros>> {
        if self.next == self.chunk.times.len()
            && let Some(entry) = self.remaining.next()
        {
            (self.chunk, self.next) = (samples.chunk(entry)?, 0);
        }
        Ok(self.chunk.times.get(self.next).copied())
    }
}

impl RunSamples {
    /// Returns the first time at which `expr` changes from false to true, or else the first at which it is true. Each
    /// channel keeps its value until its next sample. A function of time, such as `rate`, is never true here.
    pub fn turns_true(&self, expr: &Expr) -> Result<Option<Micros>> {
        let is_read = |track: &&Track| expr.reads(&track.name);
        let tracks = self.index.tracks.iter().filter(is_read);
        let mut cursors = Vec::from_iter(tracks.map(|track| Cursor {
            track,
            remaining: track.chunks.iter(),
            chunk: Chunk::default(),
            next: 0,
        }));
        // The tracks of a channel in several units share one value.
        let slot_of = |name: &str| cursors.iter().position(|cursor| cursor.track.name == name);
        let slots = Vec::from_iter(
            cursors
                .iter()
                .filter_map(|cursor| slot_of(&cursor.track.name)),
        );
        let members_of = |operand: &Operand| {
            let is_member = |&slot: &usize| match operand {
                _ if slots[slot] != slot => false,
                Operand::Channel(name) => **name == *cursors[slot].track.name,
                Operand::Aggregate(_, pattern) => pattern.matches(&cursors[slot].track.name),
            };
            Vec::from_iter((0..cursors.len()).filter(is_member))
        };
        let members = Vec::from_iter(expr.operands().iter().map(members_of));
        let (mut latest, mut operands) = (vec![f64::NAN; cursors.len()], Vec::new());
        let (mut was_false, mut first_true) = (false, None);
        loop {
            let mut earliest = None;
            for cursor in &mut cursors {
                earliest = cursor.peek(self)?.into_iter().chain(earliest).min();
            }
            let Some(now) = earliest else {
                return Ok(first_true);
            };
            for (cursor, &slot) in cursors.iter_mut().zip(&slots) {
                if cursor.chunk.times.get(cursor.next) == Some(&now) {
                    latest[slot] = cursor.track.in_unit(cursor.chunk.values[cursor.next]);
                    cursor.next += 1;
                }
            }
            operands.clear();
            for (operand, members) in expr.operands().iter().zip(&members) {
                let mut values = members.iter().map(|&slot| latest[slot]);
                operands.push(match operand {
                    Operand::Channel(_) => values.next().unwrap_or(f64::NAN),
                    Operand::Aggregate(aggregate, _) => aggregate.of(values),
                });
            }
            match expr.eval(&operands) {
                result if result.is_nan() => {}
                0.0 => was_false = true,
                _ if was_false => return Ok(Some(now)),
                _ => first_true = first_true.or(Some(now)),
            }
        }
    }
}
