//! The daemon's end of a network panel's link. `firmware/esphome/test` joins it to the real component.

use std::fs;
use std::io::{Cursor, Read, Write};
use std::net::TcpListener;

use blockgauge_gauges::Grid;
use embedded_graphics::pixelcolor::{IntoStorage, Rgb565, Rgb888};
use serde_json::json;

use crate::support::{Daemon, FakePanel, Fault, Launch, until};

const KEY: &str = "correct horse battery";
const BENCH: &str = "
channel = [{ name = '*', min = 0, max = 100, stale_after = '1h' }, { name = 'oil', alarm_high = 10 }]
page = [{ name = 'one', channels = ['rpm'] }, { name = 'two', channels = ['oil'] }]
";
const RIGHT: u8 = 2;
const FIRE: u8 = 8;
const BACK: u8 = 16;

fn start(width: u16, height: u16, keys: &str) -> (Daemon, FakePanel) {
    let panel = FakePanel::listen(KEY, width, height);
    let daemon = Daemon::with_config(&format!("{BENCH}{}{keys}", panel.table()));
    (daemon, panel)
}

/// Waits until the panel equals `/screen.png`, in the middle of margins of the background's colour.
#[track_caller]
fn wait_for_view(daemon: &Daemon, panel: &FakePanel, (width, height): (usize, usize), view: &str) {
    let grid = Grid::fitting(width, height).unwrap();
    let (left, top) = ((width - grid.width()) / 2, (height - grid.height()) / 2);
    until(&format!("{view} on the panel"), || {
        let reply = daemon.get(&format!("/screen.png?view={view}&size={grid}"));
        let mut decoder = png::Decoder::new(Cursor::new(reply.body));
        decoder.set_transformations(png::Transformations::EXPAND);
        let mut rgb = vec![0; 3 * grid.width() * grid.height()];
        decoder.read_info().unwrap().next_frame(&mut rgb).unwrap();
        let picture: Vec<u16> = (rgb.chunks(3))
            .map(|rgb| Rgb565::from(Rgb888::new(rgb[0], rgb[1], rgb[2])).into_storage())
            .collect();
        let shown = panel.pixels();
        let mut expected = vec![shown[0]; shown.len()];
        for (y, line) in picture.chunks(grid.width()).enumerate() {
            expected[(top + y) * width + left..][..line.len()].copy_from_slice(line);
        }
        shown == expected && picture.contains(&shown[0])
    });
}

#[test]
fn the_guides_table_links_a_panel() {
    let guide = include_str!("../../../docs/guides/wifi-panel.md");
    let (_, rest) = guide.split_once("```toml").unwrap();
    let (table, _) = rest.split_once("```").unwrap();
    let panel = FakePanel::listen("the value of panel_key", 320, 240);
    let address = panel.address.to_string();
    let table = table.replace("bench-panel.local:4026", &address);
    assert!(table.contains(&address));
    let daemon = Daemon::with_config(&format!("{BENCH}{table}"));
    daemon.feed("rpm", 40.0);
    wait_for_view(&daemon, &panel, (320, 240), "page/one");
}

#[test]
fn a_panel_of_any_size_equals_the_screen() {
    for (width, height) in [(320, 240), (240, 135), (128, 64)] {
        let (daemon, panel) = start(width, height, "view = 'testcard'");
        let size = (width.into(), height.into());
        wait_for_view(&daemon, &panel, size, "testcard");
        daemon.feed("rpm", 40.0);
        let keys = format!("{}view = 'page/one'", panel.table());
        daemon.save_config(&format!("theme = 'paper'{BENCH}{keys}"));
        until("the new view", || panel.pixels()[0] > 0x8000);
        wait_for_view(&daemon, &panel, size, "page/one");
        assert_eq!(panel.counts().links, 1);
    }
}

