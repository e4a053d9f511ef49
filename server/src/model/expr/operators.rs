//! The operators that `exmex` is given. Each turns what is not finite into NaN and passes NaN on,
//! so that a division by zero is still a fault after a comparison or a `min`.

use exmex::{BinOp, MakeOperators, Operator};

/// What `@then` hands to `@else` for a false condition. No other operator yields an infinity.
const NOT_TAKEN: f64 = f64::INFINITY;

/// How tightly operators bind, loosest first.
enum Binding {
    Argument,
    Or,
    And,
    Not,
    Comparison,
    Sum,
    Product,
    Sign,
    Power,
}

fn finite(value: f64) -> f64 {
    if value.is_finite() { value } else { f64::NAN }
}

fn infix(name: &str, binding: Binding, apply: fn(f64, f64) -> f64) -> Operator<'_, f64> {
    let operator = BinOp {
        apply,
        prio: binding as i64,
        is_commutative: false,
    };
    Operator::make_bin(name, operator)
}

macro_rules! strict {
    ($name:literal, $binding:ident, |$a:ident, $b:ident| $result:expr) => {
        infix($name, Binding::$binding, |$a, $b| {
            if $a.is_nan() || $b.is_nan() {
                f64::NAN
            } else {
                finite(f64::from($result))
            }
        })
    };
}

macro_rules! unary {
    ($name:literal, $function:expr) => {
        Operator::make_unary($name, |value| finite($function(value)))
    };
}

fn sign(value: f64) -> f64 {
    if value == 0.0 { 0.0 } else { value.signum() }
}

/// The functions of one argument, by the names that users write.
pub(super) fn unary_functions<'a>() -> Vec<Operator<'a, f64>> {
    vec![
        unary!("abs", f64::abs),
        unary!("sign", sign),
        unary!("sqrt", f64::sqrt),
        unary!("cbrt", f64::cbrt),
        unary!("exp", f64::exp),
        unary!("ln", f64::ln),
        unary!("log2", f64::log2),
        unary!("log10", f64::log10),
        unary!("floor", f64::floor),
        unary!("ceil", f64::ceil),
        unary!("round", f64::round),
        unary!("trunc", f64::trunc),
        unary!("sin", f64::sin),
        unary!("cos", f64::cos),
        unary!("tan", f64::tan),
        unary!("asin", f64::asin),
        unary!("acos", f64::acos),
        unary!("atan", f64::atan),
        unary!("sinh", f64::sinh),
        unary!("cosh", f64::cosh),
        unary!("tanh", f64::tanh),
        unary!("degrees", f64::to_degrees),
        unary!("radians", f64::to_radians),
    ]
}

/// Every operator. Those that start with `@` come only from the translation.
#[derive(Clone, Debug)]
pub(super) struct Operators;

impl MakeOperators<f64> for Operators {
    fn make<'a>() -> Vec<Operator<'a, f64>> {
        let mut operators = vec![
            strict!("^", Power, |a, b| a.powf(b)),
            strict!("@minus", Sign, |zero, b| zero - b),
            unary!("@negated", |value: f64| -value),
            strict!("*", Product, |a, b| a * b),
            strict!("/", Product, |a, b| a / b),
            strict!("%", Product, |a, b| a % b),
            strict!("+", Sum, |a, b| a + b),
            strict!("-", Sum, |a, b| a - b),
            strict!("<", Comparison, |a, b| a < b),
            strict!("<=", Comparison, |a, b| a <= b),
            strict!(">", Comparison, |a, b| a > b),
            strict!(">=", Comparison, |a, b| a >= b),
            strict!("==", Comparison, |a, b| a == b),
            strict!("!=", Comparison, |a, b| a != b),
            strict!("@not", Not, |zero, b| b == zero),
            strict!("&&", And, |a, b| a != 0.0 && b != 0.0),
            strict!("||", Or, |a, b| a != 0.0 || b != 0.0),
            strict!("@min", Argument, |a, b| a.min(b)),
            strict!("@max", Argument, |a, b| a.max(b)),
            strict!("@plus", Argument, |a, b| a + b),
            strict!("@over", Argument, |a, b| a / b),
            strict!("@pow", Argument, |a, b| a.powf(b)),
            strict!("@atan2", Argument, |a, b| a.atan2(b)),
            strict!("@hypot", Argument, |a, b| a.hypot(b)),
            infix("@then", Binding::Argument, |condition, value| {
                if condition.is_nan() {
                    f64::NAN
                } else if condition == 0.0 {
                    NOT_TAKEN
                } else {
                    value
                }
            }),
            infix("@else", Binding::Argument, |first, second| {
                if first == NOT_TAKEN { second } else { first }
            }),
        ];
        operators.extend(unary_functions());
        operators
    }
}
