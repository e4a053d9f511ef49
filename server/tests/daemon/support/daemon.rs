use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::net::{SocketAddr, UdpSocket};
use std::path::PathBuf;
use std::process::{Child, ChildStdin, Command, ExitStatus, Stdio};
use std::sync::Arc;

use serde_json::Value;
use tempfile::TempDir;

use super::{blockgauge, until, wait_for};

/// How to start a daemon. It runs in a folder of its own, which is also its user's home.
#[derive(Clone)]
pub struct Launch {
    folder: Arc<TempDir>,
    args: Vec<OsString>,
    udp_sources: usize,
    log: Option<Arc<File>>,
    variables: Vec<(String, String)>,
}

impl Launch {
    pub fn new() -> Self {
        Self {
            folder: Arc::new(TempDir::new().unwrap()),
            args: Vec::new(),
            udp_sources: 0,
            log: None,
            variables: Vec::new(),
        }
    }

    pub fn args<A: AsRef<OsStr>>(mut self, args: impl IntoIterator<Item = A>) -> Self {
        self.args
            .extend(args.into_iter().map(|arg| arg.as_ref().to_owned()));
        self
    }

    /// Saves `text` as `bench.toml`. Its `[[udp]]` tables must listen on port 0.
    pub fn config(mut self, text: &str) -> Self {
        fs::write(self.path("bench.toml"), text).unwrap();
        self.udp_sources = text.matches("[[udp]]").count();
        self.args(["--config", "bench.toml"])
    }

    /// Gives it another standard error than `stderr.log`.
    #[cfg(target_os = "linux")]
    pub fn log_to(mut self, log: impl Into<std::os::fd::OwnedFd>) -> Self {
        self.log = Some(Arc::new(log.into().into()));
        self
    }

    pub fn variable(mut self, name: &str, value: &str) -> Self {
        self.variables.push((name.to_owned(), value.to_owned()));
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// The binary with these arguments, in the folder, on UTC.
    pub fn command<A: AsRef<OsStr>>(&self, args: impl IntoIterator<Item = A>) -> Command {
        let (mut command, home) = (blockgauge(), self.folder.path());
        command.args(args).current_dir(home).env("TZ", "UTC");
        command.envs([("HOME", home), ("XDG_STATE_HOME", home)]);
        let names = std::env::vars_os().map(|(name, _)| name);
        for name in names.filter(|name| name.to_string_lossy().to_lowercase().ends_with("_proxy")) {
            command.env_remove(name);
        }
        command.envs(self.variables.clone());
        command
    }

    /// A replay of a file in the same folder.
    pub fn replay(&self, args: &[&str]) -> Daemon {
        let launch = Self {
            args: Vec::new(),
            ..self.clone()
        };
        launch.args(["replay", "--http", "0"]).args(args).spawn(0)
    }

    pub fn start(&self) -> Daemon {
        let given = |flag: &str| self.args.iter().filter(|arg| *arg == flag).count();
        let mut launch = self.clone();
        if given("--http") == 0 {
            launch = launch.args(["--http", "0"]);
        }
        let udp_sources = if given("--udp") > 0 {
            given("--udp")
        } else {
            self.udp_sources
        };
        if udp_sources == 0 {
            launch = launch.args(["--udp", "0"]);
        }
        launch.spawn(udp_sources.max(1))
    }

    fn spawn(&self, udp_sources: usize) -> Daemon {
        let log = File::create(self.path("stderr.log")).unwrap();
        let mut child = self
            .command(&self.args)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(self.log.as_deref().unwrap_or(&log).try_clone().unwrap())
            .spawn()
            .unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines();
        let printed: Vec<_> = lines.take(1 + udp_sources).map(Result::unwrap).collect();
        let mut addresses = printed.iter().map(|line| {
            let (_, address) = line.split_once("://").unwrap();
            address
                .split('/')
                .next()
                .unwrap()
                .replace("0.0.0.0", "127.0.0.1")
                .parse()
                .unwrap()
        });
        let Some(http) = addresses.next() else {
            panic!(
                "the daemon ended with {:?}: {}",
                child.wait(),
                fs::read_to_string(self.path("stderr.log")).unwrap()
            );
        };
        let udp = addresses.collect();
        Daemon {
            child,
            launch: self.clone(),
            http,
            udp,
            printed,
            sender: UdpSocket::bind("127.0.0.1:0").unwrap(),
        }
    }
}

/// A running daemon, which is killed when dropped.
pub struct Daemon {
    child: Child,
    pub launch: Launch,
    pub http: SocketAddr,
    pub udp: Vec<SocketAddr>,
    /// Its standard output.
    pub printed: Vec<String>,
    sender: UdpSocket,
}

impl Daemon {
    pub fn start() -> Self {
        Launch::new().start()
    }

