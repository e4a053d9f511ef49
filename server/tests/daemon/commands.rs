//! Commands to a UDP address and to a serial port, from a button and from an alarm.

use std::net::UdpSocket;

use serde_json::json;

use crate::support::{Daemon, PATIENCE, Reply, until};

const STOP_ON_ALARM: &str =
    "[[channel]]\nname = 'rpm'\nwarn_high = 50\nalarm_high = 100\non_alarm = 'Stop'\n";

fn stop_command(to: impl std::fmt::Display) -> String {
    format!("[[command]]\nname = 'Stop'\nto = '{to}'\nsend = \"STOP\\r\\n\"\n")
}

fn device() -> UdpSocket {
    let device = UdpSocket::bind("127.0.0.1:0").unwrap();
    device.set_read_timeout(Some(PATIENCE)).unwrap();
    device
}

fn next_datagram(device: &UdpSocket) -> String {
    let mut bytes = [0; 64];
    let length = device.recv(&mut bytes).unwrap();
    String::from_utf8(bytes[..length].into()).unwrap()
}

fn press(daemon: &Daemon, name: &str) -> Reply {
    daemon.post("/api/commands", json!({ "name": name }))
}

#[test]
fn a_datagram_goes_or_the_button_says_why_not() {
    let device = device();
    let daemon = Daemon::with_config(&stop_command(device.local_addr().unwrap()));
    assert_eq!(press(&daemon, "Stop").status / 100, 2);
    assert_eq!(next_datagram(&device), "STOP\r\n");

    // The port stays ours, and takes nothing from the daemon.
    device.connect(device.local_addr().unwrap()).unwrap();
    let reply = press(&daemon, "Stop");
    assert!(
        reply.status >= 400 && reply.text().contains("nothing listens"),
        "{}",
        reply.text()
    );
}

#[test]
fn a_one_sample_alarm_sends_its_command_and_a_warning_does_not() {
    let device = device();
    let address = device.local_addr().unwrap();
    let mark = format!("[[command]]\nname = 'Mark'\nto = '{address}'\nsend = 'MARK'\n");
    let daemon = Daemon::with_config(&format!("{STOP_ON_ALARM}{}{mark}", stop_command(address)));
    daemon.feed("rpm", 60.0);
    press(&daemon, "Mark");
    assert_eq!(next_datagram(&device), "MARK");

    daemon.send("rpm:101\nrpm:0");
    assert_eq!(next_datagram(&device), "STOP\r\n");
}

#[test]
fn a_save_that_adds_a_limit_with_the_first_command_sends_it_for_the_present_value() {
    let device = device();
    let daemon = Daemon::with_config("[[channel]]\nname = 'rpm'\nstale_after = 'never'\n");
    daemon.feed("rpm", 200.0);
    let command = stop_command(device.local_addr().unwrap());
    daemon.save_config(&format!("{STOP_ON_ALARM}stale_after = 'never'\n{command}"));
    until("the alarm", || {
        daemon.send("rpm:200");
        daemon.json("/api/alarms") != json!([])
    });
    assert_eq!(next_datagram(&device), "STOP\r\n");
}

#[test]
fn a_command_is_sent_for_a_trip_that_a_flood_of_events_buries() {
    let device = device();
    let flapping = "[[channel]]\nname = 'f'\nalarm_high = 1\n";
    let daemon = Daemon::with_config(&format!(
        "{STOP_ON_ALARM}{flapping}{}",
        stop_command(device.local_addr().unwrap())
    ));
    let flood = format!("f{}|g\n", ":2:0".repeat(200)).repeat(60);
    daemon.send(format!("rpm:101|g\nrpm:0|g\n{flood}"));
    assert_eq!(next_datagram(&device), "STOP\r\n");
}

#[test]
fn an_alarms_command_that_fails_is_on_the_bottom_row_until_the_alarm_is_acknowledged() {
    let daemon = Daemon::with_config(&format!(
        "[[serial]]\nname = 'esc'\npath = 'missing'\n{STOP_ON_ALARM}{}",
        stop_command("esc")
    ));
    let bottom_row = || daemon.screen("auto").lines().last().unwrap().to_lowercase();
    daemon.send("rpm:101\nrpm:0");
    until("the failure", || bottom_row().contains("stop not sent"));
    daemon.post("/api/alarms/ack", json!({}));
    until("the next most urgent thing", || {
        bottom_row().contains("lost")
    });
}

#[cfg(target_os = "linux")]
#[test]
fn a_command_reaches_a_port_unless_it_is_released_or_unplugged() {
    use std::io::Read;

    use crate::support::{Launch, Pty};

    let launch = Launch::new().config(&format!(
        "[[serial]]\nname = 'esc'\npath = 'port'\n{}",
        stop_command("esc")
    ));
    let device = Pty::plug(&launch.path("port"));
    let daemon = launch.start();
    assert_eq!(press(&daemon, "Stop").status / 100, 2);
    let mut sent = [0; 6];
    (&device.device).read_exact(&mut sent).unwrap();
    assert_eq!(&sent, b"STOP\r\n");

    daemon.post("/api/sources/release", json!({"source": "esc"}));
    assert!(press(&daemon, "Stop").text().contains("esc is released"));
    drop(device);
    daemon.post("/api/sources/take", json!({"source": "esc"}));
    assert!(
        press(&daemon, "Stop")
            .text()
            .contains("esc is not connected")
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_save_that_adds_a_limit_with_its_commands_port_sends_the_command() {
    use std::io::Read;

    use crate::support::Pty;

    let daemon = Daemon::with_config("[[channel]]\nname = 'rpm'\nstale_after = 'never'\n");
    let device = Pty::plug(&daemon.launch.path("port"));
    daemon.feed("rpm", 200.0);
    daemon.save_config(&format!(
        "[[serial]]\nname = 'esc'\npath = 'port'\n{STOP_ON_ALARM}stale_after = 'never'\n{}",
        stop_command("esc")
    ));
    until("the command", || {
        daemon.send("rpm:200");
        daemon.log().contains("sent Stop")
    });
    let mut sent = [0; 6];
    (&device.device).read_exact(&mut sent).unwrap();
    assert_eq!(&sent, b"STOP\r\n");
}
