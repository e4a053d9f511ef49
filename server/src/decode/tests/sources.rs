//! The keys of a source, MQTT topics and polled answers.

use regex::Regex;

use super::{ReadOptions, Reason, Rig, check_with};
use crate::decode::Pattern;

fn pattern(text: &str) -> Pattern {
    Pattern(Regex::new(text).unwrap())
}

fn prefixed(prefix: &str) -> Rig {
    Rig::with(ReadOptions {
        prefix: Some(prefix.into()),
        ..ReadOptions::default()
    })
}

#[test]
fn a_prefix_stands_before_each_name() {
    assert_eq!(
        prefixed("rig").send("v:1|g\n2\nm f=3\n{\"a\":[4]}"),
        "rig.v=1, rig.ch1=2, rig.m.f=3, rig.a.0=4"
    );
    assert_eq!(prefixed("rig.").trickle("v:1\n"), "rig.v=1");
    assert_eq!(prefixed("left_").send("m f=3"), "left_m.f=3");

    let mut rig = prefixed("{peer}");
    assert_eq!(rig.send("v:1"), "192.0.2.7.v=1");
    rig.peer = "[::ffff:192.0.2.8]:1".parse().unwrap();
    assert_eq!(rig.send("v:1"), "192.0.2.8.v=1");
}

#[test]
fn only_unnamed_columns_get_the_ports_name() {
    let mut rig = Rig::new();
    rig.reader.name_columns_after(Some("ttyUSB0"));
    assert_eq!(
        rig.trickle("1\n2 V\nv:3\na,b\n4,5\n"),
        "ttyUSB0.ch1=1, ttyUSB0.ch1=2 V, v=3, a=4, b=5"
    );
    rig.reader.name_columns_after(None);
    assert_eq!(rig.trickle("1\n"), "ch1=1");

    let mut rig = prefixed("scale");
    rig.reader.name_columns_after(Some("ttyUSB0"));
    assert_eq!(rig.trickle("1\n"), "scale.ch1=1");
}

#[test]
fn a_patterns_groups_are_channels_and_units() {
    let with = |text| ReadOptions {
        pattern: Some(pattern(text)),
        ..ReadOptions::default()
    };
    check_with(
        &with(r"^ST,(?<mass>.{9}) *(?<unit>\S+)"),
        &[
            ("ST,+00056.78  g", "mass=56.78 g"),
            ("ST,-   56,78 kg", "mass=-56.78 kg"),
            ("ST,+-0056.78  g", ""),
            ("US,+00056.78  g", ""),
            ("v:1|g", ""),
        ],
    );
    check_with(
        &with(r"^[#$](?<state>\w+);(?<u>[^;]*);(?<i>[\d.]+)?(?<i_unit>\w*)"),
        &[
            ("#on;12 V;0.5mA", "u=12 V, i=0.5 mA"),
            ("$on;ovf;", "u=fault"),
            ("#on;0x1F;", "u=31"),
            ("#on;#H0002;", "u=2"),
        ],
    );
    check_with(
        &with(r"^(?:(?<fault>OL)|(?<v>\d+))$"),
        &[("OL", "v=fault"), ("5", "v=5")],
    );
    let mut rig = Rig::with(with("^(?<v>[0-9]+)$"));
    rig.send("x");
    assert_eq!(rig.last_reason(), Some(Reason::NoMatch));
}

