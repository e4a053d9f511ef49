use proptest::prelude::*;

use super::*;

const CHANNELS: [(&str, f64); 9] = [
    ("a", 2.0),
    ("b", 3.0),
    ("zero", 0.0),
    ("oil.pressure", 4.5),
    ("Feeder temp", 70.0),
    ("minutes", 5.0),
    ("cell.0", 3.25),
    ("cell.1", 3.5),
    ("cell.2", 3.75),
];

fn eval(text: &str) -> f64 {
    let expr = Expr::parse(text).unwrap_or_else(|error| panic!("{text}: {error}"));
    let value = |operand: &Operand| match operand {
        Operand::Channel(name) => CHANNELS.iter().find(|c| c.0 == name).expect(name).1,
        Operand::Aggregate(aggregate, glob) => {
            aggregate.of(CHANNELS.iter().filter(|c| glob.matches(c.0)).map(|c| c.1))
        }
    };
    expr.eval(&expr.operands().iter().map(value).collect::<Vec<_>>())
}

#[test]
fn expressions_have_their_usual_values() {
    for (text, expected) in [
        ("oil.pressure * 2", 9.0),
        ("'Feeder temp' - minutes", 65.0),
        ("`Feeder temp` / \"a\"", 35.0),
        ("b - a - 1", 0.0),
        ("12 / a * b", 18.0),
        ("7 % b", 1.0),
        ("-a^2", -4.0),
        ("a ** -a", 0.25),
        ("b / -a", -1.5),
        ("b - -a * --b", 9.0),
        ("1e-3 * 2E3 + .5", 2.5),
        ("max(cell.*) - min(cell.*)", 0.5),
        ("sum(cell*) + mean( cell.? )", 14.0),
        ("max(*.pressure)", 4.5),
        ("mean(cell.{0..1})", 3.375),
        ("cell.0*cell.1", 11.375),
        ("max(a*b, 1)", 6.0),
        ("max(2.*b, 1)", 6.0),
        ("max(cell.*, 9)", 9.0),
        ("max(1, min(b, a + 5, 9), -a) * 2", 6.0),
        ("-max(a, b)", -3.0),
        ("mean(a, b, 7)", 4.0),
        ("sqrt(abs(-a - 7)) + log10(100)", 5.0),
        ("clamp(b * 9, 0, 10)", 10.0),
        ("hypot(b, 4) + pow(a, b)", 13.0),
        ("round(degrees(atan2(1, 1)) + pi)", 48.0),
        ("a < b and b <= 3", 1.0),
        ("a > b or zero != 0 && true", 0.0),
        ("not a > b", 1.0),
        ("a == 2 and !(b == 3)", 0.0),
        ("if(zero > 0, a / zero, b)", 3.0),
        ("if(a, if(zero, 1, 2), 3) + 1", 3.0),
        ("a\n\t+ b", 5.0),
        (
            "bit(minutes, 0) + 2 * bit(minutes, 1) + 4 * bit(minutes, 2)",
            5.0,
        ),
        ("bit(-a, 0) + bit(-a, 15) + bit(2 ^ 63, 63)", 2.0),
    ] {
        assert_eq!(eval(text), expected, "{text}");
    }
}

#[test]
fn powers_and_signs_bind_as_they_did_in_the_first_release() {
    for (text, expected) in [
        ("a ^ b ^ 2", 64.0),
        ("a ^ -a ^ 2", 0.0625),
        ("b * -a ^ 2", -12.0),
        ("degrees(atan2(-zero, -1))", 180.0),
        ("not zero and zero", 0.0),
    ] {
        assert_eq!(eval(text), expected, "{text}");
    }
}

#[test]
fn the_deepest_nesting_is_evaluated() {
    let text = format!("{}a{}", "1+(".repeat(1000), ")".repeat(1000));
    assert_eq!(eval(&text), 1002.0);
}

#[test]
fn a_fault_reaches_the_result() {
    for text in [
        "a / zero",
        "a % zero",
        "a / zero > 1",
        "1 / 0 > 1",
        "1 / (a / zero)",
        "min(a / zero, 1)",
        "not a / zero",
        "true or a / zero",
        "(a / zero) ^ 0",
        "if(a / zero, 1, 2)",
        "if(a, a / zero, 2)",
        "sqrt(-a)",
        "ln(zero) < 0",
        "sign(1e308 * 10)",
        "sum(nothing.*)",
        "bit(2.5, 0)",
        "bit(a, 64)",
    ] {
        assert!(eval(text).is_nan(), "{text}");
    }
    assert!(Expr::parse("a > 0").unwrap().eval(&[f64::NAN]).is_nan());
    assert!(Aggregate::Max.of([1.0, f64::NAN]).is_nan());
}

