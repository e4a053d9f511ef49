//! A `[[test]]` of the bench file. It names its commands and cannot send them: the sequencer does.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::model::expr::{Expr, Operand};

/// A sequence of steps that is run as one named run.
#[derive(Clone, Debug, PartialEq)]
pub struct Test {
    pub name: String,
    /// What is asked for beside the unit's name.
    pub fields: Vec<String>,
    /// The commands that leave the rig safe, however the test ends.
    pub finally: Vec<SendCommand>,
    /// One or more, each with its own name.
    pub steps: Vec<Step>,
    /// How many times the steps are cycled: 1 or more.
    pub repeat: u32,
    /// Whether it goes on after an alarm.
    pub keep_going: bool,
    /// Whether it goes on after a restart of the daemon.
    pub resume: bool,
    /// The longest outage after which it resumes.
    pub resume_within: Duration,
    /// The envelope's file, as the bench file spells it.
    pub envelope: Option<String>,
    /// Where that file is. It must not be opened if the bench file is a recording's.
    pub envelope_path: Option<PathBuf>,
}

/// One `[[test.step]]`. It does what it has of these, in the order of the fields.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Step {
    pub name: String,
    pub sweep: Option<Sweep>,
    pub send: Vec<SendCommand>,
    pub ask: Option<String>,
    pub until: Option<Arc<Expr>>,
    /// Limits `ask` and `until`, each by itself. A step with `until` always has one.
    pub timeout: Option<Duration>,
    pub settle: Option<Duration>,
    /// A step with a `ramp`, or with a measurement other than [`Take::Wait`], always has one.
    pub hold: Option<Duration>,
    pub ramp: Option<Ramp>,
    pub measure: Vec<Measure>,
}

/// A `[[command]]` by its name, and the value to send with it.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct SendCommand {
    pub command: String,
    pub value: Option<f64>,
}

/// Repeats a step for each value, which is sent first.
#[derive(Clone, Debug, PartialEq)]
pub struct Sweep {
    pub command: String,
    /// One or more. `from`, `to` and `by` are expanded into these.
    pub values: Vec<f64>,
}

/// Moves a setpoint evenly through a step's hold.
#[derive(Clone, Debug, PartialEq)]
pub struct Ramp {
    pub command: String,
    pub from: f64,
    pub to: f64,
    /// The time between two commands.
    pub every: Duration,
}

/// One number that a step measures, and its limits.
#[derive(Clone, Debug, PartialEq)]
pub struct Measure {
    pub name: String,
    /// `None` for [`Take::Wait`], and only for that.
    pub of: Option<Arc<Expr>>,
    pub take: Take,
    pub low: Option<f64>,
    pub high: Option<f64>,
}

/// How the samples of a hold become one number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Take {
    Mean,
    Min,
    Max,
    Range,
    Rms,
    Stddev,
    First,
    Last,
    Integral,
    /// The seconds that the step's `until` took.
    Wait,
}

impl Test {
    /// Returns how many steps a whole run begins, counting each value of a sweep and each cycle.
    pub fn planned_steps(&self) -> u64 {
        let of_cycle: usize = self.steps.iter().map(Step::passes).sum();
        of_cycle as u64 * u64::from(self.repeat)
    }
}

impl Measure {
    /// Returns the channels that its expression names.
    pub(crate) fn channels(&self) -> impl Iterator<Item = &str> {
        let operands = self.of.iter().flat_map(|of| of.operands());
        operands.filter_map(|operand| match operand {
            Operand::Channel(name) => Some(name.as_str()),
            Operand::Aggregate(..) => None,
        })
    }
}

impl Step {
    /// Returns how often it runs in one cycle: once, or once for each value of its sweep.
    pub fn passes(&self) -> usize {
        self.sweep.as_ref().map_or(1, |sweep| sweep.values.len())
    }

    /// Returns the sweep's value in the pass with this index, if it has a sweep.
    pub fn at(&self, pass: usize) -> Option<f64> {
        self.sweep.as_ref()?.values.get(pass).copied()
    }
}
