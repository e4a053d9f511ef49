use std::net::UdpSocket;

use serde_json::json;

use crate::support::{Webhook, until};
use crate::{Device, launch};

#[test]
fn a_weak_cell_reaches_the_phone_through_a_bad_link_and_outlives_a_reboot() {
    // The monitor must find the daemon on the same port after the reboot.
    let port = UdpSocket::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap()
        .port();
    let webhook = Webhook::start();
    let daemon = launch("battery-soak", port, &webhook).start();
    let monitor = Device::start("battery-soak", &daemon, &["--to", &port.to_string()]);

    let start = webhook.next().answer(503);
    assert_eq!(start["event"], "start");
    daemon.wait_for_text("page/pack", "503");
    let stalled = webhook.next();
    assert_eq!(stalled.body["id"], start["id"]);

    daemon.wait_for_range("pack", 50.0, 57.0);
    daemon.wait_for_range("spread", 10.0, 50.0);
    assert_eq!(daemon.channel("phase")["state"], "CHARGE");
    monitor.type_in("weak");
    assert_eq!(daemon.wait_for_alarm("cell.11", "low")["extreme"], 2.45);
    daemon.wait_for_range("spread", 700.0, 1100.0);
    monitor.type_in("ok");
    daemon.wait_for_range("cell.11", 3.0, 3.5);

    // The daemon gives up on the stalled post by itself, and loses nothing that waited behind it.
    let trip = webhook.accept_trip("cell.11");
    assert_eq!(trip["bench"], "Battery soak");
    drop(stalled);

    let daemon = daemon.crash_and_restart();
    let start = std::iter::repeat_with(|| webhook.accept()).find(|post| post["event"] == "start");
    assert_eq!(start.unwrap()["alarms"][0]["channel"], "cell.11");
    daemon.wait_for_range("cell.11", 3.0, 3.5);
    assert_eq!(
        daemon.wait_for_alarm("cell.11", "low")["active"],
        true,
        "it is latched"
    );
    assert_eq!(daemon.post("/api/alarms/ack", json!({})).status, 200);
    until("an empty alarm list", || {
        daemon.json("/api/alarms") == json!([])
    });

    monitor.type_in("probe");
    daemon.wait_for_alarm("temp.0", "fault");
    assert!(daemon.channel("temp.0")["min"].as_f64().unwrap() > 20.0);
    monitor.type_in("silent");
    daemon.wait_for_alarm("pack", "silent");
    webhook.accept_trip("pack");
}