#[test]
fn a_mistake_is_named_with_its_mend() {
    for (text, expected) in [
        (" ", "it is empty"),
        ("volts *", "a value is missing after `*`"),
        ("* a b", "a value is missing before `*`"),
        ("Feeder temp * 2", "between `Feeder` and `temp`"),
        ("(a + b", "not closed"),
        ("a + b)", "has no `(`"),
        ("a – 1", "write `-`"),
        ("a = 1", "compare with `==`"),
        ("a * 1,5", "write decimals with a point"),
        ("1 < a < 3", "do not chain"),
        ("sqr(a)", "did you mean sqrt()?"),
        ("log(a)", "ln() or log10()"),
        ("abs(a, b)", "abs() takes one value"),
        ("if(a, b)", "if() takes 3 values"),
        ("abs(cell.*)", "is many channels"),
        ("sum(cell*v)", "sum('cell*v')"),
        ("mean(cell.*, a)", "not both"),
        ("'a + b", "not closed"),
        ("a + not b", "ambiguous"),
        ("1e999", "too large"),
        ("rate(a, b)", "rate() takes one value"),
        ("rms_over(a)", "as in rms_over(x, '1s')"),
        ("rms_over(a, 1s)", "a time in quotes"),
        ("rms_over(a, b)", "a time in quotes"),
        ("rms_over(a, '1s' * 2)", "a time in quotes"),
        ("min_over(a, '0s')", "from 1 ms"),
        ("band_rms(a, '1s')", "as in band_rms(x, '1s', 140, 160)"),
        ("band_rms(a, '1s', 1, 9, 20)", "two frequencies"),
        ("band_rms(a, '1s', -5, 9)", "two frequencies"),
        ("band_rms(a, '1s', b, 9)", "two frequencies"),
        ("band_rms(a, '1s', 160, 140)", "the lower frequency first"),
        ("band_rms(a, '50ms', 140, 160)", "a band of under 40 Hz"),
        ("lowpass(a, 0)", "as in lowpass(x, 5)"),
        ("lowpass(a, '1s')", "a frequency in Hz"),
        ("peak_frequency(a, 1)", "a time in quotes"),
    ] {
        let error = Expr::parse(text).unwrap_err().to_string();
        assert!(error.contains(expected), "{text}: {error}");
    }
}

/// A text and the value that Rust's own arithmetic gives it.
fn arithmetic() -> impl Strategy<Value = (String, f64)> {
    let leaf = prop_oneof![
        (0..CHANNELS.len()).prop_map(|i| (format!("'{}'", CHANNELS[i].0), CHANNELS[i].1)),
        (0..9u8).prop_map(|number| (number.to_string(), f64::from(number))),
    ];
    leaf.prop_recursive(5, 48, 3, |inner| {
        (0..6, inner.clone(), inner.clone(), inner).prop_map(|(form, (a, x), (b, y), (c, z))| {
            match form {
                0 => (format!("({a} - {b} * {c})"), x - y * z),
                1 => (format!("(-{a} - {b} + {c})"), -x - y + z),
                2 => (format!("max({a}, {b} - {c})"), x.max(y - z)),
                3 => (format!("abs(min({a}, {b}, {c}))"), x.min(y).min(z).abs()),
                4 => (
                    format!("if({a} > 2, {b}, {c})"),
                    if x > 2.0 { y } else { z },
                ),
                _ => (format!("({a} * -{b} - {c})"), x * -y - z),
            }
        })
    })
}

proptest! {
    #![proptest_config(crate::seeded(256))]

    #[test]
    fn nesting_keeps_the_value((text, expected) in arithmetic()) {
        prop_assert_eq!(eval(&text), expected);
    }

    #[test]
    fn what_parses_also_evaluates(text in r"(a|b\.\*|1|[-+*/^<,()!' ]|max\(|if\(|abs\(|rate\(|max_over\(|,'1s'\)|lowpass\(|band_rms\(|,'1s',1,9\)| or ){0,9}") {
        if let Ok(expr) = Expr::parse(&text) {
            prop_assert!(!expr.eval(&vec![2.0; expr.operands().len()]).is_infinite());
        }
    }
}
