use std::net::TcpListener;

use serde_json::json;

use crate::support::{Launch, until};
use crate::{Device, bench_file, measured};

#[test]
fn a_ramp_goes_on_from_its_setpoint_after_a_crash_and_the_run_passes() {
    let address = TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap();
    let file = bench_file("thermal-chamber")
        .replace("127.0.0.1:5020", &address.to_string())
        .replace("hold = \"20s\"", "hold = \"6s\"")
        .replace("hold = \"10s\"", "hold = \"1s\"")
        .replace("hold = \"15s\"", "hold = \"1s\"");
    let daemon = Launch::new().config(&file).start();
    let _chamber = Device::start(
        "thermal-chamber",
        &daemon,
        &["--port", &address.port().to_string()],
    );
    daemon.wait_for_range("temp", 21.0, 23.0);
    let route = daemon.start_test(json!({ "test": "Heat soak", "name": "PCB-1" }));
    daemon.wait_for_range("wanted", 40.0, 70.0);

    let daemon = daemon.crash_and_restart();
    until("the soak", || {
        daemon.json("/api/tests")["running"]["step"] == "soak"
    });
    let lowest = daemon.channel("wanted")["min"].as_f64().unwrap();
    assert!(lowest > 30.0, "the ramp began again at {lowest}");
    assert_eq!(daemon.channel("running")["min"], 1.0, "it was switched off");

    let run = daemon.finish_test(&route);
    assert_eq!(run["verdict"], "pass", "{run:#}");
    assert!((measured(&run, "temperature")[0] - 70.0).abs() < 0.5);
    daemon.wait_for_value("running", 0.0);
}
