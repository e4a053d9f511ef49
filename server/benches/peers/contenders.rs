//! The programs that are compared, each started afresh on the receiver's core.

use std::ffi::OsStr;
use std::net::{SocketAddr, UdpSocket};
use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, Result};
use tempfile::TempDir;
use tokio_tungstenite::tungstenite::ClientRequestBuilder;

use crate::support::{Daemon, Process, http, until};
use crate::{LOAD_CORE, RECEIVER_CORE, bare, fetch};

/// Limits on every channel, which the load never breaks.
pub const BENCH_FILE: &str = r#"
[[channel]]
name = "*"
min = 0
max = 1000
alarm_low = 2
warn_low = 5
warn_high = 950
alarm_high = 980
"#;
/// Long enough for any receiver to empty its buffer.
const DRAIN: Duration = Duration::from_millis(200);

/// A program that takes datagrams. It is stopped before its folder is removed.
pub struct Contender {
    program: Program,
    pub udp: SocketAddr,
    pub folder: TempDir,
}

enum Program {
    Blockgauge(Daemon),
    Bare(Process),
    Netdata(Process),
    NodeRed(Process),
    Foxglove(Process),
}

/// How a viewer connects.
#[derive(Clone)]
pub struct Endpoint {
    pub request: ClientRequestBuilder,
    /// The message that a viewer must send before it gets any data.
    pub subscription: Option<&'static str>,
}

impl Endpoint {
    pub fn at(url: &str) -> Result<Self> {
        Ok(Self {
            request: ClientRequestBuilder::new(url.parse()?),
            subscription: None,
        })
    }
}

impl Contender {
    /// Without a history.
    pub fn blockgauge() -> Result<Self> {
        Self::blockgauge_with("history = false")
    }