#[test]
fn every_fault_ends_in_a_new_link_and_a_true_picture() {
    let (daemon, panel) = start(320, 240, "view = 'page/one'");
    let faults = [
        Fault::Close,
        Fault::Damage,
        Fault::Oversize,
        Fault::Truncate,
        // An empty message, an unknown one, a second size, and buttons with a byte too many.
        Fault::Message(&[]),
        Fault::Message(&[0x83]),
        Fault::Message(&[0x80, 0, 1, 0, 1]),
        Fault::Message(&[0x82, 0, 0]),
    ];
    for (links, fault) in (1..).zip(faults) {
        until("the link", || panel.counts().links >= links);
        panel.cause(fault);
        daemon.feed("rpm", 10.0 * links as f64);
        until("another link", || panel.counts().links > links);
        wait_for_view(&daemon, &panel, (320, 240), "page/one");
    }
    assert!(daemon.log().contains("sent a damaged message"));
}

#[test]
fn a_stalled_panel_delays_nobody_is_named_and_then_gets_the_newest_picture() {
    let (daemon, panel) = start(320, 240, "view = 'page/one'");
    daemon.feed("rpm", 0.0);
    wait_for_view(&daemon, &panel, (320, 240), "page/one");
    panel.stall(true);
    let (before, mut viewer) = (panel.counts(), daemon.viewer("page/one"));
    let mut value = 0.0;
    until("the panel to be named", || {
        value = (value + 7.0) % 100.0;
        daemon.feed("rpm", value);
        daemon.screen("auto").contains("does not")
    });
    viewer.read_until_text("does not");
    panel.stall(false);
    until("another link", || panel.counts().links > before.links);
    assert!(panel.counts().frames - before.frames < 10);
    wait_for_view(&daemon, &panel, (320, 240), "page/one");
}

#[test]
fn its_buttons_turn_pages_and_acknowledge() {
    let (daemon, panel) = start(320, 240, "");
    let shows = |view| wait_for_view(&daemon, &panel, (320, 240), view);
    daemon.feed("rpm", 1.0);
    daemon.feed("oil", 1.0);
    shows("page/one");
    panel.press(RIGHT);
    shows("page/two");
    daemon.feed("oil", 11.0);
    panel.press(BACK);
    shows("alarms");
    let acknowledged = || daemon.json("/api/alarms")[0]["acknowledged"] == true;
    assert!(!acknowledged());
    panel.press(FIRE);
    until("the acknowledgement", acknowledged);
}

#[test]
fn a_panel_whose_buttons_chatter_is_dropped_and_named() {
    let (daemon, panel) = start(320, 240, "view = 'page/one'");
    until("the panel to be named", || {
        (0..200).for_each(|_| panel.press(RIGHT));
        daemon.log().contains("over 100 button changes a second")
    });
    until("another link", || panel.counts().links > 1);
}

#[test]
fn a_saved_bench_file_changes_the_key_or_removes_the_panel() {
    let (daemon, panel) = start(320, 240, "view = 'testcard'");
    wait_for_view(&daemon, &panel, (320, 240), "testcard");
    let table = format!("{}view = 'testcard'", panel.table());
    daemon.save_config(&table.replace(KEY, "another key, as long"));
    daemon.wait_for_text("auto", "has anot");
    assert!(!panel.is_linked());

    daemon.save_config(&table);
    until("another link", || panel.counts().links == 2);
    wait_for_view(&daemon, &panel, (320, 240), "testcard");

    daemon.save_config(BENCH);
    until("the link to close", || !panel.is_linked());
    until("no viewer", || daemon.json("/api/stats")["viewers"] == 0);
    assert!(!daemon.screen("auto").contains("LCD"));
}

#[test]
fn twenty_moving_gauges_fit_sixty_frames_a_second_in_100_kb() {
    let panel = FakePanel::listen(KEY, 320, 240);
    let channels = "channel = [{ name = '*', min = 0, max = 100 }]";
    let daemon = Daemon::with_config(&format!("{channels}\n{}", panel.table()));
    let mut noise = fastrand::Rng::with_seed(1);
    // The gauges are 0.5 Hz sines with 1% noise, which advance by a sixtieth of a second for each frame.
    let mut play = |steps: std::ops::Range<u32>| {
        for step in steps {
            let phase = std::f64::consts::PI * f64::from(step) / 60.0;
            let lines = (0..20).map(|n| {
                let value = 49.0 + 48.0 * (phase + f64::from(n)).sin() + 2.0 * noise.f64();
                format!("gauge{n}:{value:.2}\n")
            });
            let before = panel.counts().frames;
            daemon.send(lines.collect::<String>());
            until("a frame", || panel.counts().frames > before);
        }
        panel.counts()
    };
    let (first, last) = (play(0..10), play(10..130));
    let bytes = (last.bytes - first.bytes) / 120;
    println!(
        "{bytes} bytes a step, in {} frames",
        last.frames - first.frames
    );
    assert!((200..100_000 / 60).contains(&bytes), "{bytes}");
}

