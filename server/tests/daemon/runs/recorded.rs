//! Writes recordings by hand, so that a test chooses every sample and its time.

use std::fmt::Write;
use std::fs;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::support::Launch;

/// A run in the folder `runs`. Run `number` begins that many minutes after 02:00 on 1 March 2026.
pub struct Recorded<'a> {
    pub number: i64,
    pub name: Option<&'a str>,
    pub bench: &'a str,
    /// Each sample's millisecond, channel and value, in time order.
    pub samples: Vec<(i64, &'a str, f64)>,
    /// Each event's millisecond and its fields.
    pub events: Vec<(i64, Value)>,
}

impl Recorded<'_> {
    /// Writes its files, and returns its ID.
    pub fn write(self, launch: &Launch) -> String {
        let start = Timestamp::from_second(1_772_330_400 + 60 * self.number).unwrap();
        let time = |millis: i64| format!("{:.6}", start + SignedDuration::from_millis(millis));
        let id = format!("{:04}-{}", self.number, start.strftime("%Y%m%dT%H%M%SZ"));
        let mut rows = "time,channel,value,unit\n".to_owned();
        for &(millis, channel, value) in &self.samples {
            writeln!(rows, "{},{channel},{value},", time(millis)).unwrap();
        }
        let bench = format!("{id}.bench-1.toml");
        let first = json!({"kind": "start", "version": 1, "name": self.name, "bench": bench});
        let last = json!({"kind": "stop", "rows": self.samples.len()});
        let ends = [
            self.samples.last().map(|it| it.0),
            self.events.last().map(|it| it.0),
        ];
        let end = ends.into_iter().flatten().max().unwrap_or(0) + 1;
        let mut events = String::new();
        for (millis, mut event) in [(0, first)]
            .into_iter()
            .chain(self.events)
            .chain([(end, last)])
        {
            event["time"] = time(millis).into();
            writeln!(events, "{event}").unwrap();
        }
        let folder = launch.path("runs");
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join(bench), self.bench).unwrap();
        fs::write(folder.join(format!("{id}.0001.csv")), rows).unwrap();
        fs::write(folder.join(format!("{id}.events.jsonl")), events).unwrap();
        id
    }
}
