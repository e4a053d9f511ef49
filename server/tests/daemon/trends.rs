//! Trend pages and functions that remember: live, after a restart, and replayed.

use serde_json::json;

use crate::support::*;

const BENCH: &str = r#"
[[udp]]
listen = "127.0.0.1:0"
time = { field = "t", unit = "ms" }

[[channel]]
name = "amps"
stale_after = "never"

[[channel]]
name = "charge"
expr = "integral(amps)"

[[channel]]
name = "highest"
expr = "max_over(amps, '1h')"

[[page]]
name = "tune"
trend = ["amps", "charge"]
span = "50ms"
trigger = "amps > 3000"
"#;

/// Sends `values` of `amps` in one batch, a millisecond apart on the sender's clock.
fn send(daemon: &Daemon, first_millis: u32, values: &[u32]) {
    let record = |(t, amps)| format!("{{\"t\":{t},\"amps\":{amps}}}\n");
    daemon.send((first_millis..).zip(values).map(record).collect::<String>());
    daemon.wait_for_value("amps", values[values.len() - 1].into());
}

fn value(daemon: &Daemon, name: &str) -> f64 {
    daemon.channel(name)["value"].as_f64().unwrap()
}

#[test]
fn a_take_that_starts_while_an_integral_is_under_way_replays_the_same() {
    let daemon = Daemon::with_config(&format!("record = {{ dir = 'runs' }}\n{BENCH}"));
    daemon.post("/api/recording", json!({ "active": false }));
    send(&daemon, 0, &[0, 9000, 1000]);
    daemon.post("/api/recording", json!({ "active": true }));
    send(&daemon, 3, &[1000, 5000, 2000]);
    let figures = |daemon: &Daemon| ["charge", "highest"].map(|name| value(daemon, name));
    let live = figures(&daemon);
    assert!(live[0] >= 16.0 && live[1] == 9000.0, "{live:?}");
    daemon.wait_for_text("page/tune", "HELD");
    daemon.wait_until_written(3);

    let replay = daemon.stop().replay(&["runs"]);
    replay.seek_to_end();
    assert_eq!(figures(&replay), live);
    let screen = replay.wait_for_text("page/tune", "HELD");
    assert!(screen.contains("-12.5 ms"), "{screen}");
}

#[cfg(unix)]
#[test]
fn an_integral_outlives_a_restart_until_it_is_reset() {
    let daemon = Daemon::with_config(BENCH);
    until("a past for the batch to lie in", || {
        daemon.json("/api/stats")["uptime_ms"].as_u64() > Some(100)
    });
    send(&daemon, 0, &[0, 2000, 4000]);
    assert_eq!(value(&daemon, "charge"), 4.0);

    let daemon = daemon.stop().start();
    assert!(daemon.channel("charge")["value"].is_null());
    send(&daemon, 0, &[1000]);
    assert_eq!(value(&daemon, "charge"), 4.0);
    daemon.post("/api/channels/reset", json!({ "channel": "charge" }));
    assert_eq!(value(&daemon, "charge"), 0.0);

    let daemon = daemon.stop().start();
    send(&daemon, 0, &[1000]);
    assert_eq!(value(&daemon, "charge"), 0.0);
}
