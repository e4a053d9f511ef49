//! Reads a CAN log from memory, for the property tests and the fuzzer.

use std::sync::Arc;

use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::base::clock::Moment;
use crate::decode::can::{Database, LogReader, Signals};
use crate::model::bench::{Bench, Memory, Origin};
use crate::model::timing::Clocks;

/// Decodes `log` with the DBC file `dbc`, and returns the bench that took the samples.
pub fn read_can_log(dbc: &[u8], log: &str) -> Result<Bench, String> {
    let database = Database::parse(dbc, None, |_| true).map_err(|it| it.to_string())?;
    let signals = Signals::new(Arc::new(database), None);
    let mut reader = LogReader::new(signals, log, &[], None, TimeZone::UTC)?;
    let mut bench = Bench::new(Arc::default(), Timestamp::UNIX_EPOCH, Memory::default());
    let mut clocks = Clocks::new(Default::default());
    for line in log.lines() {
        let origin = Origin {
            source: "log".into(),
            peer: None,
        };
        let mut feed = bench.feed_from(&mut clocks, origin, Moment::START, Moment::START);
        reader.line(line, &mut feed)?;
    }
    Ok(bench)
}
