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
/// A command's values that follow each other this quickly within a step, as in a ramp, are listed as one.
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
        let (step, has_room) = (self.step_count, self.commands.len() < MAX_COMMANDS);
        match (
            self.commands.last_mut().filter(|_| self.unlisted == 0),
            value,
        ) {
            (Some(last), Some(value))
                if last.name == name && last.step == step && now - last.to <= RAMP_INTERVAL =>
            {
                last.values = last.values.map(|(first, _)| (first, value));
                (last.to, last.count) = (now, last.count + 1);
            }
            _ if has_room => self.commands.push(SentCommand {
                name: name.to_owned(),
                from: now,
                to: now,
                values: value.zip(value),
                count: 1,
                step,
            }),
            _ => self.unlisted += 1,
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
