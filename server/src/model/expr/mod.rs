//! The expressions of computed channels and of `armed_when`.

mod figures;
mod functions;
mod memory;
mod parser;
mod program;
#[cfg(test)]
mod tests;
mod tokens;
mod window;

use std::fmt;

use crate::base::names::NamePattern;
pub(crate) use figures::Figures;
pub(crate) use memory::{Call, Memory, Point};
use program::Program;

const MAX_BYTES: usize = 4096;

/// A parsed expression. Two are equal if their text is.
#[derive(Clone)]
pub struct Expr {
    text: String,
    operands: Vec<Operand>,
    program: Program,
    calls: Vec<Call>,
}

/// A value that an expression reads.
#[derive(Clone, Debug, PartialEq)]
pub enum Operand {
    /// One channel's value.
    Channel(String),
    /// One figure for all the channels that fit a glob, except the one being computed.
    Aggregate(Aggregate, NamePattern),
}

/// A way to make one figure of many.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aggregate {
    /// The lowest.
    Min,
    /// The highest.
    Max,
    /// The total.
    Sum,
    /// The arithmetic mean.
    Mean,
}

/// What is wrong with an expression, and how to mend it.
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

    /// What it reads, each once.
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

    /// Its value, given one value for each of [`operands`](Self::operands). NaN is a fault.
    ///
    /// A function that remembers, such as `rate`, has a value only on a bench.
    /// It does not allocate unless the expression has more than 32 terms.
    pub fn eval(&self, values: &[f64]) -> f64 {
        self.eval_with(values, |_, _| f64::NAN)
    }

    /// [`Self::eval`], where `recall` is given the number and the argument of each of
    /// [`Self::calls`], even beside a fault, and gives its value.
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

    /// Its functions that remember.
    pub(crate) fn calls(&self) -> &[Call] {
        &self.calls
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }
}

impl Aggregate {
    /// The figure for `values`; NaN if there are none, or if one is not finite.
    pub fn of(self, values: impl IntoIterator<Item = f64>) -> f64 {
        let figures = values.into_iter().map(Figures::of);
        figures.fold(Figures::NONE, Figures::merged).get(self)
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
