use serde_json::{Value, json};

use crate::support::{Daemon, Launch, until};
use crate::{Device, bench_file, measured};

/// Tests one unit with this defect, and checks that it is left switched off.
fn test_unit(defect: &str) -> (Daemon, Value) {
    let daemon = Launch::new().config(&bench_file("end-of-line")).start();
    let fixture = Device::start("end-of-line", &daemon, &["--port", "end-of-line.tty"]);
    fixture.type_in(defect);
    until("the fixture", || {
        daemon.channel("volts")["count"].as_u64() > Some(20)
    });
    let fields = json!({ "operator": "Ada", "lot": "7" });
    let route =
        daemon.start_test(json!({ "test": "5 V supply", "name": "SN-1", "fields": fields }));
    let run = daemon.finish_test(&route);
    daemon.wait_for_range("amps", -0.01, 0.01);
    daemon.wait_for_range("volts", -0.1, 0.1);
    (daemon, run)
}

#[test]
fn a_good_unit_passes() {
    let (daemon, run) = test_unit("ok");
    assert_eq!(run["verdict"], "pass", "{run:#}");
    assert_eq!(run["fields"], json!({ "operator": "Ada", "lot": "7" }));
    let outputs = measured(&run, "output");
    assert_eq!(outputs.len(), 4);
    for (amps, volts) in [0.5, 1.0, 1.5, 2.0].into_iter().zip(outputs) {
        assert!((volts - (5.02 - 0.03 * amps)).abs() < 0.02, "{run:#}");
    }
    daemon.wait_for_text("auto", "PASS");
}

#[test]
fn each_defect_fails_for_its_own_reason() {
    std::thread::scope(|scope| {
        for (defect, reason) in [
            ("dead", "timed out"),
            ("leak", "alarm_high 0.01"),
            ("ripple", "ripple"),
            ("sag", "load at 2"),
            ("unlimited", "alarm_high 3"),
        ] {
            scope.spawn(move || {
                let (_, run) = test_unit(defect);
                assert_eq!(run["verdict"], "fail", "{run:#}");
                assert!(run["reason"].as_str().unwrap().contains(reason), "{run:#}");
            });
        }
    });
}
