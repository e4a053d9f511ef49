//! The options for reading a text source.

use encoding_rs::Encoding;
use regex::Regex;
use serde::{Deserialize, Serialize};

/// A text format.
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
    /// Delimited cells, named by a header or by their position.
    Row,
    /// Labels and values.
    Pairs,
    /// NMEA 0183 sentences.
    Nmea,
}

impl Format {
    /// Returns the format's name in a bench file.
    pub fn name(self) -> &'static str {
        match self {
            Self::Json => "json",
            Self::Statsd => "statsd",
            Self::Teleplot => "teleplot",
            Self::Influx => "influx",
            Self::Graphite => "graphite",
            Self::Row => "row",
            Self::Pairs => "pairs",
            Self::Nmea => "nmea",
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

/// The keys of a text source in the bench file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ReadOptions {
    /// The one format to read; without it, each record's own is detected.
    pub format: Option<Format>,
    /// The prefix for each name; `{peer}` is the sender's IP address.
    pub prefix: Option<String>,
    /// Names for a row's cells.
    pub columns: Vec<String>,
    /// A regular expression to use instead of the built-in formats.
    pub pattern: Option<Pattern>,
    /// JSON keys whose values go before the names.
    pub name_from: Vec<String>,
    /// The sender's encoding, if not UTF-8.
    pub encoding: Option<&'static Encoding>,
}
