//! A compiled expression: postfix instructions for a stack machine.
//!
//! Each step turns an infinite result into NaN and propagates NaN, so that a division by zero is
//! still a fault after a comparison or a `min`.

use super::functions::{Binary, Unary};

/// A stack this deep needs no allocation.
const SHALLOW: usize = 32;

#[derive(Clone, Copy)]
pub(super) enum Step {
    Number(f64),
    /// Pushes the operand with this index.
    Operand(usize),
    Unary(Unary),
    Binary(Binary),
    /// Picks one of two values by a condition. A fault in the other one is ignored.
    Choose,
    /// Calls the stateful function with this index.
    Recall(usize),
}

impl Step {
    /// How many values it takes off the stack. It puts one back.
    fn takes(self) -> usize {
        match self {
            Self::Number(_) | Self::Operand(_) => 0,
            Self::Unary(_) | Self::Recall(_) => 1,
            Self::Binary(_) => 2,
            Self::Choose => 3,
        }
    }
}

#[derive(Clone, Default)]
pub(super) struct Program {
    steps: Vec<Step>,
    /// The stack's height after the last step. `most` is its greatest height.
    height: usize,
    most: usize,
    /// Whether its result is always 0 or 1.
    pub is_boolean: bool,
}

impl Program {
    pub fn push(&mut self, step: Step) {
        self.height = self.height + 1 - step.takes();
        self.most = self.most.max(self.height);
        self.steps.push(step);
    }

    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    pub fn run(&self, operands: &[f64], mut recall: impl FnMut(usize, f64) -> f64) -> f64 {
        let stack: &mut [f64] = if self.most <= SHALLOW {
            &mut [0.0; SHALLOW]
        } else {
            &mut vec![0.0; self.most]
        };
        let mut height = 0;
        for &step in &self.steps {
            height -= step.takes();
            let taken = &stack[height..];
            let value = match step {
                Step::Number(number) => number,
                Step::Operand(index) => operands[index],
                Step::Recall(call) => recall(call, taken[0]),
                _ if taken[0].is_nan() => f64::NAN,
                Step::Unary(apply) => apply(taken[0]),
                Step::Binary(_) if taken[1].is_nan() => f64::NAN,
                Step::Binary(apply) => apply(taken[0], taken[1]),
                Step::Choose if taken[0] == 0.0 => taken[2],
                Step::Choose => taken[1],
            };
            stack[height] = if value.is_finite() { value } else { f64::NAN };
            height += 1;
        }
        stack[0]
    }
}
