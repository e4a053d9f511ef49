use serde_json::Value;

use super::{Daemon, wait_for};

impl Daemon {
    /// Its entry among the sources of `/api/stats`, or null.
    pub fn source(&self, name: &str) -> Value {
        let stats = self.json("/api/stats");
        let mut sources = stats["sources"].as_array().unwrap().iter();
        sources
            .find(|source| source["name"] == name)
            .cloned()
            .unwrap_or_default()
    }

    /// Waits until a source's entry is as wanted, and gives it.
    #[track_caller]
    pub fn source_when(&self, name: &str, what: &str, holds: impl Fn(&Value) -> bool) -> Value {
        wait_for(&format!("{name} to be {what}"), || {
            Some(self.source(name)).filter(&holds)
        })
    }

    #[track_caller]
    pub fn wait_until_open(&self, name: &str) {
        self.source_when(name, "open", |source| {
            matches!(source["state"].as_str(), Some("waiting" | "receiving"))
                && source["detail"] != "opening"
        });
    }

    /// Waits until a source's `detail` has `text` in it.
    #[track_caller]
    pub fn wait_for_detail(&self, name: &str, text: &str) -> Value {
        self.source_when(name, text, |source| {
            source["detail"]
                .as_str()
                .is_some_and(|detail| detail.contains(text))
        })
    }

    pub fn channel_names(&self) -> Vec<String> {
        let channels = self.json("/api/channels");
        let names = channels.as_array().unwrap().iter();
        names
            .map(|channel| channel["name"].as_str().unwrap().to_owned())
            .collect()
    }

    /// Saves its bench file anew.
    pub fn save_config(&self, text: &str) {
        std::fs::write(self.launch.path("bench.toml"), text).unwrap();
    }
}
