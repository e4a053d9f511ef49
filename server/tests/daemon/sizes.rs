//! Screens below 40 × 25.

use serde_json::json;

use crate::support::*;

const BENCH: &str = r#"
idle_after = "1s"

[[channel]]
name = "c{1..5}"
stale_after = "never"
max = 10
alarm_high = 8

[[page]]
name = "cells"
channels = ["c*"]

[[page]]
name = "tune"
trend = ["c1", "c2"]
"#;

#[test]
fn each_size_has_pages_of_its_own() {
    let daemon = Daemon::with_config(BENCH);
    daemon.send("c1:1\nc2:2\nc3:3\nc4:4\nc5:9\n");
    daemon.wait_for_value("c5", 9.0);
    let (mut full, mut small) = (daemon.viewer("auto"), daemon.viewer("auto&size=16x8"));
    full.read_until_text("c5");
    small.read_until_text("ALARM c5 9");
    assert_eq!(full.status["pages"], json!(["cells", "tune"]));
    assert_eq!(
        small.status["pages"],
        json!(["cells", "cells-2", "tune", "tune-2"])
    );
    assert_eq!(
        (full.status.get("size"), &small.status["size"]),
        (None, &json!("16x8"))
    );
    assert!(small.text().lines().nth(7).unwrap().contains("ALARM c5 9"));

    small.say(json!({ "type": "turn", "by": 1 }));
    small.read_until_text("c4");
    assert_eq!(small.status["showing"], "page/cells-2");
    assert_eq!(daemon.get("/screen.txt?view=page/cells-2").status, 404);

    let second_trace = daemon.screen("page/tune-2&size=16x8");
    assert_eq!(
        Vec::from_iter(second_trace.lines().map(|row| row.chars().count())),
        [16; 8]
    );
    assert!(
        second_trace.contains("c2") && !second_trace.contains("c1"),
        "{second_trace}"
    );
}

#[test]
fn a_small_screen_keeps_its_page_while_a_full_one_plays() {
    let daemon =
        Daemon::with_config("idle_after = '1s'\n[[channel]]\nname = 'a'\nstale_after = '100ms'");
    daemon.feed("a", 1.0);
    daemon.wait_for_text("auto", "Press fire");
    let mut small = daemon.viewer("auto&size=30x16");
    small.read_until_text("stale");
    assert_eq!(small.status["game"], json!(null));
    daemon.wait_for_text("game/lander&size=30x16", "40x25");
}

#[test]
fn a_wrong_size_is_refused_with_the_limits() {
    let daemon = Daemon::start();
    for size in ["15x8", "41x25", "30", "30x16x2", ""] {
        let reply = daemon.get(&format!("/screen.png?size={size}"));
        assert_eq!(reply.status, 400);
        assert!(
            reply.text().contains("from 16x8 to 40x25"),
            "{}",
            reply.text()
        );
    }
}
