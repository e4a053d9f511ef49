//! Where measurements come from: UDP, serial ports, standard input and MQTT.

mod report;

pub use report::{Reject, SourceKind, SourceReport, SourceState, Summary, Tally};
