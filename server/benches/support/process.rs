//! A child process, and what Linux says of it.

use std::fs;
use std::io::{BufRead, BufReader, Lines};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

/// A child that is killed when this is dropped.
pub struct Process {
    child: Child,
    output: Lines<BufReader<ChildStdout>>,
}

impl Process {
    pub fn start(command: &mut Command) -> Result<Self> {
        let child = command.stdin(Stdio::null()).stdout(Stdio::piped()).spawn();
        let mut child = child.with_context(|| format!("cannot start {command:?}"))?;
        let output = BufReader::new(child.stdout.take().context("no output")?).lines();
        Ok(Self { child, output })
    }

    /// The word after `mark`, in the next line of its output that has one.
    pub fn word_after(&mut self, mark: &str) -> Result<String> {
        loop {
            let line = self
                .output
                .next()
                .with_context(|| format!("it ended without printing {mark:?}"))??;
            if let Some((_, rest)) = line.split_once(mark) {
                return Ok(rest.split(['/', ' ']).next().unwrap_or_default().to_owned());
            }
        }
    }

    pub fn signal(&self, signal: Signal) -> Result<()> {
        Ok(kill(Pid::from_raw(self.child.id() as i32), signal)?)
    }

    /// Asks it to end, and waits until its files are closed.
    pub fn stop(&self) -> Result<()> {
        self.signal(Signal::SIGTERM)?;
        super::until("its end", || Ok(self.memory().is_err()))
    }

    /// Sends SIGKILL, and waits until it has gone.
    pub fn kill(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }

    /// Lets all its threads run on the first two cores.
    pub fn use_both_cores(&self) -> Result<()> {
        let mut taskset = Command::new("taskset");
        taskset.args([
            "--all-tasks",
            "--cpu-list",
            "--pid",
            "0,1",
            &self.child.id().to_string(),
        ]);
        anyhow::ensure!(taskset.output()?.status.success(), "taskset failed");
        Ok(())
    }

    /// The time that its threads have run, in the kernel too.
    pub fn cpu_time(&self) -> Result<Duration> {
        let mut nanoseconds = 0;
        for thread in fs::read_dir(self.path("task"))? {
            // A thread may end in between.
            let figures = fs::read_to_string(thread?.path().join("schedstat")).unwrap_or_default();
            nanoseconds += figures
                .split(' ')
                .next()
                .and_then(|time| time.parse().ok())
                .unwrap_or(0);
        }
        Ok(Duration::from_nanos(nanoseconds))
    }

    /// Its resident memory, code included, in MiB.
    pub fn memory(&self) -> Result<f64> {
        self.mebibytes("VmRSS:")
    }

    /// The same without the mapped files, which the kernel shares and can drop.
    pub fn own_memory(&self) -> Result<f64> {
        self.mebibytes("RssAnon:")
    }

    fn mebibytes(&self, label: &str) -> Result<f64> {
        let status = fs::read_to_string(self.path("status"))?;
        let line = status
            .lines()
            .find_map(|line| line.strip_prefix(label))
            .context("it has ended")?;
        Ok(line.trim_end_matches("kB").trim().parse::<f64>()? / 1024.0)
    }

    pub fn threads(&self) -> Result<usize> {
        Ok(fs::read_dir(self.path("task"))?.count())
    }

    pub fn descriptors(&self) -> Result<usize> {
        Ok(fs::read_dir(self.path("fd"))?.count())
    }

    fn path(&self, name: &str) -> String {
        format!("/proc/{}/{name}", self.child.id())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}
