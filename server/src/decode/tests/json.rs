//! JSON, whole and broken.

use super::{Format, ReadOptions, Reason, Rig, check, check_no_channel, check_with, fixed};

#[test]
fn documents() {
    check(&[
        (
            r#"{"Time":"2024-03-01T10:00:00","DS18B20-1":{"Id":"01144A0CB2AA","Temperature":21.4},"TempUnit":"C"}"#,
            "DS18B20-1.Temperature=21.4",
        ),
        (
            r#"{"ENERGY":{"Power":[12,0],"Factor":0.5,"time":3},"TS":[1,2]}"#,
            "ENERGY.Power.0=12, ENERGY.Power.1=0, ENERGY.Factor=0.5, ENERGY.time=3",
        ),
        (
            r#" { "a" : [ [ 1 , -2e1 ] , { "b" : true } ] , "c" : { } } "#,
            "a.0.0=1, a.0.1=-20, a.1.b=1",
        ),
        (
            r#"{"a":" 23.5","b":"nan","c":"0x10","d":"5 V","e":"","f":"1,5"}"#,
            "a=23.5, b=fault",
        ),
        (
            r#"{"a":nan,"b":-inf,"c":9.9E37,"d":null}"#,
            "a=fault, b=fault, c=fault, d=fault",
        ),
        (
            r#"{"temp \u00b0C":1,"a\"b":2,"note":"x\\","n":3}"#,
            "temp °C=1, a\"b=2, n=3",
        ),
        (r#"{"a\nb":1,"\ud800":2,"":3,"ok":4}"#, "ok=4"),
        (r#"{"note":"a;$b;","v":1}"#, "v=1"),
        (r#"I (512) app: sent {"v":1}"#, "v=1"),
        ("{\"v\":1}\n{\"v\":2}", "v=1, v=2"),
    ]);
}

#[test]
fn broken_json_is_never_read_as_something_else() {
    check_no_channel(&[
        r#"{"a":1,"b":}"#,
        r#"{"a":1,}"#,
        r#"{"a":1 "b":2}"#,
        r#"{"a":01}"#,
        r#"{"a":1.}"#,
        r#"{"a":12x}"#,
        r#"{"a":1}}"#,
        r#"{"a":[1,2}"#,
        r#"[{"a":1},2]"#,
        "{a:1, b:2}",
        "{'a': 1, 'b': 2}",
        r#"MQT: tele/plug = {"a":1,"b":2"#,
        r#"got {'a': 1, 'b': 2"#,
        r#"1,"inner":{"b":1}"#,
        r#"mp":21.5,"rh":40}"#,
        "{\n  \"inlet\": 18.5,\n  \"cells\": [\n    3.71,\n    3.69\n  ],\n  \"outlet\": {\"temp\": 27}\n",
        "{\n  \"fans\": [\n    {\"rpm\": 1},\n    {\"rpm\": 2}\n",
    ]);
    check(&[("{\"a\":[\nv:2|g\n5", "v=2, ch1=5")]);
}

#[test]
fn a_datagram_is_tried_whole_before_its_lines() {
    assert_eq!(
        Rig::new().send("\u{feff}[\r\n {\"v\": [\r\n  1,\r\n  2\r\n ]}\r\n]\r\n\0\0"),
        "v.0=1, v.1=2"
    );
}

#[test]
fn indented_lines_make_one_document_on_a_stream_too() {
    let document =
        serde_json::json!({ "note": "a \" {", "cells": [3.71, null], "fans": [{ "rpm": 700 }] });
    let pretty = serde_json::to_string_pretty(&document).unwrap();
    let read = "cells.0=3.71, cells.1=fault, fans.0.rpm=700";
    check(&[
        (
            format!("{pretty}\n{pretty}\n  5"),
            &*format!("{read}, {read}, ch1=5"),
        ),
        (
            format!("{}\n{pretty}", pretty.split_once('\n').unwrap().1),
            read,
        ),
        ("[\n  5".into(), "ch1=5"),
        ("{\n\"5\"".into(), "ch1=5"),
        ("  {\n    \"rpm\": 700\n  }\n]".into(), ""),
    ]);

    let mut rig = Rig::new();
    let endless = "  \"k\": 1,\n".repeat(10_000);
    rig.reader.stream(
        &mut rig.framer,
        format!("{{\n{endless}v:1\n").as_bytes(),
        rig.now,
        &mut rig.collected,
    );
    assert_eq!(
        (&*rig.take(), rig.last_reason()),
        ("v=1", Some(Reason::RecordTooLong))
    );
}

#[test]
fn a_source_fixed_to_json_takes_any_json_value() {
    check_with(
        &fixed(Format::Json),
        &[("[1,true]", "0=1, 1=1"), ("2.5", "ch1=2.5"), ("a:1", "")],
    );
}

#[test]
fn name_from_puts_the_values_of_keys_first() {
    let name_from = ["model", "id", "meta.room"].map(String::from).into();
    check_with(
        &ReadOptions {
            name_from,
            ..ReadOptions::default()
        },
        &[
            (
                r#"{"temperature_C":4.2,"id":17,"model":"Demo-TH"}"#,
                "Demo-TH.17.temperature_C=4.2",
            ),
            (
                r#"[{"id":1,"v":5},{"id":"b\/2","v":6},{"v":7}]"#,
                "1.v=5, b/2.v=6, v=7",
            ),
            (
                r#"{"meta":{"room":"lab","id":3},"grid":1}"#,
                "lab.meta.id=3, lab.grid=1",
            ),
        ],
    );
}

#[test]
fn capital_on_and_off_are_numbers() {
    check(&[(r#"{"a":"ON","b":{"c":"OFF"},"d":"on"}"#, "a=1, b.c=0")]);
}

#[test]
fn a_unit_belongs_to_the_value_beside_it() {
    check(&[
        (
            r#"{"Unit":"\u00b0C","n":2,"Value":"21.5"}"#,
            "n=2, Value=21.5 °C",
        ),
        (
            r#"{"p":{"value":1,"max":5,"units":"kW"},"q":{"value":2},"unit":"V"}"#,
            "p.value=1 kW, p.max=5, q.value=2",
        ),
        (r#"{"value":1,"unit":"3"}"#, "value=1, unit=3"),
        (r#"{"value":1,"unit":"pump A"}"#, "value=1"),
        (
            r#"{"value":1,"unit":"a_unit_that_is_far_too_long"}"#,
            "value=1",
        ),
    ]);
}

#[test]
fn words_that_make_no_channel_are_listed() {
    let mut rig = Rig::new();
    for line in [
        r#"{"pump":{"mode":"auto"},"value":1,"ip":"192.0.2.1","url":"a/b","unit":"V"}"#,
        r#"{"pump":{"mode":"Manual"},"v":1}"#,
        r#"{"pump":{"mode":"AUTO"},"broken":"record""#,
        "Door: shut, n: 2",
        "Phase: warming up",
        "Booting up",
    ] {
        rig.send(line);
    }
    assert_eq!(
        format!("{:?}", rig.reader.log().unread_words()),
        r#"{"Door": ["shut"], "Phase": ["warming up"], "pump.mode": ["auto", "Manual"]}"#
    );
    for number in 0..1000 {
        rig.send(format!(r#"{{"Door":"w{number}","k{number}":"x"}}"#));
    }
    let words = rig.reader.log().unread_words();
    assert_eq!((words.len(), words["Door"].len()), (64, 12));
}
