//! An instrument on a pty that answers only when asked.

use std::io::{BufRead, BufReader};

use serde_json::json;

use crate::support::{Daemon, Launch, Pty};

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
