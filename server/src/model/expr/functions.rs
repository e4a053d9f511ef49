//! The operators and functions, by the names that users write.

use super::Aggregate;
use super::memory::StatefulKind;
use super::tuning::Tuned;
use super::window::Statistic;
use crate::base::names::nearest;

pub(super) type Unary = fn(f64) -> f64;
pub(super) type Binary = fn(f64, f64) -> f64;

/// How tightly operators bind, loosest first. Equal ones go from left to right.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Precedence {
    Or,
    And,
    Not,
    Comparison,
    Sum,
    Product,
    Sign,
    Power,
    /// The sign of an exponent.
    Exponent,
}

pub(super) fn operator(symbol: &str) -> Option<(Precedence, Binary)> {
    Some(match symbol {
        "^" => (Precedence::Power, f64::powf),
        "*" => (Precedence::Product, |a, b| a * b),
        "/" => (Precedence::Product, |a, b| a / b),
        "%" => (Precedence::Product, |a, b| a % b),
        "+" => (Precedence::Sum, |a, b| a + b),
        "-" => (Precedence::Sum, |a, b| a - b),
        "<" => (Precedence::Comparison, |a, b| f64::from(a < b)),
        "<=" => (Precedence::Comparison, |a, b| f64::from(a <= b)),
        ">" => (Precedence::Comparison, |a, b| f64::from(a > b)),
        ">=" => (Precedence::Comparison, |a, b| f64::from(a >= b)),
        "==" => (Precedence::Comparison, |a, b| f64::from(a == b)),
        "!=" => (Precedence::Comparison, |a, b| f64::from(a != b)),
        "&&" => (Precedence::And, |a, b| f64::from(a != 0.0 && b != 0.0)),
        "||" => (Precedence::Or, |a, b| f64::from(a != 0.0 || b != 0.0)),
        _ => return None,
    })
}

#[derive(Clone, Copy)]
pub(super) enum Function {
    /// Plain brackets.
    Brackets,
    Unary(Unary),
    Binary(Binary),
    If,
    Clamp,
    /// Takes a glob, or any number of values, which it joins two at a time.
    Aggregate(Aggregate, Binary),
    Remember(StatefulKind),
    /// Takes a value, and then settings such as a time.
    Tuned(Tuned),
}

#[rustfmt::skip]
const FUNCTIONS: &[(&str, Function)] = &[
    ("min", Function::Aggregate(Aggregate::Min, f64::min)),
    ("max", Function::Aggregate(Aggregate::Max, f64::max)),
    ("sum", Function::Aggregate(Aggregate::Sum, |a, b| a + b)),
    ("mean", Function::Aggregate(Aggregate::Mean, |a, b| a + b)),
    ("if", Function::If),
    ("clamp", Function::Clamp),
    ("pow", Function::Binary(f64::powf)),
    ("atan2", Function::Binary(f64::atan2)),
    ("hypot", Function::Binary(f64::hypot)),
    ("bit", Function::Binary(bit)),
    ("rate", Function::Remember(StatefulKind::Rate)),
    ("integral", Function::Remember(StatefulKind::Integral)),
    ("mean_over", Function::Tuned(Tuned::Over(Statistic::Mean))),
    ("rms_over", Function::Tuned(Tuned::Over(Statistic::Rms))),
    ("min_over", Function::Tuned(Tuned::Over(Statistic::Min))),
    ("max_over", Function::Tuned(Tuned::Over(Statistic::Max))),
    ("median_over", Function::Tuned(Tuned::Median)),
    ("lowpass", Function::Tuned(Tuned::Lowpass)),
    ("band_rms", Function::Tuned(Tuned::BandRms)),
    ("peak_frequency", Function::Tuned(Tuned::PeakFrequency)),
    ("abs", Function::Unary(f64::abs)),
    ("sign", Function::Unary(sign)),
    ("sqrt", Function::Unary(f64::sqrt)),
    ("cbrt", Function::Unary(f64::cbrt)),
    ("exp", Function::Unary(f64::exp)),
    ("ln", Function::Unary(f64::ln)),
    ("log2", Function::Unary(f64::log2)),
    ("log10", Function::Unary(f64::log10)),
    ("floor", Function::Unary(f64::floor)),
    ("ceil", Function::Unary(f64::ceil)),
    ("round", Function::Unary(f64::round)),
    ("trunc", Function::Unary(f64::trunc)),
    ("sin", Function::Unary(f64::sin)),
    ("cos", Function::Unary(f64::cos)),
    ("tan", Function::Unary(f64::tan)),
    ("asin", Function::Unary(f64::asin)),
    ("acos", Function::Unary(f64::acos)),
    ("atan", Function::Unary(f64::atan)),
    ("sinh", Function::Unary(f64::sinh)),
    ("cosh", Function::Unary(f64::cosh)),
    ("tanh", Function::Unary(f64::tanh)),
    ("degrees", Function::Unary(f64::to_degrees)),
    ("radians", Function::Unary(f64::to_radians)),
];

impl Function {
    pub fn named(name: &str) -> Result<Self, String> {
        match FUNCTIONS.iter().find(|function| function.0 == name) {
            Some(&(_, function)) => Ok(function),
            None if name.is_empty() => Ok(Self::Brackets),
            None => Err(unknown(name)),
        }
    }

    /// How many arguments it takes, if that is fixed.
    pub fn arity(self) -> Option<usize> {
        match self {
            Self::Brackets | Self::Unary(_) | Self::Remember(_) => Some(1),
            Self::Binary(_) => Some(2),
            Self::Tuned(tuned) => Some(tuned.arity()),
            Self::If | Self::Clamp => Some(3),
            Self::Aggregate(..) => None,
        }
    }
}

fn unknown(name: &str) -> String {
    let known: Vec<&str> = FUNCTIONS.iter().map(|function| function.0).collect();
    let fix = match (name, nearest(name, known.iter().copied())) {
        ("log", _) => "write ln() or log10()".to_owned(),
        ("avg" | "average", _) => "did you mean mean()?".to_owned(),
        (_, Some(nearest)) => format!("did you mean {nearest}()?"),
        (_, None) => format!("there are {}", known.join(", ")),
    };
    format!("there is no function {name}(): {fix}")
}

/// Bit 0 is the lowest, and a negative number is in two's complement.
fn bit(number: f64, place: f64) -> f64 {
    let is_whole = number.fract() == 0.0 && place.fract() == 0.0;
    if is_whole && number.abs() <= u64::MAX as f64 && (0.0..64.0).contains(&place) {
        (number as i128 >> place as u32 & 1) as f64
    } else {
        f64::NAN
    }
}

fn sign(value: f64) -> f64 {
    if value == 0.0 { 0.0 } else { value.signum() }
}