    pub fn with_config(text: &str) -> Self {
        Launch::new().config(text).start()
    }

    /// Sends a datagram to its first UDP source, always from one address.
    pub fn send(&self, datagram: impl AsRef<[u8]>) {
        self.sender.send_to(datagram.as_ref(), self.udp[0]).unwrap();
    }

    /// Sends `name:value`, and waits until it has been taken.
    #[track_caller]
    pub fn feed(&self, name: &str, value: f64) {
        self.send(format!("{name}:{value}"));
        self.wait_for_value(name, value);
    }

    pub fn stdin(&mut self) -> ChildStdin {
        self.child.stdin.take().unwrap()
    }

    /// Its entry in `/api/channels`, or null.
    pub fn channel(&self, name: &str) -> Value {
        let channels = self.json("/api/channels");
        channels
            .as_array()
            .unwrap()
            .iter()
            .find(|channel| channel["name"] == name)
            .cloned()
            .unwrap_or_default()
    }

    #[track_caller]
    pub fn wait_for_value(&self, name: &str, value: f64) {
        until(&format!("{name} = {value}"), || {
            self.channel(name)["value"] == value
        });
    }

    pub fn screen(&self, view: &str) -> String {
        self.get(&format!("/screen.txt?view={view}")).text()
    }

    #[track_caller]
    pub fn wait_for_text(&self, view: &str, text: &str) -> String {
        wait_for(&format!("{text:?} in {view}"), || {
            Some(self.screen(view)).filter(|screen| screen.contains(text))
        })
    }

    /// Its standard error so far.
    pub fn log(&self) -> String {
        fs::read_to_string(self.launch.path("stderr.log")).unwrap()
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    #[cfg(unix)]
    pub fn signal(&self, signal: nix::sys::signal::Signal) {
        nix::sys::signal::kill(nix::unistd::Pid::from_raw(self.pid() as i32), signal).unwrap();
    }

    pub fn wait_for_exit(&mut self) -> ExitStatus {
        wait_for("the daemon's end", || self.child.try_wait().unwrap())
    }

    /// SIGTERM, and a clean end.
    #[cfg(unix)]
    pub fn stop(mut self) -> Launch {
        self.signal(nix::sys::signal::Signal::SIGTERM);
        assert!(self.wait_for_exit().success());
        self.launch.clone()
    }

    /// `kill -9`, and a new start with the same files.
    pub fn crash_and_restart(self) -> Self {
        let launch = self.launch.clone();
        drop(self);
        launch.start()
    }

    /// Its resident memory.
    #[cfg(target_os = "linux")]
    pub fn memory_kib(&self) -> u64 {
        let status = fs::read_to_string(format!("/proc/{}/status", self.pid())).unwrap();
        let line = status
            .lines()
            .find(|line| line.starts_with("VmRSS"))
            .unwrap();
        line.split_whitespace().nth(1).unwrap().parse().unwrap()
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
        if std::thread::panicking() {
            eprintln!("the daemon's log:\n{}", self.log());
        }
    }
}
