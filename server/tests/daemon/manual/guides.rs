//! Runs the example that leads each guide, and checks that it does what the guide says.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, UdpSocket};

use serde_json::json;

use super::*;
use crate::lcd::Board;
use crate::support::*;

/// Sends `daemon` the datagram of the page's first `echo`.
fn send_echo(page: &Page, daemon: &Daemon) {
    daemon.send(matches(r#"echo "(.*)" > /dev/udp/127\.0\.0\.1/4025"#, &page.text)[0]);
}

/// Returns the arguments of the first line in `text` that runs `program`.
fn arguments<'a>(program: &str, text: &'a str) -> Vec<&'a str> {
    let line = matches(&format!("(?m)^{program} (.*)"), text)[0];
    line.split(' ').collect()
}

#[test]
fn a_test_runs_each_guide() {
    let server = in_repository("server");
    let sources = ["rs", "py"].map(|extension| files_under(&server.join("tests"), extension));
    let sources = sources.concat().into_iter().map(fs::read_to_string);
    let sources = String::from_iter(sources.map(Result::unwrap));
    for guide in files_under(&in_repository("docs/guides"), "md") {
        let name = format!("guides/{}", guide.file_name().unwrap().display());
        assert!(sources.contains(&name), "no test runs {name}");
    }
}

#[test]
fn the_readme_makes_a_gauge() {
    let daemon = Daemon::start();
    send_echo(&Page::read(in_repository("README.md")), &daemon);
    daemon.wait_for_text("auto", "4250 rpm");
}

#[test]
fn watch_a_bench() {
    let page = Page::named("guides/watch-a-bench.md");
    let daemon = Daemon::with_config(page.blocks("toml")[0]);
    send_echo(&page, &daemon);
    for text in ["ENGINE BENCH", "Speed", "4250", "bar", "3.6"] {
        daemon.wait_for_text("page/engine", text);
    }
    assert_eq!(daemon.channel("cell.2")["settings"]["style"], "column");
}

#[test]
fn connect_an_instrument() {
    let page = Page::named("guides/connect-an-instrument.md");
    let supply = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = supply.local_addr().unwrap().to_string();
    let daemon = Daemon::with_config(&page.blocks("toml")[0].replace("psu.lab:5025", &address));
    let supply = std::thread::spawn(move || {
        let (link, _) = supply.accept().unwrap();
        link.set_read_timeout(Some(PATIENCE)).unwrap();
        for line in BufReader::new(&link).lines().map(Result::unwrap) {
            match &*line {
                "MEAS:VOLT?" => (&link).write_all(b"+1.2E+01\n").unwrap(),
                "MEAS:CURR?" => (&link).write_all(b"0.5\n").unwrap(),
                _ => return line,
            }
        }
        "the end of the connection".to_owned()
    });
    daemon.wait_for_value("volts", 12.0);
    daemon.wait_for_value("amps", 0.5);
    daemon.post("/api/commands", json!({ "name": "Off" }));
    assert_eq!(supply.join().unwrap(), "OUTP OFF");
}

#[test]
fn get_notified() {
    let page = Page::named("guides/get-notified.md");
    let (ntfy, controller) = (Webhook::start(), UdpSocket::bind("127.0.0.1:0").unwrap());
    controller.set_read_timeout(Some(PATIENCE)).unwrap();
    let file = page.blocks("toml")[0]
        .replace("https://ntfy.example.com/bench-2", &ntfy.url)
        .replace(
            "127.0.0.1:9000",
            &controller.local_addr().unwrap().to_string(),
        );
    let daemon = Daemon::with_config(&file);
    let _start = ntfy.accept();
    send_echo(&page, &daemon);
    assert_eq!(
        ntfy.accept(),
        matches("sends `(.*?)` to your phone", &page.text)[0]
    );
    let mut command = [0; 16];
    let length = controller.recv(&mut command).unwrap();
    assert_eq!(&command[..length], b"STOP\n");
}

#[test]
fn check_a_log() {
    let page = Page::named("guides/check-a-log.md");
    let launch = Launch::new()
        .file("oven.csv", page.blocks("csv")[0])
        .file("bench.toml", page.blocks("toml")[0]);
    let outcome = launch.run(&arguments("blockgauge", &page.text));
    assert_eq!(
        (outcome.status, &*outcome.stdout),
        (1, page.blocks("text")[0])
    );
    assert!(launch.read("report.html").contains("FAIL"));
}

#[test]
fn put_it_on_an_lcd() {
    let page = Page::named("guides/lcd.md");
    let launch = Launch::new().config(&page.blocks("toml")[0].replace("/dev/", "./"));
    let mut board = Board::plug(&launch.path("ttyACM0"));
    let daemon = launch.start();
    send_echo(&page, &daemon);
    board.wait_for_text("4250");
}

/// Runs the bench file. `firmware/esphome/test` checks the page's YAML.
#[test]
fn show_it_on_a_wifi_panel() {
    let page = Page::named("guides/wifi-panel.md");
    let file = page.blocks("toml")[0];
    let value = |file, key| matches(&format!(r#"{key} = ["'](.*?)["']"#), file)[0];
    let panel = FakePanel::listen(value(file, "key"), 320, 240);
    let table = panel.table();
    let _daemon =
        Daemon::with_config(&file.replace(value(file, "connect"), value(&table, "connect")));
    until("a picture on the panel", || {
        let pixels = panel.pixels();
        pixels.iter().any(|pixel| *pixel != pixels[0])
    });
}

/// Starts the unit's command line. `.ci/deploy` checks the unit itself, and the nginx file.
#[test]
fn deploy_it_as_a_service() {
    let page = Page::named("guides/deploy.md");
    let unit = in_repository(matches(r" (\S+\.service) /etc/", &page.text)[0]);
    let unit = fs::read_to_string(unit).unwrap();
    let daemon = Launch::new()
        .file("bench.toml", "")
        .variable(
            matches(r#"echo "(\w+)="#, &page.text)[0],
            "0123456789abcdef",
        )
        .args(arguments("ExecStart=blockgauge", &unit))
        .start();
    assert_eq!(daemon.get("/api/channels").status, 401);
    let header = [("Authorization", "Bearer 0123456789abcdef")];
    assert_eq!(
        daemon.request("GET", "/api/channels", &header, "").status,
        200
    );
}

#[test]
fn play_the_games() {
    let page = Page::named("guides/games.md");
    let daemon = Daemon::start();
    let mut viewer = daemon.viewer(matches(r"\?view=([\w/]+)", &page.text)[0]);
    viewer.read_until_text("DEMO");
    viewer.say(json!({ "type": "buttons", "held": ["fire"] }));
    viewer.read_until("the game", |viewer| {
        viewer.status["game"]["playing"] == true
    });
}
