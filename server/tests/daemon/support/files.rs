use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::{Daemon, Launch, until};

/// What a subcommand said.
#[derive(Debug)]
pub struct Outcome {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    /// Asserts the status, and that each of `words` was said, however it was spaced.
    #[track_caller]
    pub fn is(&self, status: i32, words: &[&str]) {
        let said = format!("{}{}", self.stdout, self.stderr);
        let squeezed = said.split_whitespace().collect::<Vec<_>>().join(" ");
        assert_eq!(self.status, status, "{said}");
        for word in words {
            assert!(squeezed.contains(word), "no {word:?} in\n{said}");
        }
    }
}

impl Launch {
    pub fn file(self, name: &str, text: &str) -> Self {
        fs::write(self.path(name), text).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Runs a subcommand in the folder, to its end.
    pub fn run(&self, args: &[&str]) -> Outcome {
        let output = self.command(args).output().unwrap();
        Outcome {
            status: output.status.code().unwrap(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    pub fn check(&self, args: &[&str]) -> Outcome {
        self.run(&[&["check", "--config", "bench.toml"], args].concat())
    }

    /// The files in `runs` whose names end so, in order. Hidden ones are left out.
    pub fn recorded(&self, ending: &str) -> Vec<PathBuf> {
        let entries = fs::read_dir(self.path("runs")).into_iter().flatten();
        let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
        paths.retain(|path| path.to_str().unwrap().ends_with(ending));
        paths.retain(|path| !path.file_name().unwrap().to_str().unwrap().starts_with('.'));
        paths.sort();
        paths
    }

    /// The events of one kind in `runs`.
    pub fn events(&self, kind: &str) -> Vec<Value> {
        let files = self.recorded(".jsonl").into_iter();
        let text: String = files
            .map(|path| fs::read_to_string(path).unwrap())
            .collect();
        let events = text.lines().map(|line| serde_json::from_str(line).unwrap());
        events
            .filter(|event: &Value| event["kind"] == kind)
            .collect()
    }
}

impl Daemon {
    #[track_caller]
    pub fn wait_until_written(&self, rows: u64) {
        until("the rows to be written", || {
            self.json("/api/bench")["recording"]["written"] == rows
        });
    }

    /// Moves a replay to a position, and gives its state there.
    #[track_caller]
    pub fn seek(&self, position_ms: u64) -> Value {
        let state = || self.json("/api/bench")["replay"].clone();
        self.post(
            "/api/replay",
            json!({ "paused": true, "position_ms": position_ms }),
        );
        until("the position", || {
            let state = state();
            state["position_ms"] == position_ms.min(state["duration_ms"].as_u64().unwrap())
        });
        state()
    }

    pub fn seek_to_end(&self) -> Value {
        self.seek(1 << 40)
    }

    /// These fields of each entry of a list.
    pub fn fields(&self, route: &str, names: &[&str]) -> Value {
        let list = self.json(route);
        let pick = |entry: &Value| {
            names
                .iter()
                .map(|&name| entry[name].clone())
                .collect::<Value>()
        };
        list.as_array().unwrap().iter().map(pick).collect()
    }
}
