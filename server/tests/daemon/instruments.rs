//! The manual's bench files for instruments, against stand-ins for those instruments.

use std::io::{BufRead, BufReader, Write};
use std::{fs, thread};

use serde_json::json;

use crate::support::*;

/// The example called `name`, with its ports in the daemon's own folder.
fn example(name: &str) -> Launch {
    let text = fs::read_to_string(format!(
        "{}/../docs/examples/{name}",
        env!("CARGO_MANIFEST_DIR")
    ))
    .unwrap();
    Launch::new().config(&text.replace("/dev/", "./").replace(":1433", ":0"))
}

/// Answers each line that the daemon sends, until the daemon has ended and `port` is unplugged.
fn answer(port: &Pty, mut reply: impl FnMut(&str) -> &'static str + Send + 'static) {
    let device = fs::File::from(
        std::os::fd::AsFd::as_fd(&port.device)
            .try_clone_to_owned()
            .unwrap(),
    );
    thread::spawn(move || {
        let mut queries = BufReader::new(&device).lines().map_while(Result::ok);
        queries.try_for_each(|query| write!(&device, "{}\r\n", reply(&query)))
    });
}

fn wait_for_fault(daemon: &Daemon, name: &str) {
    until(&format!("a fault on {name}"), || {
        daemon.channel(name)["quality"] == "fault"
    });
}

#[test]
fn scales() {
    let launch = example("scale.toml");
    let (bench, balance) = (
        Pty::plug(&launch.path("ttyUSB0")),
        Pty::plug(&launch.path("ttyUSB1")),
    );
    let mut replies = ["S D      -1.50 g", "S I", "S S      25.03 g"].into_iter();
    answer(&balance, move |query| {
        if query == "SI" {
            replies.next().unwrap_or("S +")
        } else {
            "ES"
        }
    });
    let daemon = launch.start();

    bench.write("US,-00001.20  g\r\nST,+00056.78  g\r\n");
    daemon.wait_for_value("bench.mass", 56.78);
    bench.write("OL,+99999.99  g\r\n");
    for (name, min, max) in [("bench.mass", -1.2, 56.78), ("balance.mass", -1.5, 25.03)] {
        wait_for_fault(&daemon, name);
        let mass = daemon.channel(name);
        assert_eq!(
            json!([mass["min"], mass["max"], mass["unit"]]),
            json!([min, max, "g"])
        );
    }
}

#[test]
fn a_polled_scpi_meter() {
    let launch = example("scpi-meter.toml");
    let meter = Pty::plug(&launch.path("ttyUSB0"));
    answer(&meter, |query| match query {
        "MEAS:VOLT:DC?" => "+4.99870000E+00",
        "MEAS:CURR:DC?" => "+9.90000000E+37",
        _ => "-113,\"Undefined header\"",
    });
    let daemon = launch.start();
    daemon.wait_for_value("volts", 4.9987);
    wait_for_fault(&daemon, "amps");
}

#[test]
fn rtl_433() {
    let daemon = example("rtl_433.toml").start();
    for (id, degrees, battery) in [(17, -4.2, 1), (203, 21.5, 0)] {
        let event = json!({ "time": "2024-03-01 10:00:00", "model": "Nexus-TH", "id": id, "battery_ok": battery, "temperature_C": degrees });
        daemon.send(format!(
            "<165>1 2024-03-01T10:00:00Z bench rtl_433 - - - {event}"
        ));
        daemon.wait_for_value(&format!("Nexus-TH.{id}.temperature_C"), degrees);
    }
    assert_eq!(daemon.json("/api/stats")["channels"], 4);
    assert_eq!(daemon.channel("Nexus-TH.17.temperature_C")["unit"], "°C");
    assert_eq!(
        daemon.json("/api/alarms")[0]["channel"],
        "Nexus-TH.203.battery_ok"
    );
}
