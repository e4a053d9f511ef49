use serde_json::json;

use crate::support::{Webhook, until};
use crate::{Device, launch};

#[test]
fn a_run_is_tared_measured_and_stopped_by_its_current() {
    let daemon = launch("thrust-stand", 0, &Webhook::start()).start();
    let arduino = Device::start("thrust-stand", &daemon, &["--port", "thrust-stand.tty"]);
    until("a second of rows", || {
        daemon.channel("thrust")["count"].as_u64() > Some(80)
    });
    daemon.wait_for_range("thrust", 33.0, 37.0);
    assert_eq!(daemon.channel("efficiency")["value"], 0.0);

    let reply = daemon.post("/api/channels/tare", json!({ "channel": "thrust" }));
    assert_eq!(reply.status, 200, "{}", reply.text());
    daemon.wait_for_range("thrust", -1.0, 1.0);

    daemon.press("Half throttle");
    daemon.wait_for_range("rpm", 6900.0, 7100.0);
    daemon.wait_for_range("thrust", 440.0, 460.0);
    daemon.wait_for_range("efficiency", 5.6, 6.0);
    let channels = daemon.json("/api/channels");
    let field = |name: &str, key: &str| {
        let mut all = channels.as_array().unwrap().iter();
        all.find(|channel| channel["name"] == name).unwrap()[key]
            .as_f64()
            .unwrap()
    };
    assert_eq!(
        field("power", "value"),
        field("volts", "value") * field("amps", "value")
    );
    assert_eq!(
        field("power", "count"),
        field("amps", "count"),
        "one product for each row"
    );

    daemon.press("Full throttle");
    let overload = daemon.wait_for_alarm("amps", "high");
    assert!(overload["extreme"].as_f64().unwrap() > 30.0);
    daemon.wait_for_range("rpm", 0.0, 100.0);

    let daemon = daemon.crash_and_restart();
    daemon.wait_for_range("thrust", -1.0, 1.0);
    assert_eq!(daemon.wait_for_alarm("amps", "high")["acknowledged"], false);

    drop(arduino);
    daemon.wait_for_alarm("thrust", "silent");
    until("stale power", || {
        daemon.channel("power")["quality"] == "stale"
    });
}
