//! What the line parsers produce, and where it goes.

/// One reading. NaN is a sensor fault.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample<'a> {
    pub name: &'a str,
    pub value: f64,
    /// Empty if none was sent.
    pub unit: &'a str,
}

/// Receives the parsed samples.
pub trait Sink {
    /// Whether a channel of this name is expected.
    fn knows(&self, name: &str) -> bool;
    fn take(&mut self, sample: Sample<'_>);
}
