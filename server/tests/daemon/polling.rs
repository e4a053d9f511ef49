//! An instrument on a pty that answers only when asked.

use std::io::{BufRead, BufReader, Read, Write};
use std::os::fd::AsFd;
use std::{fs, thread};

use serde_json::json;

use crate::support::{Daemon, Launch, Pty, until};

fn meter(poll: &str) -> (Daemon, Pty) {
    let launch = Launch::new().config(&format!(
        "[[serial]]\npath = 'meter'\n[serial.poll]\n{poll}"
    ));
    let device = Pty::plug(&launch.path("meter"));
    (launch.start(), device)
}

fn queries(device: &Pty) -> impl Iterator<Item = String> {
    BufReader::new(&device.device).lines().map(Result::unwrap)
}

#[test]
fn queries_are_asked_in_turn_and_read_by_name_or_pattern() {
    let (daemon, device) = meter(
        r#"every = "10ms"
        timeout = "60s"
        terminator = ">"
        queries = [{ send = "VOLT?\n", name = "volts" }, { send = "STAT?\n", pattern = 'T(?<temp>\d+)' }]"#,
    );
    let mut queries = queries(&device);
    for round in 1..=3 {
        assert_eq!(queries.next().unwrap(), "VOLT?");
        device.write(format!("+{round}.000E+00\r\n>"));
        assert_eq!(queries.next().unwrap(), "STAT?");
        device.write(format!("OK T2{round}>"));
    }
    daemon.wait_for_value("temp", 23.0);
    let volts = daemon.channel("volts");
    assert_eq!((&volts["value"], &volts["count"]), (&json!(3.0), &json!(3)));
}

#[test]
fn a_late_answer_is_rejected_and_never_lands_on_the_next_channel() {
    let (daemon, device) = meter(
        r#"every = "50ms"
        timeout = "300ms"
        queries = [{ send = "VOLT?\n", name = "volts" }, { send = "CURR?\n", name = "amps" }]"#,
    );
    let answer = |query: &str| device.write(if query == "VOLT?" { "230\n" } else { "2\n" });
    let mut queries = queries(&device);
    let (first, second) = (queries.next().unwrap(), queries.next().unwrap());
    assert_eq!(second, "CURR?");
    daemon.wait_for_detail("meter", "no answer to \"VOLT?");
    answer(&first);
    answer(&second);
    for query in queries {
        answer(&query);
        if daemon.channel_names().len() == 2 {
            break;
        }
    }

    for (name, value) in [("volts", 230.0), ("amps", 2.0)] {
        let channel = daemon.channel(name);
        assert_eq!(
            (&channel["min"], &channel["max"]),
            (&json!(value), &json!(value))
        );
    }
    assert!(daemon.source("meter")["reasons"]["a late or unasked answer"].as_u64() >= Some(2));
}

/// Starts polling `V?` and `A?`, each followed by `end`. The instrument sends `reply`, in which `%`
/// stands for the query and `@` for its reading.
fn supply(end: &'static str, reply: &'static str, readings: [&'static str; 2]) -> (Daemon, Pty) {
    let (daemon, port) = meter(&format!(
        r#"every = "50ms"
        queries = [{{ send = "V?{end}", name = "volts" }}, {{ send = "A?{end}", name = "amps" }}]"#
    ));
    let device = fs::File::from(port.device.as_fd().try_clone_to_owned().unwrap());
    thread::spawn(move || {
        let bytes = BufReader::new(&device).bytes().map_while(Result::ok);
        bytes.filter(u8::is_ascii_uppercase).try_for_each(|letter| {
            let reply = reply.replace('%', &format!("{}?", char::from(letter)));
            let reply = reply.replace('@', readings[usize::from(letter == b'A')]);
            (&device).write_all(reply.as_bytes())
        })
    });
    (daemon, port)
}

#[test]
fn what_surrounds_an_answer_is_passed_over() {
    for (end, reply) in [
        (r"\n", "OK\r@\r=>\r\n"),
        (r"\n", "%\r\n@\r\nSCPI> "),
        (r"\n", "@\n\0\0\0"),
        ("", "@"),
    ] {
        let (daemon, _port) = supply(end, reply, ["12.0", "0.5"]);
        for (name, value) in [("volts", 12.0), ("amps", 0.5)] {
            until(reply, || daemon.channel(name)["count"].as_u64() >= Some(3));
            let channel = daemon.channel(name);
            assert_eq!(
                json!([channel["min"], channel["max"]]),
                json!([value, value])
            );
        }
    }
}

#[test]
fn a_status_that_looks_like_a_reading_gives_no_sample_and_names_the_key() {
    let (daemon, _port) = supply(r"\n", "0\r@\r", ["12.0", "0.5"]);
    daemon.wait_for_detail("meter", "`pattern`");
    assert_eq!(daemon.json("/api/stats")["samples"], 0);
}

#[test]
fn an_answer_may_have_a_unit_or_be_an_overload() {
    let (daemon, _port) = supply(r"\n", "@\n", ["+4.5E+00VDC", "+9.99999999E+37"]);
    daemon.wait_for_value("volts", 4.5);
    until("the overload", || {
        daemon.channel("amps")["quality"] == "fault"
    });
}
