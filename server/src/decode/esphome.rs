//! Parses the sensor states in ESPHome's log: `[08:00:12][D][sensor:094]: 'Damp': Sending state
//! 71.3 % with 1 decimals…`.

use super::batch::Batch;
use super::value_words::truth;
use super::{Reading, number};

/// Stages the state in `record`, if it is such a line.
pub fn read(record: &str, batch: &mut Batch) -> Option<()> {
    let (_, message) = record.split_once("]: '")?;
    let (name, state) = message.split_once("': Sending state ")?;
    let state = state.split_once(" with ").map_or(state, |(state, _)| state);
    match (number::leading(state), truth(state)) {
        (Some((reading, unit)), _) if unit.is_empty() || unit.starts_with(' ') => {
            batch.add(name, reading, unit.trim_ascii());
        }
        (_, Some(value)) => batch.booleans(|batch| batch.add(name, Reading::Value(value), "")),
        _ => batch.add_word(name, state.trim_matches('\'')),
    }
    Some(())
}
