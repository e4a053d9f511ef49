//! A rig on virtual time, with a real bench, in which a fault can strike at any call of the logic.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;

use crate::base::clock::Moment;
use crate::base::number::plain;
use crate::decode::{Reading, Sample, Sink};
use crate::input::Destination;
use crate::model::bench::{Bench, Memory, Origin};
use crate::model::config::{Config, Rules, SendCommand};
use crate::model::measuring::{Fields, TestEvent};
use crate::sequencer::commands::{Device, PreparedCommand};
use crate::sequencer::ending::Ending;
use crate::sequencer::procedure::Procedure;
use crate::sequencer::rig::{Checkpoint, Rig};
use crate::sequencer::signals::Signals;
use crate::sequencer::status::Progress;
use crate::sequencer::watch::Watch;

/// `volts` is 5 in every seventh record, and otherwise 0.
pub const SAMPLE_INTERVAL: Duration = Duration::from_millis(50);
const OUTAGE_OF_DEVICE: Duration = Duration::from_millis(1200);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    Abort,
    Warning,
    Alarm,
    /// An alarm with an `on_alarm`.
    AlarmWithStop,
    StopByHand,
    RecordingStopped,
    LostDevice,
    /// The bench file is saved without its tests.
    Reload,
    Shutdown,
    Crash,
}

/// What has reached the device, and the faults between.
#[derive(Clone, Debug, PartialEq)]
pub enum Entry {
    Step(String),
    Finally(String),
    Stop,
    Struck(Fault),
}

/// What outlasts the process.
#[derive(Clone, Debug, Default)]
pub struct Remains {
    pub log: Vec<(Moment, Entry)>,
    pub has_stored_finally: bool,
    pub checkpoint: Option<Checkpoint>,
    pub is_recording: bool,
    pub time: Timestamp,
}

impl Remains {
    pub fn entries(&self) -> Vec<Entry> {
        Vec::from_iter(self.log.iter().map(|(_, entry)| entry.clone()))
    }

    pub fn step_commands(&self) -> Vec<&str> {
        Vec::from_iter(self.log.iter().filter_map(|(_, entry)| match entry {
            Entry::Step(command) => Some(&**command),
            _ => None,
        }))
    }
}

pub struct VirtualRig {
    config: Arc<Config>,
    pub bench: Bench,
    now: Moment,
    signals: Arc<Signals>,
    records: u32,
    pub calls: usize,
    /// Each fault, and the call before which it strikes.
    pub faults: Vec<(usize, Fault)>,
    /// The answer to each question. `None` is no answer.
    pub answer: Option<bool>,
    /// What `temp` reads.
    pub temperature: f64,
    question: Option<u64>,
    lost_until: Moment,
    pub remains: Remains,
    /// What a crash left. Nothing that the logic does afterwards counts.
    crashed: Option<Remains>,
    pub ending: Option<Ending>,
    pub defect: Option<String>,
    pub shown: Vec<Progress>,
}

impl VirtualRig {
    pub fn new(config: &Arc<Config>, start: Timestamp) -> Self {
        Self {
            config: config.clone(),
            bench: Bench::new(config.clone(), start, Memory::default()),
            now: Moment::START,
            signals: Arc::default(),
            records: 0,
            calls: 0,
            faults: Vec::new(),
            answer: Some(true),
            temperature: 20.0,
            question: None,
            lost_until: Moment::START,
            remains: Remains {
                has_stored_finally: true,
                is_recording: true,
                ..Remains::default()
            },
            crashed: None,
            ending: None,
            defect: None,
            shown: Vec::new(),
        }
    }

    /// Runs the bench file's test.
    pub fn run(&mut self) -> Remains {
        let test = self.config.tests[0].clone();
        self.with_procedure(|procedure| procedure.run(&test, Fields::new(), None))
    }

    /// Does what the next start does with `left`.
    pub fn recover(&mut self, left: &Remains) -> Remains {
        let test = self.config.tests[0].clone();
        self.remains.checkpoint = left.checkpoint;
        let resumed = TestEvent::Resumed {
            test: test.name.clone(),
            fields: Fields::new(),
        };
        self.bench.test_event(self.now, &resumed);
        let checkpoint = left.checkpoint.filter(|_| left.is_recording);
        let resumable = checkpoint.map(|it| (test, it)).ok_or(Ending::Shutdown);
        self.with_procedure(|procedure| procedure.recover(resumable))
    }

