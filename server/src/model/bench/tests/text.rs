//! Lines whose meaning depends on the bench: units, words and leads.

use super::*;
use crate::decode::{Framer, ReadOptions, Reader};

struct Port {
    rig: Rig,
    reader: Reader,
    framer: Framer,
}

impl Port {
    fn new(bench_file: &str) -> Self {
        Self {
            rig: Rig::new(bench_file),
            reader: Reader::new(ReadOptions::default()),
            framer: Framer::default(),
        }
    }

    /// Sends each line by itself, and gives every channel as `name=value unit`.
    fn send(&mut self, lines: &str) -> String {
        let Rig { bench, now } = &mut self.rig;
        for line in lines.lines() {
            let origin = Origin {
                source: "test".into(),
                peer: None,
            };
            let bytes = format!("{line}\n");
            self.reader.stream(
                &mut self.framer,
                bytes.as_bytes(),
                *now,
                &mut bench.feed(*now, origin),
            );
        }
        let describe = |gauge: Gauge| {
            let (value, unit) = (
                gauge.value.unwrap_or(f64::NAN),
                gauge.unit.unwrap_or_default(),
            );
            format!("{}={value}{unit}", gauge.name)
        };
        let mut all: Vec<_> = bench.gauges(*now).into_iter().map(describe).collect();
        all.sort();
        all.join(", ")
    }
}

fn with(keys: &str) -> Port {
    Port::new(&format!("[[channel]]\nname = 'a'\n{keys}"))
}

#[test]
fn a_known_line_finds_its_channel_after_it_was_forgotten_and_on_another_bench() {
    let mut port = Port::new("");
    assert_eq!(port.send(">a:1\r>a:2\r>a:3"), "a=3");
    port.rig.bench.forget("a", port.rig.now).unwrap();
    assert_eq!(port.send("b: 4\n \r>a:5\r>a:6"), "a=6, b=4");

    let mut port = Port::new("");
    port.send(">a:1\r>a:2");
    port.rig = Rig::new("");
    assert_eq!(port.send("b: 3\n \r>a:4"), "a=4, b=3");
}

#[test]
fn a_channel_keeps_one_unit() {
    for (keys, lines, shown) in [
        ("", "a: 1 V\na: 850 mV", "a=0.85V"),
        ("alarm_high = 5", "a: 1 V\na: 850 mV", "a=0.85V"),
        ("convert_to = '°C'", "a: 212 F", "a=100°C"),
        (
            "convert_to = 'V'\nunit = 'volts'",
            "a: 850 mV",
            "a=0.85volts",
        ),
        ("unit = 'V'", "a: 850 mV", "a=0.85V"),
        ("convert_to = 'V'", "a: 2 A", "a=2A"),
        ("convert_to = 'V'", "a: 2 A\na: 850 mV", "a=0.85V"),
        ("convert_to = 'V'\nalarm_high = 5", "a: 2 A", "a=NaNV"),
    ] {
        assert_eq!(with(keys).send(lines), shown, "{keys}");
    }
}

#[test]
fn a_limit_meets_the_converted_value() {
    let mut port = with("alarm_high = 5");
    port.send("a: 1 A\na: 850 mA");
    assert_eq!(port.rig.alarm(), "none");
    port.send("a: 0.006 kA");
    assert_eq!(port.rig.alarm(), "Alarm High active unseen");
}

#[test]
fn a_new_convert_to_converts_the_value_in_hand() {
    let mut port = with("");
    port.send("a: 850 mV");
    let edited = config("[[channel]]\nname = 'a'\nconvert_to = 'V'\nalarm_high = 5");
    port.rig.bench.configure(edited, port.rig.now);
    assert_eq!((&*port.send(""), &*port.rig.alarm()), ("a=0.85V", "none"));
}

