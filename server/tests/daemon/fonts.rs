//! A user's font, from the bench file to every kind of view.

use serde_json::json;

use crate::support::*;

#[test]
fn a_font_replaces_the_letters_of_gauges_and_games_and_a_wrong_one_is_explained() {
    let launch = Launch::new().config("font = 'set.64c'");
    let (bench_file, sheet) = (launch.path("bench.toml"), launch.path("sheet.png"));
    std::fs::write(launch.path("set.64c"), [0x5a; 2050]).unwrap();
    std::fs::write(launch.path("short.64c"), [0; 1000]).unwrap();
    let daemon = launch.start();
    daemon.feed("rpm", 4250.0);
    let has_striped_letters = |view: &str| {
        let screen = daemon.json(&format!("/api/screen?view={view}"));
        screen["charset"].as_array().unwrap()[8 * usize::from(b'A')..][..8] == vec![json!(0x5a); 8]
    };
    for view in [
        "auto",
        "alarms",
        "game/invaders",
        "game/lander",
        "game/space94",
    ] {
        assert!(has_striped_letters(view), "{view}");
    }

    std::fs::write(&bench_file, "\nfont = 'short.64c'").unwrap();
    let screen = daemon.wait_for_text("auto", "line 2");
    let words = screen.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(
        words.contains("has 1000 bytes") && words.contains("2048 or 4096"),
        "{screen}"
    );
    assert!(has_striped_letters("auto"));

    assert!(
        blockgauge()
            .args(["charset", "export"])
            .arg(&sheet)
            .status()
            .unwrap()
            .success()
    );
    std::fs::write(&bench_file, "font = 'sheet.png'").unwrap();
    until("the sheet's letters", || !has_striped_letters("auto"));
}
