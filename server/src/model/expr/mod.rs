//! The expression language of computed channels, conditions and triggers. An expression is compiled
//! once into a stack program, which runs without allocating.

mod figures;
mod functions;
mod memory;
mod parser;
mod program;
mod spectral;
#[cfg(test)]
mod tests;
mod tokens;
mod tuning;
mod window;

use std::fmt;
use std::time::Duration;

pub use figures::Aggregate;
pub(crate) use figures::Aggregator;
use memory::StatefulKind;
pub(crate) use memory::{Call, Memory, Point};
pub use parser::Operand;
use program::{Program, Step};

const MAX_BYTES: usize = 4096;

/// A parsed expression. Two are equal if their text is.
#[derive(Clone)]
pub struct Expr {
    text: String,
    operands: Vec<Operand>,
    program: Program,
    calls: Vec<Call>,
}

/// A mistake in an expression, with advice on how to fix it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ExprError(String);

impl Expr {
    /// Reads an expression such as `max(cell.*) - min(cell.*)`.
    pub fn parse(text: &str) -> Result<Self, ExprError> {
        if text.len() > MAX_BYTES {
            return Err(ExprError(format!(
                "it is longer than {MAX_BYTES} bytes: split it into several channels"
            )));
        }
        let (program, operands, calls) = parser::parse(text).map_err(ExprError)?;
        Ok(Self {
            text: text.to_owned(),
            operands,
            program,
            calls,
        })
    }

    /// Returns the expression that is just the channel `name`, whatever characters that has.
    pub(crate) fn of_channel(name: &str) -> Self {
        let mut program = Program::default();
        program.push(Step::Operand(0));
        Self {
            text: name.to_owned(),
            operands: vec![Operand::Channel(name.to_owned())],
            program,
            calls: Vec::new(),
        }
    }

    /// Returns the channels and globs that it reads, without duplicates.
    pub fn operands(&self) -> &[Operand] {
        &self.operands
    }

    /// Whether the channel `name` is among its inputs.
    pub(crate) fn reads(&self, name: &str) -> bool {
        self.operands.iter().any(|operand| match operand {
            Operand::Channel(input) => input == name,
            Operand::Aggregate(_, pattern) => pattern.matches(name),
        })
    }

    /// Evaluates it with one value for each of [`operands`](Self::operands). NaN is a fault.
    ///
    /// A stateful function such as `rate` has a value only on a bench. It does not allocate unless
    /// the expression has more than 32 terms.
    pub fn eval(&self, values: &[f64]) -> f64 {
        self.eval_with(values, |_, _| f64::NAN)
    }

    /// Like [`Self::eval`], with `recall` evaluating the stateful functions. It gets the index and
    /// the argument of each of [`Self::calls`], even if another operand is a fault.
    pub(crate) fn eval_with(&self, values: &[f64], recall: impl FnMut(usize, f64) -> f64) -> f64 {
        if values.len() != self.operands.len() {
            return f64::NAN;
        }
        let value = self.program.run(values, recall);
        if values.iter().all(|value| value.is_finite()) {
            value
        } else {
            f64::NAN
        }
    }

    /// Returns its calls of stateful functions.
    pub(crate) fn calls(&self) -> &[Call] {
        &self.calls
    }

    /// Whether it is a condition or a bit, whose value is 0 or 1.
    pub(crate) fn is_boolean(&self) -> bool {
        self.program.is_boolean
    }

    /// Returns how far back its functions over a window look.
    pub(crate) fn longest_window(&self) -> Duration {
        let lengths = self.calls.iter().map(|call| call.kind.window());
        lengths.max().unwrap_or_default()
    }

    /// Returns the longest window of its spectra, for which it has no value at first.
    pub(crate) fn spectrum_window(&self) -> Duration {
        let lengths = self.calls.iter().filter_map(|call| match call.kind {
            StatefulKind::Spectral(_, length) => Some(length),
            _ => None,
        });
        lengths.max().unwrap_or_default()
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }
}

impl PartialEq for Expr {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl fmt::Debug for Expr {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Expr").field(&self.text).finish()
    }
}
