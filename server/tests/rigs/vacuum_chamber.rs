use serde_json::json;

use crate::support::{Webhook, until};
use crate::{Device, launch};

#[test]
fn air_is_an_alarm_only_in_high_vacuum_and_stops_the_pump() {
    let webhook = Webhook::start();
    let daemon = launch("vacuum-chamber", 0, &webhook).start();
    let port = daemon.udp[0].port().to_string();
    let chamber = Device::start(
        "vacuum-chamber",
        &daemon,
        &["--port", "vacuum-chamber.tty", "--to", &port],
    );
    let pump_is = |state: &str| until(state, || daemon.channel("pump")["state"] == state);

    pump_is("OFF");
    daemon.wait_for_range("pressure", 900.0, 1100.0);
    daemon.wait_for_range("water", 4.1, 4.3);
    assert_eq!(daemon.channel("pressure")["disarmed"], true);
    assert_eq!(daemon.json("/api/alarms"), json!([]));

    daemon.press("Pump on");
    pump_is("HIGH VACUUM");
    daemon.wait_for_range("pressure", 1e-7, 1e-5);
    assert_eq!(daemon.channel("pressure")["disarmed"], false);
    assert_eq!(daemon.json("/api/alarms"), json!([]));

    // Nothing has answered the webhook so far, and the command does not wait for it.
    chamber.type_in("leak");
    assert!(
        daemon.wait_for_alarm("pressure", "high")["extreme"]
            .as_f64()
            .unwrap()
            > 1e-3
    );
    pump_is("OFF");
    webhook.next().answer(500);
    webhook.accept_trip("pressure");

    chamber.type_in("wire");
    daemon.wait_for_alarm("water", "fault");
    assert!(daemon.channel("water")["min"].as_f64().unwrap() > 4.0);

    assert_eq!(daemon.post("/api/alarms/ack", json!({})).status, 200);
    chamber.type_in("gauge");
    daemon.wait_for_alarm("pressure", "silent");
    assert!(daemon.channel("pressure")["min"].as_f64().unwrap() > 1e-7);
}
