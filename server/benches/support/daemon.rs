//! The real binary, on free loopback ports.

use std::fs::{self, File};
use std::net::SocketAddr;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value;

use super::{Process, http};

pub struct Daemon {
    pub process: Process,
    pub http: SocketAddr,
    pub udp: SocketAddr,
}

impl Daemon {
    /// The binary that cargo built for this program.
    pub const BINARY: &str = env!("CARGO_BIN_EXE_blockgauge");

    /// Runs `command`, which names the binary, on `folder/bench.toml`. It logs to `folder/log`.
    pub fn start(mut command: Command, folder: &Path, bench_file: &str) -> Result<Self> {
        fs::write(folder.join("bench.toml"), bench_file)?;
        command
            .current_dir(folder)
            .stderr(File::create(folder.join("log"))?);
        command.env_remove("BLOCKGAUGE_TOKEN");
        command.args([
            "--config",
            "bench.toml",
            "--state",
            "state.json",
            "--http",
            "0",
            "--udp",
            "0",
        ]);
        let mut process = Process::start(&mut command)?;
        let log = || fs::read_to_string(folder.join("log")).unwrap_or_default();
        let http = process.word_after("http://").with_context(log)?.parse()?;
        let udp = process.word_after("udp://")?.parse()?;
        Ok(Self { process, http, udp })
    }

    pub fn get(&self, route: &str) -> Result<Vec<u8>> {
        let answer = http().get(format!("http://{}{route}", self.http)).call();
        Ok(answer
            .with_context(|| route.to_owned())?
            .body_mut()
            .read_to_vec()?)
    }

    pub fn json(&self, route: &str) -> Result<Value> {
        Ok(serde_json::from_slice(&self.get(route)?)?)
    }

    pub fn post(&self, route: &str, body: &str) -> Result<()> {
        let request = http().post(format!("http://{}{route}", self.http));
        request.content_type("application/json").send(body)?;
        Ok(())
    }

    /// Posts `body`, and returns the answer even if it is a refusal.
    pub fn ask(&self, route: &str, body: &Value) -> Result<Value> {
        let request = http().post(format!("http://{}{route}", self.http));
        let request = request.config().http_status_as_error(false).build();
        let mut answer = request.send(body.to_string())?;
        Ok(serde_json::from_slice(&answer.body_mut().read_to_vec()?)?)
    }

    /// One of the counts of `/api/stats`.
    pub fn count(&self, name: &str) -> Result<u64> {
        self.json("/api/stats")?[name]
            .as_u64()
            .with_context(|| format!("/api/stats has no {name}"))
    }

    /// One of the sources of `/api/stats`.
    pub fn source(&self, name: &str) -> Result<Value> {
        let stats = self.json("/api/stats")?;
        let mut sources = stats["sources"].as_array().into_iter().flatten();
        sources
            .find(|source| source["name"] == name)
            .cloned()
            .with_context(|| format!("{name} is not listed"))
    }

    /// A channel's values of the last day.
    pub fn history(&self, channel: &str) -> Result<Vec<f64>> {
        let url = format!(
            "http://{}/api/history.csv?channel={channel}&from=-24h",
            self.http
        );
        let rows = csv::Reader::from_reader(http().get(url).call()?.into_body().into_reader());
        rows.into_records()
            .map(|row| Ok(row?[2].parse()?))
            .collect()
    }

    pub fn socket_url(&self, view: &str) -> String {
        format!("ws://{}/ws?view={view}", self.http)
    }
}
