//! The daemon's end of a board's link. `firmware/test` joins it to the real firmware.

use std::fs;
use std::io::Read;
use std::os::fd::AsFd;
use std::path::Path;

use blockgauge_gauges::Grid;
use blockgauge_gauges::link::{BoardMessage, DaemonMessage, Input, Unpacker};
use blockgauge_gauges::wire::{Header, Receiver};
use nix::poll::{PollFd, PollFlags, poll};

use crate::support::{Launch, Pty, until};

/// The least that speaks the link.
pub struct Board {
    pty: Pty,
    unpacker: Unpacker,
    receiver: Receiver,
}

impl Board {
    pub fn plug(path: &Path) -> Self {
        Self {
            pty: Pty::plug(path),
            unpacker: Unpacker::new(),
            receiver: Receiver::new(),
        }
    }

    /// Answers the daemon until its frame has `text`.
    #[track_caller]
    pub fn wait_for_text(&mut self, text: &str) -> Header {
        until(&format!("{text:?} on the board"), || {
            self.answer();
            String::from_utf8_lossy(&self.receiver.frame().codes).contains(text)
        });
        self.receiver.header().unwrap()
    }

    pub fn ask(&self, input: Input) {
        self.pty
            .write(BoardMessage::Input(input).packet(Grid::FULL));
    }

    fn answer(&mut self) {
        if poll(
            &mut [PollFd::new(self.pty.device.as_fd(), PollFlags::POLLIN)],
            0_u8,
        ) != Ok(1)
        {
            return;
        }
        let mut bytes = [0; 4096];
        let count = self.pty.device.read(&mut bytes).unwrap();
        for &byte in &bytes[..count] {
            let Some(message) = self.unpacker.push(byte) else {
                continue;
            };
            let held = self.receiver.header().map(|header| header.number);
            let answer = match DaemonMessage::parse(message) {
                Ok(DaemonMessage::Heartbeat(asked) | DaemonMessage::Query(asked))
                    if held != Some(asked) =>
                {
                    BoardMessage::Missed { asked, held }
                }
                Ok(DaemonMessage::Heartbeat(number) | DaemonMessage::Query(number)) => {
                    BoardMessage::Confirm(number)
                }
                Err(_) => BoardMessage::Confirm(self.receiver.apply(message).unwrap().number),
            };
            self.pty.write(answer.packet(Grid::FULL));
        }
    }
}

pub const TWO_PAGES: &str = "
[[channel]]
name = 'oil'
alarm_high = 10

[[page]]
name = 'one'
channels = ['rpm']

[[page]]
name = 'two'
channels = ['oil']
";

#[test]
fn each_board_has_its_own_view_and_follows_the_file() {
    let file = |view: &str| format!("{TWO_PAGES}\n[[lcd]]\npath = './b'\nview = '{view}'\n");
    let launch = Launch::new()
        .config(&file("page/two"))
        .args(["--lcd", "./a@9600"]);
    let (mut a, mut b) = (
        Board::plug(&launch.path("a")),
        Board::plug(&launch.path("b")),
    );
    let daemon = launch.start();
    daemon.feed("rpm", 1.0);
    a.wait_for_text("1/2");
    b.wait_for_text("2/2");

    fs::write(launch.path("bench.toml"), file("testcard")).unwrap();
    b.wait_for_text("TEST CARD");
    fs::write(launch.path("bench.toml"), TWO_PAGES).unwrap();
    until("one viewer", || {
        a.answer();
        daemon.json("/api/stats")["viewers"] == 1
    });
}

#[test]
fn a_missing_board_is_named_takes_no_seat_and_is_served_once_plugged_in() {
    let daemon = Launch::new().args(["--lcd", "lcd"]).start();
    for title in ["first", "second"] {
        daemon.wait_for_text("auto", "LCD lcd is missing");
        assert_eq!(daemon.json("/api/stats")["viewers"], 0);
        daemon.feed(title, 1.0);
        Board::plug(&daemon.launch.path("lcd")).wait_for_text(title);
    }
}

#[test]
fn a_device_that_does_not_answer_is_named_and_gets_no_frame() {
    let launch = Launch::new().args(["--lcd", "lcd"]);
    let mut pty = Pty::plug(&launch.path("lcd"));
    launch
        .start()
        .wait_for_text("auto", "LCD lcd does not answer");
    let (mut bytes, mut unpacker) = ([0; 4096], Unpacker::new());
    let count = pty.device.read(&mut bytes).unwrap();
    let heard: Vec<_> = bytes[..count]
        .iter()
        .filter_map(|&byte| unpacker.push(byte).map(DaemonMessage::parse))
        .collect();
    assert!(
        !heard.is_empty()
            && heard
                .iter()
                .all(|message| matches!(message, Ok(DaemonMessage::Query(_)))),
        "{heard:?}"
    );
}

#[test]
fn a_view_that_does_not_exist_yet_is_named_and_then_shown() {
    let launch = Launch::new().config("[[lcd]]\npath = './lcd'\nview = 'channel/late'\n");
    let mut board = Board::plug(&launch.path("lcd"));
    let daemon = launch.start();
    board.wait_for_text("LCD has no view \"channel/late\"");
    daemon.feed("late", 1.0);
    board.wait_for_text("40 s");
}

/// Turns a page, visits the alarm list, and acknowledges only the alarm that it has shown.
pub fn use_the_buttons(daemon: &crate::support::Daemon, board: &mut Board) {
    daemon.feed("rpm", 1.0);
    let before = board.wait_for_text("1/2");
    board.ask(Input::Turn(1));
    board.wait_for_text("2/2");

    daemon.feed("oil", 11.0);
    board.ask(Input::Acknowledge(before.last_event));
    board.ask(Input::Back);
    let shown = board.wait_for_text("ALARMS");
    let acknowledged = || daemon.json("/api/alarms")[0]["acknowledged"] == true;
    assert!(shown.alarm && !acknowledged());
    board.ask(Input::Acknowledge(shown.last_event));
    until("the acknowledgement", acknowledged);
    board.ask(Input::Back);
    board.wait_for_text("1/2");
}

#[test]
fn its_buttons_turn_pages_and_acknowledge() {
    let launch = Launch::new().config(TWO_PAGES).args(["--lcd", "lcd"]);
    let mut board = Board::plug(&launch.path("lcd"));
    use_the_buttons(&launch.start(), &mut board);
}

#[test]
fn a_board_shows_a_verdict_until_it_is_pressed() {
    let file = format!("record = 'runs'\n{TWO_PAGES}\n[[lcd]]\npath = './a'\nview = 'page/two'");
    let launch = Launch::new().config(&file);
    let mut board = Board::plug(&launch.path("a"));
    let daemon = launch.start();
    daemon.post(
        "/api/recording",
        serde_json::json!({"active": true, "name": "SN-9"}),
    );
    daemon.feed("oil", 3.0);
    daemon.post("/api/recording", serde_json::json!({"active": false}));
    board.wait_for_text("PASS");
    board.ask(Input::Turn(1));
    board.wait_for_text("oil");
    assert!(!daemon.screen("auto").contains("PASS"));
}
