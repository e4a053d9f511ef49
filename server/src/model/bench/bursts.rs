//! The path of one channel's values from several records that share a time.

use super::Feed;
use super::table::Id;
use crate::decode::Reading;

impl Feed<'_> {
    /// Whether nothing depends on where one record ends and the next begins.
    #[inline]
    pub(super) fn are_records_alike(&self) -> bool {
        !self.is_holding && !self.bench.minds_records()
    }

    /// [`Self::accept_plain`], for all of `values` or none. Records must be alike.
    #[inline]
    pub(super) fn accept_burst(&mut self, id: Id, values: &[f64], unit: Option<&str>) -> bool {
        let channel = &self.bench.table[id];
        let is_calm = |all, &value: &f64| all & value.is_finite() & channel.judge.is_calm(value);
        let Some((&first, rest)) = values.split_first() else {
            return true;
        };
        if !(channel.is_in(unit)
            && values.iter().fold(true, is_calm)
            && self.accept_plain(id, Reading::Value(first), unit.is_some()))
        {
            return false;
        }
        let bench = &mut *self.bench;
        let (channel, measured) = (&mut bench.table[id], bench.times.measured);
        channel.take_burst(rest, measured);
        for observer in &mut bench.observers {
            observer.values(measured, &channel.name, rest);
        }
        bench.samples += rest.len() as u64;
        true
    }
}
