//! A value's way from a sender to the screen.

use std::io::Write;

use serde_json::json;

use crate::support::*;

#[test]
fn it_welcomes_and_then_shows_what_is_sent() {
    let daemon = Daemon::start();
    assert!(
        daemon
            .screen("")
            .contains(&daemon.udp[0].port().to_string())
    );
    daemon.send("Speed: 4250 rpm");
    let screen = daemon.wait_for_text("auto", "4250 rpm");
    assert!(
        screen.lines().map(|line| line.chars().count()).eq([40; 25]),
        "{screen}"
    );

    let channel = daemon.channel("Speed");
    let fields =
        ["value", "unit", "min", "max", "count", "quality"].map(|field| channel[field].clone());
    assert_eq!(
        json!(fields),
        json!([4250.0, "rpm", 4250.0, 4250.0, 1, "good"])
    );
    let screen = daemon.json("/api/screen");
    assert_eq!(
        ["codes", "colors", "charset"].map(|field| screen[field].as_array().unwrap().len()),
        [1000, 1000, 2048]
    );
}

#[cfg(target_os = "linux")]
#[test]
fn udp_serial_and_standard_input_feed_it_at_once() {
    let launch = Launch::new().args(["--stdin", "--serial", "port@9600"]);
    let pty = Pty::plug(&launch.path("port"));
    let mut daemon = launch.start();
    daemon.stdin().write_all(b"piped=1\n").unwrap();
    pty.write("wired:2\r\n");
    daemon.feed("sent", 3.0);
    daemon.wait_for_value("piped", 1.0);
    daemon.wait_for_value("wired", 2.0);
    assert_eq!(daemon.json("/api/stats")["samples"], 3);
}

#[test]
fn an_unreadable_record_is_counted_with_its_reason_and_its_neighbours_are_read() {
    let daemon = Daemon::start();
    daemon.send("a:1\n{\"cut\":\nb:2");
    daemon.wait_for_value("b", 2.0);
    let stats = daemon.json("/api/stats");
    assert_eq!(
        (&stats["samples"], &stats["rejected"]),
        (&json!(2), &json!(1))
    );
    let reject = &stats["sources"][0]["rejects"][0];
    assert!(
        reject["reason"]
            .as_str()
            .unwrap()
            .to_lowercase()
            .contains("json"),
        "{reject}"
    );
}

#[test]
fn the_picture_is_a_png_at_any_whole_scale() {
    let daemon = Daemon::start();
    let size = |query| {
        let body = daemon
            .get(&format!("/screen.png?view=testcard{query}"))
            .body;
        png::Decoder::new(std::io::Cursor::new(body))
            .read_info()
            .unwrap()
            .info()
            .size()
    };
    assert_eq!([size(""), size("&scale=3")], [(320, 200), (960, 600)]);
    for scale in ["0", "13", "big"] {
        assert_eq!(
            daemon.get(&format!("/screen.png?scale={scale}")).status,
            400
        );
    }
}

#[test]
fn a_plain_request_for_the_socket_is_told_why_in_json() {
    let reply = Daemon::start().get("/ws");
    assert_eq!(reply.status, 400);
    assert!(reply.json()["error"].as_str().unwrap().contains("upgrade"));
}

#[test]
fn an_unknown_view_is_a_404_that_lists_the_views() {
    let daemon = Daemon::start();
    daemon.feed("rpm", 1.0);
    for view in ["nothing", "page/2", "channel/amps", "game/chess"] {
        let reply = daemon.get(&format!("/screen.txt?view={view}"));
        assert_eq!(reply.status, 404);
        assert_eq!(
            daemon.try_viewer(&format!("view={view}"), &[]).err(),
            Some(404)
        );
        let views = reply.json()["views"].as_array().unwrap().clone();
        assert!(views.contains(&json!("channel/rpm")) && views.contains(&json!("page/1")));
        assert!(
            views
                .iter()
                .all(|view| daemon.screen(view.as_str().unwrap()).lines().count() == 25)
        );
    }
}

#[test]
fn the_demo_is_a_running_engine() {
    let daemon = Launch::new().args(["--demo"]).start();
    until("power from torque and speed", || {
        daemon.channel("power")["value"].as_f64() > Some(1.0)
    });
    assert_eq!(
        daemon
            .post("/api/commands", json!({ "name": "Full throttle" }))
            .status,
        200
    );
    until("full throttle", || {
        daemon.channel("throttle")["value"] == 100.0
    });
    assert!(
        daemon.channel("rpm")["count"].as_u64() < Some(24 * 60),
        "that was the cycle's own pull"
    );
}

#[test]
fn simulate_feeds_a_daemon() {
    let daemon = Daemon::start();
    let mut simulator = blockgauge()
        .args(["simulate", "--to", &daemon.udp[0].to_string()])
        .spawn()
        .unwrap();
    let unit = wait_for("the oil", || {
        daemon.channel("oil.pressure")["unit"]
            .as_str()
            .map(str::to_owned)
    });
    simulator.kill().unwrap();
    simulator.wait().unwrap();
    assert_eq!(unit, "bar");
}