    fn with_procedure(&mut self, work: impl FnOnce(&mut Procedure<'_, Self>)) -> Remains {
        let (test, signals) = (self.config.tests[0].clone(), self.signals.clone());
        let finally = Vec::from_iter(test.finally.iter().map(|send| PreparedCommand {
            name: send.command.clone(),
            value: send.value,
            device: Device {
                to: Destination::Udp(String::new()),
                endpoint: None,
            },
            bytes: Vec::new(),
        }));
        Watch::add_to(&mut self.bench, signals.clone(), &test, self.now);
        work(&mut Procedure {
            rig: self,
            signals: &signals,
            finally: &finally,
            can_resume: true,
        });
        self.crashed.clone().unwrap_or_else(|| self.snapshot())
    }

    fn snapshot(&self) -> Remains {
        Remains {
            time: self.time(),
            ..self.remains.clone()
        }
    }

    fn feed(&mut self, values: &[(&str, f64)]) {
        let origin = Origin {
            source: "rig".into(),
            peer: None,
        };
        let mut feed = self.bench.feed(self.now, origin);
        for &(name, value) in values {
            let reading = Reading::Value(value);
            feed.sample(Sample {
                name,
                reading,
                unit: None,
            })
            .unwrap();
        }
        feed.end_record();
        drop(feed);
        self.bench.take_events().for_each(drop);
    }

    fn note(&mut self, entry: Entry) {
        self.remains.log.push((self.now, entry));
    }

    fn spike(&mut self, channel: &str, value: f64) {
        self.feed(&[(channel, value)]);
        self.feed(&[(channel, 20.0)]);
    }

    fn send_stop(&mut self) {
        self.signals.end(Ending::Command("Stop".to_owned()));
        self.note(Entry::Stop);
        self.bench.note_command("Stop", None, self.now);
    }

    /// Counts a call of the logic, and lets the faults strike that are due.
    fn call(&mut self) {
        let due = self.faults.iter().filter(|(call, _)| *call == self.calls);
        for fault in Vec::from_iter(due.map(|&(_, fault)| fault)) {
            self.note(Entry::Struck(fault));
            match fault {
                Fault::Abort => drop(self.signals.end(Ending::Aborted)),
                Fault::Warning => self.spike("temp", 60.0),
                Fault::Alarm => self.spike("temp", 200.0),
                Fault::AlarmWithStop => {
                    self.spike("rpm", 200.0);
                    self.send_stop();
                }
                Fault::StopByHand => self.send_stop(),
                Fault::RecordingStopped => drop(self.signals.end(Ending::RecordingStopped)),
                Fault::LostDevice => self.lost_until = self.now + OUTAGE_OF_DEVICE,
                Fault::Reload => {
                    let edited = Config {
                        tests: Vec::new(),
                        ..Config::clone(&self.config)
                    };
                    (self.bench).reconfigure(Arc::new(Rules::of(Arc::new(edited))), self.now);
                }
                Fault::Shutdown => self.signals.shut_down(self.now),
                Fault::Crash => {
                    self.crashed = Some(self.snapshot());
                    self.signals.end(Ending::Aborted);
                }
            }
        }
        self.calls += 1;
        assert!(self.calls < 100_000, "the test never ends");
    }

    fn write(&mut self, entry: Entry) -> Result<(), String> {
        if self.now < self.lost_until {
            return Err("the device is lost".to_owned());
        }
        self.note(entry);
        Ok(())
    }
}

impl Rig for VirtualRig {
    fn now(&self) -> Moment {
        self.now
    }

    fn time(&self) -> Timestamp {
        self.bench.time(self.now)
    }

    fn sleep(&mut self, deadline: Moment) {
        self.call();
        if let Some((question, yes)) = self.question.take().zip(self.answer) {
            assert!(!self.signals.answer(question - 1, !yes));
            self.signals.answer(question, yes);
        }
        while !self.signals.wait(Duration::ZERO) && self.now < deadline {
            let next = Moment::START + SAMPLE_INTERVAL * (self.records + 1);
            self.now = next.min(deadline);
            self.records += u32::from(self.now == next);
            if self.now == next && next >= self.lost_until {
                let volts = if self.records.is_multiple_of(7) {
                    5.0
                } else {
                    0.0
                };
                self.feed(&[("volts", volts), ("temp", self.temperature), ("rpm", 0.0)]);
            }
        }
    }

    fn bench<R>(&mut self, work: impl FnOnce(&mut Bench, Moment) -> R) -> R {
        self.call();
        let result = work(&mut self.bench, self.now);
        self.bench.take_events().for_each(drop);
        result
    }

    fn has_caught_up(&self, _: Moment) -> bool {
        true
    }

    fn send(&mut self, send: &SendCommand) -> Result<(), Ending> {
        // A fault that strikes here finds the command on its way.
        self.call();
        self.signals.check()?;
        assert!(self.remains.has_stored_finally);
        let value = send.value.map(|value| format!(" {}", plain(value)));
        let entry = Entry::Step(send.command.clone() + &value.unwrap_or_default());
        (self.write(entry)).map_err(|cause| Ending::unsent(&send.command, &cause))
    }

    fn confirm_sends(&mut self) -> Result<(), Ending> {
        self.call();
        Ok(())
    }

    fn send_finally(&mut self, commands: &[&PreparedCommand]) -> Vec<Result<(), String>> {
        Vec::from_iter(commands.iter().map(|command| {
            self.call();
            self.write(Entry::Finally(command.name.clone()))
        }))
    }

    fn save(&mut self, checkpoint: Checkpoint) {
        self.call();
        self.remains.checkpoint = Some(checkpoint);
    }

    fn forget_checkpoint(&mut self) {
        self.call();
        self.remains.checkpoint = None;
    }

    fn forget_finally(&mut self) {
        self.call();
        self.remains.has_stored_finally = false;
    }

    fn stop_run(&mut self, defect: Option<String>) {
        self.call();
        (self.remains.is_recording, self.defect) = (false, defect);
    }

    fn show(&mut self, progress: Progress) {
        self.call();
        self.question = progress.question.as_ref().map(|it| it.number);
        self.shown.push(progress);
    }

    fn show_ending(&mut self, ending: &Ending) {
        self.call();
        self.ending = Some(ending.clone());
    }

    fn show_unsent(&mut self, failure: Option<&str>) {
        self.call();
        let alarm = self.bench.alarms().get("[finally]");
        assert_eq!(alarm.is_some_and(|it| it.active), failure.is_some());
    }

    fn question_number(&mut self) -> u64 {
        self.call();
        self.calls as u64
    }
}
