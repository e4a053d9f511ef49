//! What was done to the rig during a run, for its report: the test's steps, the commands and their setpoints.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::base::clock::Moment;
use crate::model::config::Config;
use crate::recording::format::TYPED_SEPARATOR;

const MAX_STEPS: usize = 1000;
const MAX_COMMANDS: usize = 200;
const MAX_SETPOINTS: usize = 64;
const MAX_SETPOINT_CHANGES: usize = 1200;
/// Three or more values of a command that follow each other this quickly, in one direction and within a step, are
/// listed as one ramp.
const RAMP_INTERVAL: Duration = Duration::from_millis(1500);

#[derive(Clone, Default)]
pub(crate) struct Activity {
    /// The steps in order. It is empty if there were too many to draw.
    pub steps: Vec<StepPeriod>,
    step_count: usize,
    pub commands: Vec<SentCommand>,
    /// How many commands came after those that are listed.
    pub unlisted: u64,
    pub setpoints: Vec<Setpoint>,
    pub(super) readbacks: BTreeMap<String, String>,
}

#[derive(Clone)]
pub(crate) struct StepPeriod {
    pub name: String,
    pub from: Moment,
}

/// A command that was sent once, or `count` times in quick succession.
#[derive(Clone)]
pub(crate) struct SentCommand {
    pub name: String,
    pub from: Moment,
    pub to: Moment,
    /// The first and the last value.
    pub values: Option<(f64, f64)>,
    pub count: u64,
    /// The number of steps that had begun.
    step: usize,
}

impl SentCommand {
    /// Returns the ramp that this and `next` make together, if they do.
    fn continued_by(&self, next: &Self) -> Option<Self> {
        let ((first, last), (value, _)) = self.values.zip(next.values)?;
        let is_ramp = (&self.name, self.step) == (&next.name, next.step)
            && next.from - self.to <= RAMP_INTERVAL
            && (last - first) * (value - last) >= 0.0;
        is_ramp.then(|| Self {
            to: next.to,
            values: Some((first, value)),
            count: self.count + 1,
            ..self.clone()
        })
    }
}

/// The values that one command was sent with.
#[derive(Clone)]
pub(crate) struct Setpoint {
    pub command: String,
    /// The channel on which the device reports the value.
    pub readback: String,
    pub changes: Vec<(Moment, f64)>,
    /// Of the changes within each period of `1 << shift` microseconds, only the last is kept.
    shift: u32,
}

impl Activity {
    pub(super) fn new(config: &Config) -> Self {
        Self {
            readbacks: config.readbacks.clone(),
            ..Self::default()
        }
    }

    pub(super) fn add_step(&mut self, name: &str, from: Moment) {
        self.step_count += 1;
        if self.step_count > MAX_STEPS {
            self.steps.clear();
        } else if self.steps.last().is_none_or(|last| last.name != name) {
            let name = name.to_owned();
            self.steps.push(StepPeriod { name, from });
        }
    }

    pub(super) fn add_command(&mut self, now: Moment, name: &str, value: Option<f64>) {
        if let Some((value, readback)) = value.zip(self.readbacks.get(name).cloned()) {
            self.add_setpoint(now, name, value, readback);
        }
        // A line that was typed to a port may hold a password, and a report is passed on.
        let name = match name.split_once(TYPED_SEPARATOR) {
            Some((port, _)) => &format!("A line typed to {port}"),
            None => name,
        };
        let sent = SentCommand {
            name: name.to_owned(),
            from: now,
            to: now,
            values: value.zip(value),
            count: 1,
            step: self.step_count,
        };
        let (merged, replaced) = match &self.commands[..] {
            _ if self.unlisted > 0 => (None, 0),
            [.., ramp] if ramp.count > 1 => (ramp.continued_by(&sent), 1),
            [.., first, second] if first.count == 1 => {
                let ramp = first.continued_by(second);
                (ramp.and_then(|ramp| ramp.continued_by(&sent)), 2)
            }
            _ => (None, 0),
        };
        match merged {
            Some(ramp) => {
                self.commands.truncate(self.commands.len() - replaced);
                self.commands.push(ramp);
            }
            None if self.commands.len() < MAX_COMMANDS => self.commands.push(sent),
            None => self.unlisted += 1,
        }
    }

    fn add_setpoint(&mut self, now: Moment, command: &str, value: f64, readback: String) {
        let known = self.setpoints.iter().position(|it| it.command == command);
        if known.is_none() && self.setpoints.len() < MAX_SETPOINTS {
            self.setpoints.push(Setpoint {
                command: command.to_owned(),
                readback,
                changes: vec![(now, value)],
                shift: 0,
            });
        }
        let Some(Setpoint { changes, shift, .. }) = known.map(|it| &mut self.setpoints[it]) else {
            return;
        };
        changes.push((now, value));
        while changes.len() > MAX_SETPOINT_CHANGES {
            *shift += 1;
            let periods = changes.chunk_by(|a, b| a.0.0 >> *shift == b.0.0 >> *shift);
            *changes = periods
                .filter_map(|period| period.last().copied())
                .collect();
        }
    }
}

#[test]
fn only_a_ramp_is_listed_as_one_command_and_a_typed_line_is_not_quoted() {
    let mut activity = Activity::default();
    for (index, value) in (0..).zip([1.0, 2.0, 3.0, 4.0, 0.0, 5.0]) {
        activity.add_command(Moment::from_millis(100 * index), "Load", Some(value));
    }
    activity.add_command(Moment::from_millis(900), "psu < secret", None);
    let listed = activity
        .commands
        .iter()
        .map(|it| (&*it.name, it.values, it.count));
    assert_eq!(
        Vec::from_iter(listed),
        [
            ("Load", Some((1.0, 4.0)), 4),
            ("Load", Some((0.0, 0.0)), 1),
            ("Load", Some((5.0, 5.0)), 1),
            ("A line typed to psu", None, 1),
        ]
    );
}
