use serde_json::json;

use crate::support::{Webhook, until};
use crate::{Device, launch, measured};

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

    let throttle = |value: u8| {
        daemon.post(
            "/api/commands",
            json!({ "name": "Throttle", "value": value }),
        )
    };
    assert_eq!(throttle(50).status, 200);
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

    assert_eq!(throttle(100).status, 200);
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

#[test]
fn a_sweep_measures_the_thrust_curve_and_stops_the_motor() {
    let daemon = launch("thrust-stand", 0, &Webhook::start()).start();
    let _arduino = Device::start("thrust-stand", &daemon, &["--port", "thrust-stand.tty"]);
    until("a second of rows", || {
        daemon.channel("thrust")["count"].as_u64() > Some(80)
    });
    daemon.post("/api/channels/tare", json!({ "channel": "thrust" }));
    let fields = json!({ "propeller": "10x4.5" });
    let route =
        daemon.start_test(json!({ "test": "Thrust curve", "name": "M-1", "fields": fields }));
    let run = daemon.finish_test(&route);
    assert_eq!(run["verdict"], "pass", "{run:#}");

    // The simulated thrust grows with the square of the throttle.
    let thrusts = measured(&run, "thrust");
    assert_eq!(thrusts.len(), 8);
    for (tenths, thrust) in (1..).zip(thrusts) {
        let expected = 18.0 * f64::from(tenths * tenths);
        assert!(
            (thrust - expected).abs() < 8.0 * f64::from(tenths),
            "{run:#}"
        );
    }
    daemon.wait_for_range("rpm", 0.0, 100.0);
}
