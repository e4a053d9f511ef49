//! A user who saves the bench file again and again, sometimes broken, and looks at the result.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::cable::PORT;
use crate::support::{Daemon, until};

/// Small, so that the table is full within seconds.
pub const MAX_CHANNELS: usize = 500;

/// Small, so that it turns over again and again.
pub const HISTORY_BYTES: u64 = 2_000_000;

const ROUTES: [&str; 7] = [
    "/api/history?channel=watts",
    "/",
    "/screen.png",
    "/screen.txt?view=sources",
    "/api/channels",
    "/api/alarms",
    "/metrics",
];

pub struct Editor {
    folder: PathBuf,
    sources: String,
    pub saves: usize,
}

impl Editor {
    pub fn new(folder: &Path, sources: String) -> Self {
        Self {
            folder: folder.to_owned(),
            sources,
            saves: 0,
        }
    }

    pub fn bench_file(&self) -> String {
        let (save, port) = (self.saves, self.folder.join(PORT));
        let theme = ["bench", "phosphor", "amber", "paper"][save % 4];
        let sources = &self.sources;
        let limit = 900 + save % 50;
        format!(
            r#"
title = "Save {save}"
theme = "{theme}"
max_channels = {MAX_CHANNELS}
history = {{ max_size = "{HISTORY_BYTES}B" }}
{sources}
serial = [{{ path = {port:?} }}]
page = [{{ name = "sensors", channels = ["sensor.*"] }}]
channel = [
    {{ name = "sensor.*", min = 0, max = 1000, alarm_high = {limit} }},
    {{ name = "passing.*", stale_after = "300ms" }},
    {{ name = "sensor.03" }},
    {{ name = "number" }},
    {{ name = "meter" }},
    {{ name = "noise.{{0..7}}" }},
    {{ name = "watts", expr = "volts * amps" }},
]
"#
        )
    }

    pub fn run(&mut self, daemon: &Daemon, end: Instant) -> Result<()> {
        while Instant::now() < end {
            if self.saves % 5 == 4 {
                self.save("title = ")?;
                until("the file's error", || {
                    Ok(daemon.json("/api/bench")?["error"].is_string())
                })?;
            }
            self.saves += 1;
            self.save(&self.bench_file())?;
            let title = format!("Save {}", self.saves);
            until("the reload", || {
                Ok(daemon.json("/api/bench")?["title"] == title)
            })?;
            for route in ROUTES {
                daemon.get(route)?;
            }
            daemon.post("/api/alarms/ack", "{}")?;
            let edit = format!(
                r#"{{"channel": "watts", "set": {{"max": {}}}}}"#,
                self.saves
            );
            daemon.post("/api/channels/edit", &edit)?;
            std::thread::sleep(Duration::from_secs(1));
        }
        Ok(())
    }

    fn save(&self, text: &str) -> Result<()> {
        let draft = self.folder.join("draft");
        fs::write(&draft, text)?;
        Ok(fs::rename(draft, self.folder.join("bench.toml"))?)
    }
}
