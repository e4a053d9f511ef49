//! Converts between SI prefixes and between scales of temperature, and recognises the units that
//! cannot be converted, so that they are not mistaken for one another.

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

/// Bytes are listed whole, since `dB` and `mb` are other units.
#[rustfmt::skip]
const BYTES: [(&str, i32); 7] = [
    ("B", 0), ("bytes", 0), ("kB", 3), ("KB", 3), ("MB", 6), ("GB", 9), ("TB", 12),
];

/// Prefixes and units as words, with their symbols. A unit may have a plural `s`.
#[rustfmt::skip]
const PREFIX_WORDS: [(&str, i32); 7] = [
    ("", 0), ("nano", -9), ("micro", -6), ("milli", -3), ("centi", -2), ("kilo", 3), ("mega", 6),
];
#[rustfmt::skip]
const UNIT_WORDS: &[(&str, &str)] = &[
    ("volt", "V"), ("amp", "A"), ("ampere", "A"), ("watt", "W"), ("joule", "J"), ("ohm", "ohm"),
    ("hertz", "Hz"), ("second", "s"), ("sec", "s"), ("meter", "m"), ("metre", "m"), ("gram", "g"),
    ("liter", "L"), ("litre", "L"), ("newton", "N"), ("pascal", "Pa"), ("bar", "bar"),
];

/// Units that only add a detail to a plain one, and so have its numbers.
#[rustfmt::skip]
const QUALIFIED: [(&str, &str); 6] = [
    ("VDC", "V"), ("VAC", "V"), ("Vrms", "V"), ("Vpp", "V"), ("ADC", "A"), ("AAC", "A"),
];

const DEGREES: &[&str] = &["°", "deg", "degree", "degrees"];

/// Units that convert to no other, each with its spellings in lower case.
#[rustfmt::skip]
const OTHERS: &[&[&str]] = &[
    DEGREES, &["rad"], &["mrad"], &["rpm", "1/min", "r/min", "u/min", "rev/min"], &["rps"],
    &["%", "percent", "pct", "%rh", "% rh"], &["ppm"], &["ppb"], &["db", "dba"], &["dbm"],
    &["count", "counts", "cts", "lsb", "raw", "ticks", "steps"], &["pcs"],
    &["lb", "lbs", "pound", "pounds"], &["oz", "ounce", "ounces"], &["ozt"], &["ct"], &["lbf"],
    &["kgf"], &["gf"], &["in", "inch", "inches"], &["ft", "foot", "feet"], &["yd"],
    &["mi", "mile", "miles"], &["mph"], &["kph", "kmh", "km/h"], &["kt", "knot", "knots"],
    &["psi", "psig"], &["psia"], &["atm"], &["mmhg"], &["inhg"], &["mmh2o"], &["cmh2o"], &["inh2o"],
    &["min", "minute", "minutes"], &["h", "hr", "hour", "hours"], &["hp"], &["gal"], &["gpm"],
    &["cfm"], &["m2", "m²"], &["m3", "m³"],
];

/// A change of unit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Conversion(Step);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Step {
    PowerOfTen(i32),
    Temperature(Scale, Scale),
    TemperatureDifference(Scale, Scale),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Scale {
    Celsius,
    Fahrenheit,
    Kelvin,
}

impl Conversion {
    /// The conversion between two spellings of one unit.
    pub const IDENTITY: Self = Self(Step::PowerOfTen(0));

    /// Returns the conversion from the unit `from` to the unit `to`, if there is one.
    pub fn between(from: &str, to: &str) -> Option<Self> {
        if let Some((from, to)) = scale(from).zip(scale(to)) {
            let step = (from != to).then_some(Step::Temperature(from, to));
            return Some(step.map_or(Self::IDENTITY, Self));
        }
        if from == to || other(from).is_some_and(|from| Some(from) == other(to)) {
            return Some(Self::IDENTITY);
        }
        // `mL/min` is to `L/min` as `mL` is to `L`.
        let ((from_head, per), (to_head, other_per)) = (split(from), split(to));
        if !letters(per).eq(letters(other_per)) {
            return None;
        }
        match si_unit(from_head).zip(si_unit(to_head)) {
            Some((from, to)) => power_between(from, to).map(|it| Self(Step::PowerOfTen(it))),
            None => {
                let is_same = from_head.eq_ignore_ascii_case(to_head)
                    || other(from_head).is_some_and(|from| Some(from) == other(to_head))
                    || scale(from_head).is_some_and(|from| Some(from) == scale(to_head));
                is_same.then_some(Self::IDENTITY)
            }
        }
    }