#[test]
fn with_limits_the_first_unit_is_kept_until_the_channel_is_forgotten() {
    let bench_file = "[[channel]]\nname = 'a*'\nalarm_high = 5";
    let (mut before, mut after) = (Port::new(bench_file), Port::new(bench_file));
    before.send("a: 1 V, b: 1 V");
    after
        .rig
        .bench
        .restore_units(before.rig.bench.first_units().clone());
    assert_eq!(after.send("a: 850 mV, b: 850 mV"), "a=0.85V, b=850mV");
    after.rig.bench.forget("a", after.rig.now).unwrap();
    assert_eq!(after.send("a: 2 mV"), "a=2mV, b=850mV");
}

#[test]
fn the_names_of_states_are_values_in_every_format() {
    for lines in [
        "a: soft start",
        "a=\"Soft Start\"",
        "{\"a\":\"SOFT START\",\"note\":\"idle\"}",
        "time,a\n1,SOFT START",
        "time,a\n1,0\n10:00:00,SOFT START",
        "a:\nsoft start",
    ] {
        let mut port = with("states = { 0 = 'IDLE', 2 = 'SOFT START' }");
        assert_eq!(port.send(lines), "a=2", "{lines}");
    }
    let mut port = Port::new("[[channel]]\nname = 'v*'\nstates = { 0 = 'OPEN', 1 = 'SHUT' }");
    assert_eq!(
        port.send("v1: open v2: shut v3: ajar n: 4"),
        "n=4, v1=0, v2=1"
    );
    assert_eq!(with("style = 'lamp'").send("a: ON"), "a=1");
}

#[test]
fn a_fault_word_is_a_fault_of_a_known_channel_and_makes_no_new_one() {
    for (lines, shown) in [
        ("t: 21\nt: ERR", "t=NaN"),
        ("u,i\n1,2\n3,OL", "i=NaN, u=3"),
        ("{\"t\":21}\n{\"t\":\"unavailable\"}", "t=NaN"),
        ("5\n--------", "ch1=5"),
        ("u,i\n1,2\nError, retrying", "i=2, u=1"),
        ("t: 21\nt: on", "t=21"),
        ("Error: none, n: 1", "n=1"),
    ] {
        assert_eq!(Port::new("").send(lines), shown, "{lines}");
    }
}

#[test]
fn a_bare_name_goes_when_two_leads_claim_it_unless_the_bench_file_has_it() {
    let lines = "Tilt X: 1, Y: 2 g\nSpin X: 3, Y: 4";
    let both = "Spin X=3, Spin Y=4, Tilt X=1, Tilt Y=2g";
    assert_eq!(Port::new("").send(lines), both);

    let mut port = Port::new("[[channel]]\nname = 'Y'");
    assert_eq!(port.send(lines), format!("{both}, Y=2g"));
    let shown = port.send("Tilt X: 1, Y: 5 g\nSpin X: 3, Y: 6");
    assert!(shown.ends_with("Tilt Y=5g, Y=5g"), "{shown}");

    let mut port = Port::new("[[channel]]\nname = 'Tilt Y'");
    assert_eq!(port.send("Tilt X: 1, Y: 2"), "Tilt X=1, Tilt Y=2");
}

#[test]
fn an_old_value_is_not_made_fresh_by_its_new_name() {
    let mut port = Port::new("");
    port.send("Tilt X: 1, Y: 2");
    port.rig.wait(60_000);
    assert_eq!(port.send("Spin X: 3, Y: 4"), "Spin X=3, Spin Y=4, Tilt X=1");
}

#[test]
fn a_boolean_is_a_lamp_unless_its_keys_say_otherwise() {
    let mut port = Port::new(
        "[[channel]]\nname = 'kept'\nstyle = 'bar'\n[[channel]]\nname = 'many'\nexpr = 'count + 1 > 2'",
    );
    let line = r#"{"pump":true,"relay":"OFF","kept":false,"count":1}"#;
    port.send(&format!("{line}\n{line}\nrig door=f,n=1i"));
    let style = |name| port.rig.gauge(name).settings.style;
    let lamp = Some(crate::model::config::Style::Lamp);
    assert_eq!(["pump", "relay", "rig.door", "many"].map(style), [lamp; 4]);
    assert!(
        ["kept", "count", "rig.n"]
            .map(style)
            .iter()
            .all(|it| *it != lamp)
    );
}
