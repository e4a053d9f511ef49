//! Converts between SI prefixes, and between scales of temperature.

/// The units that take a prefix, each with its spellings and its largest power of ten. The limit
/// stops `MA` or `MV`, from a meter that prints in capitals, being read as mega.
const BASES: &[(&[&str], i32)] = &[
    (&["V", "Volt", "Volts", "volt", "volts"], 3),
    (&["VDC"], 3),
    (&["VAC"], 3),
    (&["Vrms"], 3),
    (&["Vpp"], 3),
    (&["A", "Amp", "Amps", "amp", "amps"], 3),
    (&["ADC"], 3),
    (&["AAC"], 3),
    (&["Ah"], 3),
    (&["W"], 9),
    (&["Wh"], 9),
    (&["VA"], 6),
    (&["var"], 6),
    (&["J"], 9),
    (
        &["\u{3a9}", "\u{2126}", "ohm", "ohms", "Ohm", "Ohms", "OHM"],
        9,
    ),
    (&["F"], 0),
    (&["H"], 0),
    (&["S"], 0),
    (&["T"], 0),
    (&["Hz"], 9),
    (&["s"], 0),
    (&["m"], 3),
    (&["g"], 3),
    (&["L", "l"], 3),
    (&["N"], 6),
    (&["Nm", "N·m"], 3),
    (&["Pa"], 9),
    (&["bar"], 3),
    (&["Torr"], 0),
    (&["lx", "lux"], 3),
    (&["Sv"], 0),
];

const PREFIXES: [(&str, i32); 14] = [
    ("", 0),
    ("p", -12),
    ("n", -9),
    ("u", -6),
    ("\u{b5}", -6),
    ("\u{3bc}", -6),
    ("m", -3),
    ("c", -2),
    ("d", -1),
    ("h", 2),
    ("k", 3),
    ("K", 3),
    ("M", 6),
    ("G", 9),
];

#[derive(Clone, Copy, PartialEq)]
enum Scale {
    Celsius,
    Fahrenheit,
    Kelvin,
}

/// Converts `value` from the unit `from` to the unit `to`, if they are compatible.
pub fn convert(value: f64, from: &str, to: &str) -> Option<f64> {
    if let Some((from, to)) = scale(from).zip(scale(to)) {
        return Some(temperature(value, from, to));
    }
    // `mL/min` is to `L/min` as `mL` is to `L`.
    let split = |unit| str::split_once(unit, '/').unwrap_or((unit, ""));
    let ((from, per), (to, other_per)) = (split(from), split(to));
    let ((base, from), (other_base, to)) = (prefixed(from)?, prefixed(to)?);
    (base == other_base && per == other_per).then(|| shifted(value, from - to))
}

/// Whether `unit` is a temperature or an SI unit.
pub fn is_convertible(unit: &str) -> bool {
    convert(0.0, unit, unit).is_some()
}

/// Returns the index of the base of `unit`, and the power of ten of its prefix.
fn prefixed(unit: &str) -> Option<(usize, i32)> {
    PREFIXES.into_iter().find_map(|(prefix, power)| {
        let base = unit.strip_prefix(prefix)?;
        let fits = |&(names, most): &(&[&str], i32)| power <= most && names.contains(&base);
        Some((BASES.iter().position(fits)?, power))
    })
}

/// Multiplies `value` by ten to the `power` as if moving its decimal point, so that rounding cannot
/// make 1.1 kV break a limit of 1100 V.
fn shifted(value: f64, power: i32) -> f64 {
    let times = |value: f64, power: i32| match power {
        0.. => value * 10f64.powi(power),
        _ => value / 10f64.powi(-power),
    };
    let decimals = 14 - value.abs().log10().floor().clamp(-99.0, 99.0) as i32;
    // Larger powers of ten are not exact.
    if power == 0 || decimals.abs().max((power - decimals).abs()) > 22 {
        return times(value, power);
    }
    times(times(value, decimals).round(), power - decimals)
}

fn scale(unit: &str) -> Option<Scale> {
    let signs = ["°", "º", "*", "degrees", "Degrees", "deg", "Deg", "DEG"];
    let letters = signs.into_iter().find_map(|sign| unit.strip_prefix(sign));
    Some(match letters.map_or(unit, str::trim_ascii_start) {
        "C" | "℃" | "Cel" | "Celsius" | "celsius" => Scale::Celsius,
        "F" | "℉" | "Fahrenheit" | "fahrenheit" => Scale::Fahrenheit,
        "K" | "Kelvin" | "kelvin" => Scale::Kelvin,
        _ => return None,
    })
}

fn temperature(value: f64, from: Scale, to: Scale) -> f64 {
    let celsius = match from {
        _ if from == to => return value,
        Scale::Celsius => value,
        Scale::Fahrenheit => (value - 32.0) * 5.0 / 9.0,
        Scale::Kelvin => value - 273.15,
    };
    let converted = match to {
        Scale::Celsius => celsius,
        Scale::Fahrenheit => celsius * 9.0 / 5.0 + 32.0,
        Scale::Kelvin => celsius + 273.15,
    };
    // Round, so that 98.6 °F is exactly 37 °C.
    (converted * 1e9).round() / 1e9
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::convert;

    #[test]
    fn prefixes_and_temperatures_convert_and_nothing_else() {
        for (value, from, to, converted) in [
            (850.0, "mV", "V", Some(0.85)),
            (1.1, "kV", "V", Some(1100.0)),
            (0.0, "µA", "mA", Some(0.0)),
            (2.2, "MΩ", "kohm", Some(2200.0)),
            (1013.25, "hPa", "kPa", Some(101.325)),
            (5.0, "mm", "m", Some(0.005)),
            (47.0, "nF", "F", Some(47e-9)),
            (250.0, "mL/min", "L/min", Some(0.25)),
            (98.6, "*F", "°C", Some(37.0)),
            (-40.0, "deg C", "F", Some(-40.0)),
            (300.0, "K", "degC", Some(26.85)),
            (1.0, "mL/s", "L/min", None),
            (1.0, "mm²", "m²", None),
            (1.0, "MA", "A", None),
            (1.0, "min", "in", None),
            (1.0, "VAC", "VDC", None),
            (1.0, "lb", "kg", None),
        ] {
            assert_eq!(convert(value, from, to), converted, "{from} to {to}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded(1000))]

        #[test]
        fn a_prefix_only_moves_the_point(digits in -99_999_999..99_999_999, decimals in 0..5) {
            let read = |power: i32| format!("{digits}e{}", power - decimals).parse::<f64>().unwrap();
            prop_assert_eq!(convert(read(0), "kg", "g"), Some(read(3)));
            prop_assert_eq!(convert(read(0), "mg", "g"), Some(read(-3)));
        }
    }
}
