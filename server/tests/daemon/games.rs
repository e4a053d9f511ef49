//! Games through the WebSocket: what interrupts them, and what they outlast.

use serde_json::json;

use crate::support::*;

fn tap(viewer: &mut Viewer, button: &str) {
    viewer.say(json!({ "type": "buttons", "held": [button] }));
    viewer.say(json!({ "type": "buttons", "held": [] }));
}

fn until_game(viewer: &mut Viewer, field: &str, is: bool) {
    viewer.read_until(field, |viewer| viewer.status["game"][field] == is);
}

/// Plays Block Invaders until it has scored, and pauses it. Gives the top row.
fn score_and_pause(viewer: &mut Viewer) -> String {
    viewer.read_until_text("DEMO");
    tap(viewer, "fire");
    until_game(viewer, "playing", true);
    viewer.say(json!({ "type": "buttons", "held": ["fire"] }));
    viewer.read_until("a score", |viewer| {
        viewer.text().starts_with("SCORE 00") && !viewer.text().starts_with("SCORE 00000")
    });
    viewer.say(json!({ "type": "buttons", "held": [] }));
    viewer.say(json!({ "type": "pause" }));
    viewer.read_until_text(": GO ON");
    viewer.text().lines().next().unwrap().to_owned()
}

#[test]
fn an_alarm_outlasts_any_tapping_and_then_the_game_counts_down() {
    let daemon = Daemon::with_config("[[channel]]\nname = 'oil'\nalarm_high = 5");
    let mut viewer = daemon
        .try_viewer("view=game/lander&keys=keyboard", &[])
        .unwrap();
    viewer.read_until_text("Press Space to play");
    tap(&mut viewer, "fire");
    viewer.read_until_text("ESC: AUTOPILOT");
    daemon.send("oil:9");
    viewer.read_until_text("let go of the buttons");
    for button in ["back", "fire", "back", "fire"] {
        tap(&mut viewer, button);
    }
    viewer.say(json!({ "type": "keys", "keys": "gamepad" }));
    viewer.read_until_text("Game paused: A goes on, B leaves");
    tap(&mut viewer, "fire");
    viewer.read_until("the countdown", |viewer| {
        viewer.status["game"]["back"] == "pause"
    });
    viewer.read_until_text("B: AUTOPILOT");
}

#[test]
fn a_game_waits_through_a_lost_link_and_another_view_for_its_own_player() {
    let daemon = Daemon::with_config("");
    let open = |player| {
        daemon
            .try_viewer(&format!("view=game/invaders&player={player}"), &[])
            .unwrap()
    };
    let mut first = open(7);
    let top = score_and_pause(&mut first);
    open(8).read_until_text("DEMO");

    // The daemon has not yet noticed this loss, and has noticed the next.
    let mut second = open(7);
    second.read_until_text(&top);
    until_game(&mut first, "playing", false);
    drop(second);
    until("the loss", || daemon.json("/api/stats")["games"] == 0);
    let mut third = open(7);
    third.read_until_text(&top);

    third.say(json!({ "type": "view", "view": "alarms" }));
    third.read_until("the list", |viewer| viewer.status["game"].is_null());
    third.say(json!({ "type": "view", "view": "game/invaders" }));
    third.read_until_text(&top);
    until_game(&mut third, "paused", true);

    tap(&mut third, "back");
    until_game(&mut third, "playing", false);
    tap(&mut third, "fire");
    third.read_until_text("SCORE 00000");
}

#[test]
fn unknown_keys_are_refused_by_name() {
    let daemon = Daemon::with_config("");
    assert_eq!(daemon.try_viewer("keys=mouse", &[]).err(), Some(400));
    let mut viewer = daemon.viewer("auto");
    viewer.say(json!({ "type": "keys", "keys": "mouse" }));
    viewer.read_until("the refusal", |viewer| {
        viewer
            .refusals
            .iter()
            .any(|reason| reason.contains("gamepad"))
    });
}

#[test]
fn the_best_score_outlives_a_crash() {
    let daemon = Launch::new().args(["--state", "state.json"]).start();
    let top = score_and_pause(&mut daemon.viewer("game/invaders"));
    let high = &top[18..28];
    let saved = || std::fs::read_to_string(daemon.launch.path("state.json")).unwrap_or_default();
    let score = high[5..].trim_start_matches('0');
    until("the save", || {
        saved().contains(&format!("\"invaders\": {score}\n"))
    });
    daemon
        .crash_and_restart()
        .wait_for_text("game/invaders", high);
}

#[cfg(unix)]
#[test]
fn a_clean_stop_saves_a_score_that_is_still_rising() {
    let daemon = Launch::new().args(["--state", "state.json"]).start();
    let mut viewer = daemon.viewer("game/invaders");
    let score = |viewer: &Viewer| viewer.text()[6..11].parse().unwrap_or(0_u64);
    score_and_pause(&mut viewer);
    let first = score(&viewer);
    viewer.say(json!({"type": "resume"}));
    viewer.say(json!({"type": "buttons", "held": ["fire"]}));
    viewer.read_until("a higher score", |viewer| score(viewer) > first);
    let state: serde_json::Value = serde_json::from_str(&daemon.stop().read("state.json")).unwrap();
    assert!(state["high_scores"]["invaders"].as_u64().unwrap() >= score(&viewer));
}