    /// Like [`Self::between`], where `None` is the unit of bare numbers, which converts only to itself.
    pub fn between_optional(from: Option<&str>, to: Option<&str>) -> Option<Self> {
        if from == to {
            return Some(Self::IDENTITY);
        }
        Self::between(from?, to?)
    }

    /// Returns the conversion for a channel's values. If it `is_tared`, 0 °C is 0 °F, and not 32.
    pub fn of_values(self, is_tared: bool) -> Self {
        if is_tared {
            self.of_differences()
        } else {
            self
        }
    }

    /// Returns the conversion for a difference of two values.
    pub fn of_differences(self) -> Self {
        match self.0 {
            Step::Temperature(from, to) => Self(Step::TemperatureDifference(from, to)),
            _ => self,
        }
    }

    /// Converts `value`. The function is linear and increasing.
    pub fn apply(self, value: f64) -> f64 {
        let degrees_a_kelvin = |scale| if scale == Scale::Fahrenheit { 1.8 } else { 1.0 };
        match self.0 {
            Step::PowerOfTen(0) => value,
            Step::PowerOfTen(power) => shifted(value, power),
            Step::Temperature(from, to) => temperature(value, from, to),
            Step::TemperatureDifference(from, to) => {
                to_nine_decimals(value / degrees_a_kelvin(from) * degrees_a_kelvin(to))
            }
        }
    }
}

/// Converts `value` from the unit `from` to the unit `to`, if they are compatible.
pub fn convert(value: f64, from: &str, to: &str) -> Option<f64> {
    Some(Conversion::between(from, to)?.apply(value))
}

/// Whether `unit` is a temperature or the exact symbol of an SI unit.
pub fn is_convertible(unit: &str) -> bool {
    scale(unit).is_some() || prefixed(split(unit).0, str::eq).is_some()
}

/// Whether it is known what `unit` measures, even if it cannot be converted.
pub fn is_recognised(unit: &str) -> bool {
    let head = split(unit).0;
    // `MV` is a voltage, although its prefix is unclear.
    let is_si = si_unit(head).is_some() || si_unit(&head.to_ascii_lowercase()).is_some();
    is_si || scale(head).is_some() || other(unit).or(other(head)).is_some()
}

/// Whether `name` can stand for the unit `sent` with the numbers unchanged: the two are spellings of
/// one unit, or one of them is not recognised.
pub fn is_other_name(sent: &str, name: &str) -> bool {
    match Conversion::between(sent, name) {
        Some(conversion) => conversion == Conversion::IDENTITY,
        None if DEGREES.contains(&sent) && scale(name).is_some() => true,
        None => !is_recognised(sent) || !is_recognised(name),
    }
}

fn split(unit: &str) -> (&str, &str) {
    unit.split_once('/').unwrap_or((unit, ""))
}

/// Normalises a denominator, so that `s^2` equals `s²` and `hr` equals `h`.
fn letters(per: &str) -> impl Iterator<Item = char> {
    let per = match per {
        "sec" | "second" => "s",
        "minute" => "min",
        "hr" | "hour" => "h",
        "s/s" => "s2",
        per => per,
    };
    per.chars().filter_map(|letter| match letter {
        '^' | ' ' => None,
        '²' => Some('2'),
        '³' => Some('3'),
        letter => Some(letter.to_ascii_lowercase()),
    })
}

/// Returns the index of `unit` in [`OTHERS`].
fn other(unit: &str) -> Option<usize> {
    let fits = |name: &&str| name.eq_ignore_ascii_case(unit);
    OTHERS.iter().position(|names| names.iter().any(fits))
}

