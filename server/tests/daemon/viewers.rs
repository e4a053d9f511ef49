//! What WebSocket viewers get, and that none can hold up another.

use serde_json::json;

use crate::support::*;

#[test]
fn viewers_in_step_get_the_same_small_differences() {
    let daemon =
        Daemon::with_config("[[channel]]\nname = 'a'\nmin = 0\nmax = 1000\nstale_after = '1h'");
    daemon.feed("a", 111.0);
    let mut viewers = [daemon.viewer("auto"), daemon.viewer("auto")];
    for text in ["111", "222"] {
        daemon.send(format!("a:{text}"));
        viewers
            .iter_mut()
            .for_each(|viewer| viewer.read_until_text(text));
    }
    let [first, second] = viewers
        .each_ref()
        .map(|viewer| viewer.frames.last().unwrap());
    assert_eq!(first, second);
    assert!(
        first.len() * 3 < viewers[0].frames[0].len(),
        "{} bytes",
        first.len()
    );
    assert_eq!(daemon.json("/api/stats")["viewers"], 2);
}

#[test]
fn a_screen_that_does_not_change_costs_heartbeats_and_no_frames() {
    let daemon = Daemon::with_config("[[channel]]\nname = 'a'\nstale_after = '1h'");
    daemon.feed("a", 1.0);
    assert_eq!(daemon.json("/api/stats")["frames"], 0);
    let mut viewer = daemon.viewer("auto");
    viewer.read_until("three heartbeats", |viewer| viewer.heartbeats == 3);
    assert_eq!(daemon.json("/api/stats")["frames"], 1);
}

#[test]
fn a_viewer_that_stops_reading_affects_nobody_and_resumes_with_the_present() {
    let daemon = Daemon::start();
    daemon.feed("a", 0.0);
    let (mut stalled, mut reading) = (daemon.viewer("auto"), daemon.viewer("auto"));
    let mut value = 1000;
    while reading.heartbeats < 6 {
        value += 1;
        daemon.send(format!("a:{value}"));
        reading.read_until_text(&value.to_string());
    }
    daemon.send("a:7777");
    reading.read_until_text("7777");

    stalled.read_until_text("7777");
    assert!(
        stalled.heartbeats <= 4,
        "{} heartbeats went to a viewer that was behind",
        stalled.heartbeats
    );
    let wholes = stalled.frames.iter().filter(|frame| {
        blockgauge_gauges::wire::Receiver::new()
            .apply(frame)
            .is_ok()
    });
    assert!(wholes.count() >= 2);
    assert!(stalled.frames.len() < reading.frames.len());
}

#[test]
fn each_viewer_chooses_and_turns_its_own_view() {
    let daemon = Daemon::with_config(
        "[[page]]\nname = 'x'\nchannels = ['a']\n[[page]]\nname = 'y'\nchannels = ['b']",
    );
    daemon.send("a:1 b:2");
    let (mut turning, mut still) = (daemon.viewer("auto"), daemon.viewer("page/x"));
    turning.read_until("the first page", |viewer| {
        viewer.status["showing"] == "page/x"
    });
    for (message, view, span) in [
        (json!({ "type": "turn", "by": 1 }), "page/y", "40s"),
        (json!({ "type": "turn", "by": 1 }), "auto", "40s"),
        (
            json!({ "type": "view", "view": "channel/b", "span": "1h" }),
            "channel/b",
            "1h",
        ),
        (json!({ "type": "turn", "by": -1 }), "channel/b", "10m"),
    ] {
        turning.say(message);
        turning.read_until(view, |viewer| {
            viewer.status["view"] == view && viewer.status["span"] == span
        });
    }
    still.read_until("two heartbeats", |viewer| viewer.heartbeats == 2);
    assert_eq!(still.status["gauges"][0]["channel"], "a");

    let mut rotating = daemon.try_viewer("view=page/y&rotate=500ms", &[]).unwrap();
    for page in ["page/y", "page/x", "page/y"] {
        rotating.read_until(page, |viewer| viewer.status["showing"] == page);
    }
}

#[test]
fn a_wrong_message_is_refused_with_its_cause_and_the_link_stays() {
    let daemon = Daemon::start();
    let mut viewer = daemon.viewer("testcard");
    viewer.say(json!({ "type": "dance" }));
    viewer.say(json!({ "type": "view", "view": "nothing" }));
    viewer.read_until("two refusals", |viewer| viewer.refusals.len() == 2);
    assert!(
        viewer.refusals[0].contains("dance") && viewer.refusals[1].contains("testcard"),
        "{:?}",
        viewer.refusals
    );
    viewer.receiver = blockgauge_gauges::wire::Receiver::new();
    viewer.say(json!({ "type": "whole" }));
    viewer.read_until("a whole frame", |viewer| viewer.receiver.header().is_some());
}