    /// With `keys` at the top of its bench file.
    pub fn blockgauge_with(keys: &str) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let daemon = Daemon::start(
            pinned(Daemon::BINARY),
            folder.path(),
            &format!("{keys}\n{BENCH_FILE}"),
        )?;
        Ok(Self {
            udp: daemon.udp,
            program: Program::Blockgauge(daemon),
            folder,
        })
    }

    pub fn bare() -> Result<Self> {
        let mut process = Process::start(pinned(env::current_exe()?).arg("--bare"))?;
        let udp = process.word_after("udp://")?.parse()?;
        Ok(Self {
            program: Program::Bare(process),
            udp,
            folder: tempfile::tempdir()?,
        })
    }

    /// Counting costs Netdata memory and time, so it is off where they are measured.
    pub fn netdata(is_counting: bool) -> Result<Self> {
        let (folder, root) = (tempfile::tempdir()?, fetch::debian_root());
        let settings = include_str!("netdata.conf")
            .replace("MONITORING", if is_counting { "yes" } else { "no" })
            .replace("ROOT", &root.to_string_lossy())
            .replace("SCRATCH", &folder.path().to_string_lossy());
        fs::create_dir(folder.path().join("cache"))?;
        fs::write(folder.path().join("netdata.conf"), settings)?;
        fs::write(folder.path().join(".opt-out-from-anonymous-statistics"), "")?;
        let mut command = pinned(root.join("usr/sbin/netdata"));
        command
            .args(["-D", "-c", "netdata.conf"])
            .current_dir(&folder)
            .stderr(Stdio::null());
        let libraries = root.join(format!("usr/lib/{}-linux-gnu", env::consts::ARCH));
        let process = Process::start(command.env("LD_LIBRARY_PATH", libraries))?;
        until("Netdata", || Ok(netdata_charts().is_ok()))?;
        sleep(Duration::from_secs(2));
        Ok(Self {
            program: Program::Netdata(process),
            udp: "127.0.0.1:8125".parse()?,
            folder,
        })
    }

    pub fn node_red() -> Result<Self> {
        let folder = tempfile::tempdir()?;
        fs::write(folder.path().join("flows.json"), include_str!("flows.json"))?;
        let mut command = pinned("node");
        command
            .arg(fetch::node_red_script())
            .args(["--no-telemetry", "--userDir"])
            .arg(folder.path());
        let mut process = Process::start(command.arg("flows.json"))?;
        process.word_after("udp listener at")?;
        Ok(Self {
            program: Program::NodeRed(process),
            udp: "127.0.0.1:8126".parse()?,
            folder,
        })
    }

    pub fn foxglove() -> Result<Self> {
        let script = include_str!("foxglove_relay.py");
        let mut process = Process::start(pinned(fetch::python()).args(["-c", script]))?;
        Ok(Self {
            udp: process.word_after("udp://")?.parse()?,
            program: Program::Foxglove(process),
            folder: tempfile::tempdir()?,
        })
    }

    pub fn process(&self) -> &Process {
        match &self.program {
            Program::Blockgauge(daemon) => &daemon.process,
            Program::Bare(process)
            | Program::Netdata(process)
            | Program::NodeRed(process)
            | Program::Foxglove(process) => process,
        }
    }

    /// Blockgauge's routes.
    pub fn daemon(&self) -> Result<&Daemon> {
        match &self.program {
            Program::Blockgauge(daemon) => Ok(daemon),
            _ => anyhow::bail!("this is not Blockgauge"),
        }
    }

    /// Its WebSocket, if it serves one.
    pub fn endpoint(&self) -> Result<Option<Endpoint>> {
        Ok(Some(match &self.program {
            Program::Blockgauge(daemon) => Endpoint::at(&daemon.socket_url("auto"))?,
            Program::NodeRed(_) => Endpoint::at("ws://127.0.0.1:1880/ws")?,
            Program::Foxglove(_) => Endpoint {
                request: Endpoint::at("ws://127.0.0.1:8765")?
                    .request
                    .with_sub_protocol("foxglove.sdk.v1"),
                subscription: Some(
                    r#"{"op":"subscribe","subscriptions":[{"id":1,"channelId":1}]}"#,
                ),
            },
            Program::Bare(_) | Program::Netdata(_) => return Ok(None),
        }))
    }

    /// Its own count of samples, once it has had time for its backlog.
    pub fn counted(&self) -> Result<u64> {
        sleep(DRAIN);
        match &self.program {
            Program::Blockgauge(daemon) => daemon.count("samples"),
            Program::Bare(_) => {
                let (asker, mut answer) = (UdpSocket::bind("127.0.0.1:0")?, [0; 8]);
                asker.set_read_timeout(Some(Duration::from_secs(10)))?;
                asker.send_to(bare::QUESTION, self.udp)?;
                asker.recv(&mut answer)?;
                Ok(u64::from_le_bytes(answer))
            }
            Program::Netdata(_) => netdata_count(),
            Program::NodeRed(_) | Program::Foxglove(_) => anyhow::bail!("a relay counts nothing"),
        }
    }
}

pub fn pinned(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new("taskset");
    command.args(["--cpu-list", RECEIVER_CORE]).arg(program);
    command
}

pub fn on_both_cores(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new("taskset");
    command
        .args(["--cpu-list", &format!("{RECEIVER_CORE},{LOAD_CORE}")])
        .arg(program);
    command
}

fn netdata_charts() -> Result<String> {
    let url = "http://127.0.0.1:19999/api/v1/allmetrics?format=prometheus&source=raw&timestamps=no&filter=netdata.statsd_events";
    Ok(http().get(url).call()?.body_mut().read_to_string()?)
}

fn netdata_count() -> Result<u64> {
    // Its charts move once a second.
    sleep(Duration::from_millis(1300));
    let charts = netdata_charts()?;
    let line = charts
        .lines()
        .find(|line| line.contains(r#"dimension="gauges""#));
    Ok(line
        .and_then(|line| line.rsplit(' ').next())
        .context("Netdata shows no count")?
        .parse()?)
}