/// An SI unit: the first spelling of its base, and the power of ten of its prefix.
type SiUnit = (&'static str, i32);

/// Reads a symbol, or else a word or a symbol whose base is in the wrong case.
fn si_unit(unit: &str) -> Option<SiUnit> {
    let in_any_case =
        || prefixed(unit, str::eq_ignore_ascii_case).filter(|_| other(unit).is_none());
    let bytes = BYTES.iter().find(|(name, _)| *name == unit);
    (bytes.map(|&(_, power)| ("B", power)))
        .or_else(|| prefixed(unit, str::eq))
        .or_else(|| spelled_out(unit))
        .or_else(in_any_case)
}

fn prefixed(unit: &str, is_same: fn(&str, &str) -> bool) -> Option<SiUnit> {
    PREFIXES.into_iter().find_map(|(prefix, power)| {
        let base = unit.strip_prefix(prefix)?;
        let fits = |(names, most): &&(&[&str], i32)| {
            power <= *most && names.iter().any(|name| is_same(name, base))
        };
        Some((BASES.iter().find(fits)?.0[0], power))
    })
}

fn spelled_out(unit: &str) -> Option<SiUnit> {
    let singular = unit.strip_suffix(['s', 'S']).unwrap_or(unit);
    PREFIX_WORDS.into_iter().find_map(|(prefix, power)| {
        let (start, word) = singular.split_at_checked(prefix.len())?;
        let fits = |(name, _): &&(&str, &str)| name.eq_ignore_ascii_case(word);
        let (_, symbol) = UNIT_WORDS.iter().find(fits)?;
        let (base, _) = prefixed(symbol, str::eq)?;
        start.eq_ignore_ascii_case(prefix).then_some((base, power))
    })
}

fn power_between(from: SiUnit, to: SiUnit) -> Option<i32> {
    let in_pascals = |unit: SiUnit| match unit {
        ("bar", power) => ("Pa", power + 5),
        unit => unit,
    };
    let ((base, from), (other_base, to)) = (in_pascals(from), in_pascals(to));
    let is_compatible = base == other_base
        || QUALIFIED.contains(&(base, other_base))
        || QUALIFIED.contains(&(other_base, base));
    is_compatible.then_some(from - to)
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
    if decimals.abs().max((power - decimals).abs()) > 22 {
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
        Scale::Celsius => value,
        Scale::Fahrenheit => (value - 32.0) * 5.0 / 9.0,
        Scale::Kelvin => value - 273.15,
    };
    let converted = match to {
        Scale::Celsius => celsius,
        Scale::Fahrenheit => celsius * 9.0 / 5.0 + 32.0,
        Scale::Kelvin => celsius + 273.15,
    };
    to_nine_decimals(converted)
}

/// Rounds a temperature, so that 98.6 °F is exactly 37 °C.
fn to_nine_decimals(value: f64) -> f64 {
    (value * 1e9).round() / 1e9
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::{convert, is_other_name};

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
            (1013.0, "hPa", "bar", Some(1.013)),
            (850.0, "mVDC", "V", Some(0.85)),
            (850.0, "mv", "Volts", Some(0.85)),
            (500.0, "grams", "KG", Some(0.5)),
            (12.0, "millivolts", "V", Some(0.012)),
            (9.0, "mm/s^2", "m/s²", Some(0.009)),
            (900.0, "1/min", "RPM", Some(900.0)),
            (2500.0, "kB/s", "MB/s", Some(2.5)),
            (1.0, "dB", "B", None),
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

    #[test]
    fn a_unit_is_renamed_only_by_its_own_spelling_or_by_an_unknown_word() {
        let renamed = [
            ("C", "°C"),
            ("degrees", "°C"),
            ("%RH", "%"),
            ("rpm", "tours"),
            ("øC", "°C"),
        ];
        for (sent, name) in renamed {
            assert!(is_other_name(sent, name), "{sent} as {name}");
        }
        let others = [
            ("mV", "V"),
            ("MV", "V"),
            ("A", "V"),
            ("psi", "bar"),
            ("counts", "kg"),
            ("m/s", "km/h"),
        ];
        for (sent, name) in others {
            assert!(!is_other_name(sent, name), "{sent} as {name}");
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
