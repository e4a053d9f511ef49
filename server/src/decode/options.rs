//! How one source is read.

use encoding_rs::Encoding;
use regex::Regex;
use serde::{Deserialize, Serialize};

/// A way of writing measurements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    /// A JSON object, or a batch of them.
    Json,
    /// StatsD and DogStatsD.
    Statsd,
    /// Teleplot.
    Teleplot,
    /// InfluxDB line protocol.
    Influx,
    /// Graphite's plain text.
    Graphite,
    /// Cells, named by their place.
    Row,
    /// Labels and values.
    Pairs,
}

impl Format {
    /// Its name in a bench file.
    pub fn name(self) -> &'static str {
        match self {
            Self::Json => "json",
            Self::Statsd => "statsd",
            Self::Teleplot => "teleplot",
            Self::Influx => "influx",
            Self::Graphite => "graphite",
            Self::Row => "row",
            Self::Pairs => "pairs",
        }
    }
}

/// A regular expression whose named groups are channels. Two are equal if their text is.
#[derive(Clone, Debug)]
pub struct Pattern(pub Regex);

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.0.as_str() == other.0.as_str()
    }
}

/// The keys that any source takes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ReadOptions {
    /// The one format to read; without it, each record's own is detected.
    pub format: Option<Format>,
    /// Stands before each name; `{peer}` is the sender's IP address.
    pub prefix: Option<String>,
    /// Names for a row's cells.
    pub columns: Vec<String>,
    /// Reads records in place of the formats.
    pub pattern: Option<Pattern>,
    /// JSON keys whose values go before the names.
    pub name_from: Vec<String>,
    /// The sender's encoding, if not UTF-8.
    pub encoding: Option<&'static Encoding>,
}