#[test]
fn a_topic_names_what_is_published_on_it() {
    let mut rig = prefixed("mq");
    let mut publish = |topic, payload: &str| {
        rig.reader
            .message(topic, payload.as_bytes(), rig.now, &mut rig.collected);
        rig.take()
    };
    assert_eq!(publish("lab/oven/temp", "180.5"), "mq.lab.oven.temp=180.5");
    assert_eq!(publish("/lab//temp/", "21 °C"), "mq.lab.temp=21 °C");
    assert_eq!(
        publish("tele/plug", r#"{"ENERGY":{"Power":12}}"#),
        "mq.tele.plug.ENERGY.Power=12"
    );
    assert_eq!(publish("imu", "x:1"), "mq.imu.x=1");
    assert_eq!(publish("psu", "u,i"), "");
    assert_eq!(publish("imu", "1,2"), "mq.imu.ch1=1, mq.imu.ch2=2");
    assert_eq!(publish("psu", "1,2"), "mq.psu.u=1, mq.psu.i=2");
    assert_eq!(publish("plug/POWER", "ON"), "mq.plug.POWER=1");
    assert_eq!(publish("door", "false"), "mq.door=0");
    assert_eq!(publish("plug/LWT", "Online"), "");
    assert_eq!(publish("bad\x1btopic", "1"), "");
    assert_eq!(publish("bad\x1btopic", "u,i\n1,2"), "");
    assert_eq!(publish("good", "1"), "mq.good=1");
}

#[test]
fn a_query_names_its_answer() {
    let mut rig = Rig::with(ReadOptions {
        prefix: Some("dmm".into()),
        ..ReadOptions::default()
    });
    let own = pattern(r"^F (?<hertz>\S+)");
    let mut answer = |text: &str, name, pattern| {
        rig.reader.answer(
            &mut rig.framer,
            text.as_bytes(),
            name,
            pattern,
            rig.now,
            &mut rig.collected,
        );
        rig.take()
    };
    assert_eq!(
        answer("+4.99870000E+00\r\n", Some("volts"), None),
        "dmm.volts=4.9987"
    );
    assert_eq!(
        answer("+1.5E-03ADC", Some("amps"), None),
        "dmm.amps=0.0015 ADC"
    );
    assert_eq!(answer("VOLT 5", Some("volts"), None), "dmm.volts=5");
    assert_eq!(
        answer("1,2", Some("both"), None),
        "dmm.both.ch1=1, dmm.both.ch2=2"
    );
    assert_eq!(
        answer("F 50.01 x", Some("mains"), Some(&own)),
        "dmm.mains=50.01"
    );
    assert_eq!(answer("F 50.02 x", None, Some(&own)), "dmm.hertz=50.02");
    assert_eq!(answer("-113,\"Undefined header\"", Some("volts"), None), "");
    for (text, value) in [
        ("ON", 1),
        ("false\n", 0),
        ("#H00A2", 162),
        ("0x2", 2),
        ("#B101", 5),
    ] {
        assert_eq!(answer(text, Some("out"), None), format!("dmm.out={value}"));
    }
    assert_eq!(answer("#Hello", Some("out"), None), "");
    assert_eq!(answer("7", None, None), "dmm.ch1=7");
}

#[test]
fn name_from_names_pairs_rows_and_the_items_of_arrays() {
    let options = ReadOptions {
        name_from: ["node", "id"].map(String::from).into(),
        ..ReadOptions::default()
    };
    check_with(
        &options,
        &[
            ("temp: 21 C, id: 07", "07.temp=21 C"),
            ("id=3 node=\"east bay\" t=1\nt=2", "east bay.3.t=1, t=2"),
            ("id: 28FF1A Air temp: 21", "28FF1A.Air temp=21"),
            ("id 3 temp 21", "3.temp=21"),
            ("temp,node\n21,east\n22,5", "east.temp=21, 5.temp=22"),
            (
                r#"{"node":"n","fans":[{"rpm":1,"id":"b"},{"id":"a","rpm":2},{"rpm":3}]}"#,
                "n.fans.b.rpm=1, n.fans.a.rpm=2, n.fans.2.rpm=3",
            ),
            (
                r#"{"a":[{"id":1,"b":[{"id":2,"v":5}],"w":6}]}"#,
                "a.1.b.2.v=5, a.1.w=6",
            ),
        ],
    );
    let mut rig = Rig::with(options);
    rig.reader
        .message("lab/air", b"id=4 t=1", rig.now, &mut rig.collected);
    assert_eq!(rig.take(), "lab.air.4.t=1");
}
