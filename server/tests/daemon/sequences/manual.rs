//! The example that leads the guide to a production test.

use std::thread::sleep;
use std::time::Duration;

use serde_json::json;

use super::*;

#[test]
fn the_supply_of_the_manual_is_tested_as_it_says() {
    let page = include_str!("../../../../docs/guides/production-test.md");
    let example = page
        .split("```toml\n")
        .nth(1)
        .unwrap()
        .split("```")
        .next()
        .unwrap();
    let device = Device::new();
    let address = device.0.local_addr().unwrap().to_string();
    let daemon = Daemon::with_config(&example.replace("127.0.0.1:9000", &address));
    let request = json!({ "test": "5 V supply", "name": "SN-1", "fields": { "lot": "7" } });
    let id = daemon.post("/api/tests/start", request).json()["id"].clone();
    let question = wait_for("the question", || {
        for _ in 0..20 {
            daemon.send("volts:5");
            sleep(Duration::from_millis(5));
        }
        daemon.json("/api/tests")["running"]["question"]["number"].as_u64()
    });
    daemon.post(
        "/api/tests/answer",
        json!({ "question": question, "yes": true }),
    );

    let run = judged(&daemon, id.as_str().unwrap());
    let measurements = run["measurements"].as_array().unwrap().iter().skip(1);
    let found = Value::from_iter(
        measurements.map(|it| json!([it["name"], it["at"], it["value"], it["unit"]])),
    );
    let output = |at| json!(["output", at, 5.0, "V"]);
    assert_eq!(
        found,
        json!([
            ["ripple", null, 0.0, "V"],
            output(0.5),
            output(1.0),
            output(1.5),
            output(2.0)
        ])
    );
    let loads = [
        "LOAD 0", "LOAD 0.5", "LOAD 1", "LOAD 1.5", "LOAD 2", "LOAD 0",
    ];
    device.expect_only(&[&["ON"][..], &loads, &["OFF"]].concat());
}
