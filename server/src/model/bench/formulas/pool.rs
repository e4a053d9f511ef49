//! Aggregates the channels that match one glob, as in `max(cell.*)`. It is a segment tree, so a
//! sample costs time logarithmic in the number of channels.

use crate::base::clock::Moment;
use crate::model::bench::Quality;
use crate::model::bench::channel::{Channel, ChannelId};
use crate::model::bench::times::NEVER;
use crate::model::expr::Aggregator;

/// The number of children of each node of the tree.
const FAN: usize = 16;

/// The aggregated values, fault flag and staleness of some channels.
#[derive(Clone, Copy)]
pub(super) struct Summary {
    pub figures: Aggregator,
    pub has_fault: bool,
    /// When the first of them goes stale.
    pub stale_at: Moment,
}

impl Summary {
    const EMPTY: Self = Self {
        figures: Aggregator::NONE,
        has_fault: false,
        stale_at: NEVER,
    };

    /// The summary of a channel that has no sample yet. It is always stale.
    pub const ABSENT: Self = Self {
        stale_at: Moment::START,
        ..Self::EMPTY
    };

    pub fn of(channel: &Channel) -> Self {
        if channel.quality(Moment::START) == Quality::Stale {
            return Self::ABSENT;
        }
        Self {
            figures: Aggregator::of(channel.needle.value.unwrap_or(f64::NAN)),
            has_fault: channel.needle.value.is_none(),
            stale_at: channel.stale_at,
        }
    }

    fn merged(self, other: &Self) -> Self {
        Self {
            figures: self.figures.merged(other.figures),
            has_fault: self.has_fault || other.has_fault,
            stale_at: self.stale_at.min(other.stale_at),
        }
    }
}

#[derive(Clone, Default)]
pub(super) struct Pool {
    /// The computed channel that reads it, if that fits the glob too.
    pub except: Option<ChannelId>,
    pub members: Vec<ChannelId>,
    /// The levels of the tree, from one summary for each member up to the root.
    levels: Vec<Vec<Summary>>,
}

impl Pool {
    pub fn without(except: Option<ChannelId>) -> Self {
        Self {
            except,
            ..Self::default()
        }
    }

    /// Adds a member, and returns its index.
    pub fn push(&mut self, id: ChannelId, channel: &Channel) -> usize {
        self.members.push(id);
        self.update(self.members.len() - 1, channel);
        self.members.len() - 1
    }

    /// Updates a member and its ancestors. Each is recomputed from its children, so rounding errors
    /// do not accumulate.
    pub fn update(&mut self, mut place: usize, channel: &Channel) {
        let mut summary = Summary::of(channel);
        for height in 0.. {
            if height == self.levels.len() {
                self.levels.push(Vec::new());
            }
            let level = &mut self.levels[height];
            match level.get_mut(place) {
                Some(slot) => *slot = summary,
                None => level.push(summary),
            }
            if level.len() == 1 {
                return;
            }
            // A level that has just gained its second summary starts the next one.
            place /= FAN;
            let siblings = level[place * FAN..].iter().take(FAN);
            summary = siblings.fold(Summary::EMPTY, Summary::merged);
        }
    }

    pub fn summary(&self) -> Summary {
        self.levels.last().map_or(Summary::ABSENT, |top| top[0])
    }
}
