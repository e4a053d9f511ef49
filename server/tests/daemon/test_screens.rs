//! A running test on the screen, and answering or aborting it from a board or a terminal.

use std::thread::sleep;
use std::time::Duration;

use blockgauge_gauges::link::Input;
use serde_json::{Value, json};

use crate::lcd::Board;
use crate::support::{Daemon, Launch, Tty, until, wait_for};

const BENCH: &str = "
record = 'runs'
public_view = true
idle_after = '1s'

[[channel]]
name = 'oil'
alarm_high = 10
stale_after = '100ms'
max_gap = '1h'

[[test]]
name = 'Lamps'
keep_going = true
step = [
    { name = 'green', ask = 'Is it green?' },
    { name = 'red', ask = 'Is it red?' },
    { name = 'soak', settle = '1h' },
]
";
/// Longer than the pause that must come before an answer.
const PAUSE: Duration = Duration::from_millis(900);

fn start(daemon: &Daemon) {
    let request = json!({ "test": "Lamps", "name": "SN-7" }).to_string();
    let reply = daemon.request(
        "POST",
        "/api/tests/start",
        &[("authorization", "Bearer secret")],
        &request,
    );
    assert_eq!(reply.status, 200, "{}", reply.text());
}

fn step(daemon: &Daemon) -> Value {
    daemon.json("/api/tests")["running"]["step"].take()
}

/// Does `press` after each pause, until the test has left the step `from`. Returns the next step.
fn press_until_past(daemon: &Daemon, from: &str, mut press: impl FnMut()) -> Value {
    wait_for("the next step", || {
        sleep(PAUSE);
        if step(daemon) == from {
            press();
        }
        sleep(PAUSE / 4);
        Some(step(daemon)).filter(|step| step != from)
    })
}

#[test]
fn a_question_covers_the_idle_demo_and_a_game_but_not_the_alarm_row() {
    let daemon = Daemon::with_config(BENCH);
    daemon.feed("oil", 1.0);
    daemon.wait_for_text("auto", "to play");
    let mut player = daemon.viewer("game/lander");
    player.say(json!({ "type": "buttons", "held": ["fire"] }));
    until("the game", || daemon.json("/api/stats")["games"] == 1);

    start(&daemon);
    player.read_until_text("Is it green?");
    assert!(daemon.wait_for_text("auto", "Is it green?").contains("oil"));
    daemon.feed("oil", 11.0);
    for view in [
        "auto",
        "alarms",
        "sources",
        "channel/oil",
        "game/invaders",
        "testcard",
    ] {
        let screen = daemon.screen(view);
        let bottom = screen.lines().last().unwrap();
        assert!(
            screen.contains("Is it green?") && bottom.contains("oil"),
            "{screen}"
        );
    }
}

#[test]
fn a_board_answers_with_right_and_aborts_with_back() {
    let launch = Launch::new().config(BENCH).args(["--lcd", "lcd"]);
    let mut board = Board::plug(&launch.path("lcd"));
    let daemon = launch.start();
    start(&daemon);
    for (from, question, to) in [
        ("green", "Is it green?", "red"),
        ("red", "Is it red?", "soak"),
    ] {
        board.wait_for_text(question);
        // The second press of a double press must not answer the next question.
        let next = press_until_past(&daemon, from, || {
            board.wait_for_text(question);
            board.ask(Input::Turn(1));
            board.ask(Input::Turn(1));
        });
        assert_eq!(next, to);
    }
    board.wait_for_text("3/3 soak");
    // From the alarm list, the presses of an abort leave it and open it again.
    board.ask(Input::Back);
    board.wait_for_text("Back 3 times aborts");
    let next = press_until_past(&daemon, "soak", || {
        (0..3).for_each(|_| board.ask(Input::Back))
    });
    assert!(next.is_null());
    board.wait_for_text("INCOMPLETE");
}

#[test]
fn a_remote_terminal_answers_and_aborts_only_with_the_token() {
    let daemon = Launch::new()
        .config(BENCH)
        .args(["--token", "secret"])
        .start();
    let terminal = |query: &str| {
        let url = format!("http://{}/{query}", daemon.http);
        Tty::run(&daemon.launch.command(["display", &url, "--tty"]), false)
    };
    let (watcher, operator) = (terminal(""), terminal("?token=secret"));
    start(&daemon);
    assert!(!watcher.wait_for_text("Not answered").contains("SN-7"));
    sleep(PAUSE);
    watcher.press("yxxl");
    watcher.wait_for_text("cannot answer");
    watcher.wait_for_text("cannot abort");
    assert_eq!(step(&daemon), "green");

    assert!(operator.wait_for_text("Y: Yes").contains("SN-7"));
    assert_eq!(
        press_until_past(&daemon, "green", || operator.press("y")),
        "red"
    );
    operator.wait_for_text("Is it red?");
    assert!(press_until_past(&daemon, "red", || operator.press("n")).is_null());
    operator.wait_for_text("FAIL");

    start(&daemon);
    operator.wait_for_text("Is it green?");
    assert!(press_until_past(&daemon, "green", || operator.press("xx")).is_null());
    operator.wait_for_text("INCOMPLETE");
}

#[test]
fn the_demos_test_passes() {
    let daemon = Launch::new().args(["--demo"]).start();
    until("the engine", || {
        daemon.channel("rpm")["count"].as_u64() > Some(10)
    });
    let reply = daemon.post("/api/tests/start", json!({ "test": "Power run" }));
    assert_eq!(reply.status, 200, "{}", reply.text());
    let screen = daemon.wait_for_text("auto", "idle speed");
    assert!(
        screen.contains("full pull") && screen.contains("Torque"),
        "{screen}"
    );
    let route = format!("/api/runs/{}", reply.json()["id"].as_str().unwrap());
    let run = wait_for("the verdict", || {
        Some(daemon.get(&route).json()).filter(|run| run["verdict"].is_string())
    });
    assert_eq!(run["verdict"], "pass", "{run:#}");
}