#[test]
fn a_panel_that_cannot_be_used_is_named_with_the_cause() {
    let other = FakePanel::listen("another key, as long", 320, 240);
    let tiny = FakePanel::listen(KEY, 128, 32);
    let huge = FakePanel::listen(KEY, 1025, 64);
    let mut cases = vec![
        (other.address, "has another key"),
        (tiny.address, "has 128x32 pixels"),
        (huge.address, "has 1025x64 pixels"),
    ];
    for (start, cause) in [
        ("SSH-2.", "is no Blockgauge panel"),
        ("BGTP\x02\x00", "speaks version 2, not 1"),
        ("BGTP\x01\x01", "is linked to another daemon"),
    ] {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        cases.push((listener.local_addr().unwrap(), cause));
        std::thread::spawn(move || write!(listener.accept().unwrap().0, "{start}{:16}", ""));
    }
    let table = |(address, _): &(_, _)| format!("[[lcd]]\nconnect = '{address}'\nkey = '{KEY}'\n");
    let daemon = Daemon::with_config(&cases.iter().map(table).collect::<String>());
    for (address, cause) in cases {
        until(cause, || {
            daemon.log().contains(&format!("LCD {address} {cause}"))
        });
    }
    assert_eq!(daemon.json("/api/stats")["viewers"], 0);
    assert!(!daemon.log().contains(KEY));
}

#[test]
fn a_peer_without_the_key_gets_neither_the_key_nor_a_picture() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    let _daemon = Daemon::with_config(&format!("[[lcd]]\nconnect = '{address}'\nkey = '{KEY}'"));
    let answers = [(); 2].map(|()| {
        let (mut stream, _) = listener.accept().unwrap();
        write!(stream, "BGTP\x01\x00{:16}", "").unwrap();
        let mut answer = vec![0; 34];
        stream.read_exact(&mut answer).unwrap();
        // The daemon's own proof, sent back, proves nothing.
        stream.write_all(&answer[16..]).unwrap();
        assert_eq!(stream.read(&mut [0]).unwrap(), 0);
        answer
    });
    assert_ne!(answers[0][18..], answers[1][18..]);
}

#[test]
fn the_key_is_in_no_file_or_response() {
    let panel = FakePanel::listen(KEY, 320, 240);
    let file = |title| format!("title = '{title}'\nrecord = 'runs'{BENCH}{}", panel.table());
    let daemon = Launch::new()
        .config(&file("Before"))
        .args(["--setup"])
        .start();
    daemon.post("/api/recording", json!({"active": true}));
    daemon.feed("rpm", 1.0);
    daemon.save_config(&file("After"));
    until("the new title", || {
        daemon.json("/api/bench")["title"] == "After"
    });
    daemon.post("/api/recording", json!({"active": false}));
    let id = daemon.json("/api/runs")[0]["id"].clone();
    // The message about a mistake on the key's line must not quote that line.
    daemon.save_config(&file("After").replace(&format!("{KEY}'"), KEY));
    until("the mistake", || daemon.log().contains("stays in force"));
    let report = format!("/api/runs/{}/report", id.as_str().unwrap());
    let paths = "/api/bench /api/setup /api/stats /api/runs /metrics /screen.txt";
    for path in paths.split(' ').chain([&report[..]]) {
        let reply = daemon.get(path);
        assert!(reply.status == 200 && !reply.text().contains(KEY), "{path}");
    }
    assert_eq!(daemon.get("/bench.toml").status, 404);
    assert!(!daemon.log().contains(KEY));
    let files = daemon.stop().recorded_text();
    assert!(files.contains("After") && !files.contains("[[lcd]]") && !files.contains(KEY));
}

impl Launch {
    /// Returns all the files of the recordings, as one text.
    fn recorded_text(&self) -> String {
        let files = self.recorded("").into_iter().flat_map(fs::read);
        String::from_utf8_lossy(&files.flatten().collect::<Vec<_>>()).into_owned()
    }
}