#[test]
fn a_player_has_a_game_of_their_own_which_data_does_not_end() {
    let daemon = Daemon::with_config("idle_after = '100ms'");
    let (mut player, mut watcher) = (daemon.viewer("auto"), daemon.viewer("auto"));
    player.read_until("the demo", |viewer| viewer.status["showing"] == "demo");
    player.say(json!({ "type": "buttons", "held": ["fire"] }));
    player.read_until("the game", |viewer| {
        viewer.status["game"]["playing"] == true
    });

    daemon.send("a:1234");
    watcher.read_until_text("1234");
    assert_eq!(daemon.json("/api/stats")["games"], 1);
    player.say(json!({ "type": "buttons", "held": ["back"] }));
    player.read_until_text("1234");
    assert_eq!(daemon.json("/api/stats")["games"], 0);
}

#[test]
fn a_viewer_waits_for_its_channel_or_page_with_the_bottom_row_live() {
    let daemon = Daemon::with_config("[[channel]]\nname = 'oil'\nalarm_high = 5");
    let mut channel = daemon
        .try_viewer("view=channel/rpm&wait=true", &[])
        .unwrap();
    let mut page = daemon.try_viewer("view=page/other&wait=true", &[]).unwrap();
    daemon.send("oil:9");
    for viewer in [&mut channel, &mut page] {
        viewer.read_until_text("Waiting for the");
        viewer.read_until("the alarm", |viewer| {
            viewer.text().lines().last().unwrap().contains("oil")
        });
    }
    daemon.send("rpm:1");
    channel.read_until("rpm", |viewer| viewer.status["showing"] == "channel/rpm");
    daemon.post("/api/channels/forget", json!({ "channel": "rpm" }));
    channel.read_until("the wait", |viewer| viewer.status["showing"] == "waiting");
    assert_eq!(daemon.try_viewer("view=no&wait=true", &[]).err(), Some(404));
}

#[test]
fn each_viewer_rotates_from_its_own_last_choice() {
    let page = |name| format!("[[page]]\nname = '{name}'\nchannels = ['{name}']\n");
    let daemon = Daemon::with_config(&["x", "y", "z"].map(page).concat());
    daemon.feed("x", 1.0);
    daemon.feed("y", 1.0);
    daemon.feed("z", 1.0);
    let open = || daemon.try_viewer("view=page/x&rotate=1s", &[]).unwrap();
    let mut first = open();
    first.read_until("y", |viewer| viewer.status["showing"] == "page/y");
    let mut second = open();
    second.read_until("a status", |viewer| !viewer.status.is_null());
    assert_eq!(second.status["showing"], "page/x");

    first.say(json!({ "type": "view", "view": "page/x" }));
    first.read_until("another page", |viewer| {
        viewer.status["showing"] != "page/y"
    });
    assert_eq!(first.status["showing"], "page/x");
}

#[test]
fn a_wrong_query_is_answered_in_plain_words() {
    let daemon = Daemon::start();
    let error = |query| daemon.get(&format!("/screen.txt?{query}")).json()["error"].clone();
    assert_eq!(
        error("rotate=15"),
        "rotate: write a time with its unit, such as 15s or 2m"
    );
    assert_eq!(
        error("span=5m"),
        "span: there is no `5m`, expected one of `40s`, `10m`, `1h`, `24h`, `7d`"
    );
}

#[test]
fn shelving_and_forgetting_end_no_alarm_that_their_sender_has_not_seen() {
    let daemon = Daemon::with_config("[[channel]]\nname = 'a'\nwarn_high = 5\nalarm_high = 8");
    daemon.feed("a", 6.0);
    let seen = daemon.json("/api/alarms")[0]["event"].clone();
    daemon.feed("a", 9.0);
    let shelve = |up_to| json!({ "channel": "a", "for": "1h", "up_to": up_to });
    assert_eq!(daemon.post("/api/alarms/shelve", shelve(&seen)).status, 409);
    let forget = json!({ "channel": "a", "up_to": seen });
    assert_eq!(daemon.post("/api/channels/forget", forget).status, 409);
    let alarm = &daemon.json("/api/alarms")[0];
    assert_eq!(alarm["acknowledged"], false);
    assert_eq!(
        daemon
            .post("/api/alarms/shelve", shelve(&alarm["event"]))
            .status,
        200
    );
}

#[test]
fn a_trend_downloads_under_its_channels_name() {
    let daemon = Daemon::start();
    daemon.send(r#"{"Öl/\"in\"": 1}"#);
    daemon.wait_for_value("Öl/\"in\"", 1.0);
    let reply = daemon.get("/api/trend.csv?span=1h&channel=%C3%96l/%22in%22");
    let header = reply.headers["content-disposition"].to_str().unwrap();
    assert!(
        header.starts_with("attachment; filename=\"Ol__in_-1h-2"),
        "{header}"
    );
}

#[test]
fn the_welcomes_own_line_gives_a_moving_gauge_with_a_unit() {
    let daemon = Daemon::start();
    let line = daemon.json("/api/bench")["to_try"][0][1].clone();
    let mut sender = std::process::Command::new("sh")
        .args(["-c", &format!("exec {}", line.as_str().unwrap())])
        .spawn()
        .unwrap();
    let has_moved = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
        until("a moving gauge", || {
            daemon.json("/api/channels")[0]["max"].as_f64() > Some(50.0)
        });
    }));
    sender.kill().unwrap();
    sender.wait().unwrap();
    assert!(has_moved.is_ok());
    assert_eq!(daemon.channel("Speed")["unit"], "rpm");
}
