//! A test station with a daemon of its own. Good and bad units are tested, and something upsets the test at a random
//! moment. Each run is checked against what the supply received, and later against its Parquet recording.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread::{scope, sleep};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use nix::sys::signal::Signal;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::panel::{FakePanel, Fault};
use crate::rules::{ABORTED, KILLED, TERMINATED, check_order, check_verdict, is_left_safe};
use crate::supply::{Defect, Supply};
use crate::support::{Daemon, until};
use crate::viewers::Viewer;

const TESTS: [&str; 2] = ["once", "resumes"];
/// The commands of a whole test, with its ramp and its `finally`.
const COMMANDS: usize = 12;
/// One batch of units. Half of them are good, since only those can show a pass that lacks evidence.
const BATCH: [Defect; 10] = {
    use Defect::*;
    [
        None, None, None, None, None, Sags, Ripples, Overheats, Unreadable, DarkLamp,
    ]
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Upset {
    None,
    Abort,
    Stop,
    Terminate,
    Kill,
    /// The second kill finds the daemon recovering.
    KillTwice,
    KillDuringAbort,
    KillDuringStop,
}

impl Upset {
    /// Those that leave the daemon running, so that its size can be followed.
    pub const GENTLE: &[Self] = &[Self::None, Self::Abort, Self::None, Self::Stop];
    pub const FATAL: &[Self] = &[
        Self::Kill,
        Self::KillDuringStop,
        Self::KillTwice,
        Self::KillDuringAbort,
        Self::Terminate,
    ];
}

pub struct Station {
    pub daemon: Daemon,
    pub panel: FakePanel,
    folder: PathBuf,
    supply: Supply,
    upsets: &'static [Upset],
    random: Rng,
    /// The number of the last unit.
    pub serial: u32,
    /// The latest run of each test that passed without an upset.
    good_runs: [Value; 2],
    /// The runs whose recordings have yet to be checked.
    unchecked: Vec<Value>,
    /// How many runs had each verdict.
    pub verdicts: BTreeMap<String, u64>,
    pub kills: u64,
    pub resumed: u64,
    pub envelopes: u64,
}

impl Station {
    /// Starts a daemon in `folder`, and gives each test an envelope.
    pub fn new(folder: PathBuf, upsets: &'static [Upset], seed: u64) -> Result<Self> {
        let supply = Supply::new()?;
        let file = supply.bench_file(include_str!("station.toml"))?;
        let (_, test) = file.split_once("name = \"once\"").context("no test")?;
        let panel = FakePanel::listen("a key for the soak only", 320, 240);
        let lcd = panel.table();
        let file = format!("{file}\n[[test]]\nname = \"resumes\"\nresume = true{test}\n{lcd}");
        let mut station = Self {
            daemon: Daemon::start(Command::new(Daemon::BINARY), &folder, &file)?,
            panel,
            folder,
            supply,
            upsets,
            random: Rng::with_seed(seed),
            serial: 0,
            good_runs: Default::default(),
            unchecked: Vec::new(),
            verdicts: BTreeMap::new(),
            kills: 0,
            resumed: 0,
            envelopes: 0,
        };
        for test in 0..TESTS.len() {
            station.test_unit(test, Defect::None, Upset::None)?;
            station.make_envelope(test, false)?;
        }
        Ok(station)
    }

    /// Tests whole batches until `end`, and at least one, so that a slow machine leaves no case out.
    pub fn run(&mut self, end: Instant) -> Result<()> {
        loop {
            let mut batch = BATCH;
            self.random.shuffle(&mut batch);
            for (index, defect) in batch.into_iter().enumerate() {
                let test = index / self.upsets.len() % TESTS.len();
                self.test_unit(test, defect, self.upsets[index % self.upsets.len()])?;
            }
            let test = self.random.usize(..TESTS.len());
            self.make_envelope(test, self.upsets.contains(&Upset::Kill))?;
            self.check_recordings()?;
            self.check_panel()?;
            if Instant::now() >= end {
                return Ok(());
            }
        }
    }

    fn test_unit(&mut self, test: usize, defect: Defect, upset: Upset) -> Result<()> {
        self.serial += 1;
        self.supply.plug(self.serial, defect);
        let name = format!("SN-{:06}", self.serial);
        let outcome = self.operate(&name, test, defect, upset).and_then(|run| {
            let log = self.supply.log();
            check_order(&log, TESTS[test] == "resumes")?;
            check_verdict(&log, defect, upset != Upset::None, run["verdict"].as_str())
                .with_context(|| format!("{}: {}", run["verdict"], run["reason"]))?;
            self.resumed += u64::from(log.iter().filter(|it| *it == "on").count() > 1);
            Ok(run)
        });
        let run = outcome.with_context(|| {
            let (test, log) = (TESTS[test], self.supply.log());
            format!("{name} ({defect:?}) in the test {test:?} ({upset:?}) received {log:?}")
        })?;
        if let Some(verdict) = run["verdict"].as_str() {
            *self.verdicts.entry(verdict.to_owned()).or_default() += 1;
            if (verdict, upset) == ("pass", Upset::None) {
                self.good_runs[test] = run["id"].clone();
            }
            self.unchecked.push(run);
        }
        Ok(())
    }

    /// Takes one unit through its test. Returns its judged run, or null if it has none.
    fn operate(&mut self, name: &str, test: usize, defect: Defect, upset: Upset) -> Result<Value> {
        until("the unit to report", || {
            let channels = self.daemon.json("/api/channels")?;
            let mut channels = channels.as_array().into_iter().flatten();
            Ok(channels.any(|it| it["name"] == "serial" && it["value"] == f64::from(self.serial)))
        })?;
        self.daemon.post("/api/alarms/ack", "{}")?;
        let mut wall = Viewer::join(&self.daemon, "wall")?;
        wall.watch(Duration::ZERO)?;
        let start = json!({ "test": TESTS[test], "name": name });
        let cue = self.random.usize(..=COMMANDS);
        if cue == 0 && upset == Upset::Kill {
            self.kill_during("/api/tests/start", &start)?;
        } else {
            let mut reply = Value::Null;
            // The daemon may still be repeating the last test's `finally`.
            let started = until("the start", || {
                reply = self.daemon.ask("/api/tests/start", &start)?;
                Ok(reply["id"].is_string())
            });
            started.context(reply)?;
            self.attend(defect, |log| log.len() >= cue)?;
            sleep(Duration::from_millis(self.random.u64(..80)));
            self.upset_panel();
            self.upset(upset)?;
        }
        self.attend(defect, |_| false)?;
        until("`finally`", || Ok(is_left_safe(&self.supply.log())))?;
        let mut run = Value::Null;
        until("the verdict", || {
            let runs = self.daemon.json(&format!("/api/runs?search={name}"))?;
            ensure!(runs[1].is_null(), "it has several runs: {runs}");
            run = runs[0].clone();
            Ok(run.is_null() || run["verdict"].is_string())
        })?;
        Ok(run)
    }

    /// Answers the test's question, until the test is over or the supply's log `is_enough`.
    fn attend(&self, defect: Defect, is_enough: impl Fn(&[String]) -> bool) -> Result<()> {
        until("the test", || {
            let running = self.daemon.json("/api/tests")?["running"].take();
            if let Some(question) = running["question"]["number"].as_u64() {
                let answer = json!({ "question": question, "yes": defect != Defect::DarkLamp });
                self.daemon.ask("/api/tests/answer", &answer)?;
            }
            Ok(running.is_null() || is_enough(&self.supply.log()))
        })
    }

    /// Stalls the panel or breaks its link. Neither may affect a test.
    fn upset_panel(&mut self) {
        use Fault::*;
        self.panel.stall(self.random.u8(..4) == 0);
        if let Some(&fault) = [Close, Damage, Oversize, Truncate].get(self.random.usize(..8)) {
            self.panel.cause(fault);
        }
    }

    /// The panel must come back by itself.
    fn check_panel(&self) -> Result<()> {
        self.panel.stall(false);
        let before = self.panel.counts().bytes;
        until("the panel", || {
            Ok(self.panel.is_linked() && self.panel.counts().bytes > before)
        })
    }

    fn upset(&mut self, upset: Upset) -> Result<()> {
        let stop = json!({ "name": "Stop" });
        match upset {
            Upset::None => Ok(()),
            Upset::Abort => {
                self.daemon.post("/api/tests/abort", "{}")?;
                self.supply.mark(ABORTED);
                Ok(())
            }
            Upset::Stop => self.daemon.post("/api/commands", &stop.to_string()),
            Upset::Terminate => {
                self.supply.mark(TERMINATED);
                self.daemon.process.stop()?;
                ensure!(
                    is_left_safe(&self.supply.log()),
                    "it exited without `finally`"
                );
                self.restart()
            }
            Upset::Kill => self.kill(),
            Upset::KillTwice => {
                self.kill()?;
                sleep(Duration::from_millis(self.random.u64(..200)));
                self.kill()
            }
            Upset::KillDuringAbort => self.kill_during("/api/tests/abort", &json!({})),
            Upset::KillDuringStop => self.kill_during("/api/commands", &stop),
        }
    }

    /// Kills the daemon up to 100 ms after a request, and most often within the first few.
    fn kill_during(&mut self, route: &str, body: &Value) -> Result<()> {
        let delay = Duration::from_secs_f64(0.1 * self.random.f64().powi(3));
        scope(|scope| {
            scope.spawn(|| self.daemon.ask(route, body).ok());
            sleep(delay);
            self.daemon.process.signal(Signal::SIGKILL)
        })?;
        self.kill()
    }

    fn kill(&mut self) -> Result<()> {
        self.daemon.process.kill();
        self.supply.mark(KILLED);
        self.kills += 1;
        self.restart()
    }

    fn restart(&mut self) -> Result<()> {
        self.daemon.process.kill();
        let file = fs::read_to_string(self.folder.join("bench.toml"))?;
        self.daemon = Daemon::start(Command::new(Daemon::BINARY), &self.folder, &file)?;
        Ok(())
    }

    /// Replaces a test's envelope. If that is cut short, the next units show that the old or the new one is in force.
    fn make_envelope(&mut self, test: usize, is_killed: bool) -> Result<()> {
        let (test, run) = (TESTS[test], &self.good_runs[test]);
        let recipe = json!({ "test": test, "runs": [run], "channels": ["ripple"], "margin": 0.2 });
        self.envelopes += 1;
        match is_killed {
            true => self.kill_during("/api/envelopes", &recipe),
            false => self.daemon.post("/api/envelopes", &recipe.to_string()),
        }
    }

    /// Waits until every recording is Parquet. The daemon must still list the new runs' verdicts, and `check` must
    /// find the same in their files.
    fn check_recordings(&mut self) -> Result<()> {
        let folder = self.folder.join("runs");
        until("the conversion to Parquet", || {
            // A crash before a file's header leaves it empty, with nothing to convert.
            let files = fs::read_dir(&folder)?.flatten();
            let mut files = files.filter(|it| it.metadata().is_ok_and(|it| it.len() > 0));
            Ok(files.all(|it| it.path().extension().is_none_or(|it| it != "csv")))
        })?;
        for run in self.unchecked.drain(..) {
            let [id, verdict] = ["id", "verdict"].map(|key| run[key].as_str().unwrap_or_default());
            // A run that a crash cut off has no saved verdict, so it is judged again after a restart.
            let mut listed = Value::Null;
            until("the verdict", || {
                listed = self.daemon.json(&format!("/api/runs/{id}"))?;
                Ok(listed["verdict"].is_string())
            })?;
            ensure!(listed["verdict"] == verdict, "{run} has become {listed}");
            let own = files_of(&folder, &run["name"])?;
            let mut check = Command::new(Daemon::BINARY);
            // The recording's copy names the envelope that was in force.
            let config = folder.join(format!("{id}.bench-1.toml"));
            check
                .args(["check", "--config"])
                .args([&config, own.path()]);
            let output = check.output()?;
            let report = String::from_utf8_lossy(&output.stdout);
            ensure!(
                output.status.success() == (verdict == "pass")
                    && report.contains(&verdict.to_uppercase()),
                "`check` differs from {run}: {report}{}",
                String::from_utf8_lossy(&output.stderr)
            );
        }
        Ok(())
    }
}

/// Links the files of the run `name` into a folder of their own. Each restart has given it another set.
fn files_of(folder: &Path, name: &Value) -> Result<TempDir> {
    let own = tempfile::tempdir_in(folder.with_file_name(""))?;
    let files = fs::read_dir(folder)?.flatten();
    let files = Vec::from_iter(files.filter_map(|it| it.file_name().into_string().ok()));
    for stem in files
        .iter()
        .filter_map(|it| it.strip_suffix("events.jsonl"))
    {
        let events = fs::read_to_string(folder.join(format!("{stem}events.jsonl")))?;
        if events.contains(&format!("\"name\":{name}")) {
            for file in files.iter().filter(|it| it.starts_with(stem)) {
                fs::hard_link(folder.join(file), own.path().join(file))?;
            }
        }
    }
    Ok(own)
}
