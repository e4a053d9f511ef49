//! The board's own gauges.

use std::time::Duration;

use blockgauge_gauges::{Channel, Grid, wire::Header};
use blockgauge_panel::{Bench, Buttons};

use crate::rig::{Canvas, Rig, saying};

/// Watches `oil`, and is idle after 5 s.
fn watching() -> Rig {
    let mut bench = Bench::PLAIN;
    bench.expected = const { &[Channel::new("oil").range(0.0, 100.0).alarm_high(90.0)] };
    bench.idle_after = Some(Duration::from_secs(5));
    let mut rig = Rig::with(&bench, Grid::FULL, Buttons::NONE);
    rig.run(200);
    rig
}

fn shows_gauges(rig: &Rig) -> bool {
    rig.canvas.row(0).starts_with("BLOCKGAUGE")
}

/// The milliseconds of the next two seconds in which the buzzer sounds.
fn buzzing(rig: &mut Rig) -> usize {
    let mut sounds = |_: &u32| {
        rig.run(50);
        rig.panel.buzzes()
    };
    50 * (0..40).filter(&mut sounds).count()
}

#[test]
fn lines_end_the_games_and_silence_brings_them_back() {
    let mut rig = watching();
    assert!(!shows_gauges(&rig));
    for line in ["rpm: 1\n", "rpm: 2\n", "rpm: 3\n"] {
        rig.print(line);
        rig.run(20);
    }
    assert!(shows_gauges(&rig));
    rig.run(4000);
    assert!(rig.canvas.row(24).starts_with("No data for"));
    rig.run(1100);
    assert_eq!(rig.canvas.row(24), "Fire plays. Back shows the gauges");
    rig.tap(Buttons::BACK);
    rig.run(4000);
    assert!(shows_gauges(&rig));

    rig.print(&"a:1 b:1 c:1 d:1\n".repeat(2));
    rig.run(300);
    assert_eq!(rig.canvas.row(24), "No room for some channels");
}

#[test]
fn a_spike_buzzes_and_keeps_the_games_away_until_it_is_seen_and_acknowledged() {
    let mut rig = watching();
    rig.print("oil: 20\n");
    rig.run(100);
    rig.print("oil: 91\noil: 20\n");
    rig.tap(Buttons::FIRE);
    rig.run(10_000);
    assert!(shows_gauges(&rig) && rig.canvas.row(24).contains("oil"));
    assert!((300..=450).contains(&buzzing(&mut rig)));
    rig.tap(Buttons::FIRE);
    assert!(!rig.canvas.row(24).contains("oil"));
    assert_eq!(buzzing(&mut rig), 0);
}

#[test]
fn a_player_cannot_fire_an_alarm_away() {
    let mut rig = watching();
    rig.tap(Buttons::FIRE);
    rig.print("oil: 91\noil: 20\n");
    for _ in 0..40 {
        rig.tap(Buttons::FIRE);
    }
    assert!(!shows_gauges(&rig) && rig.canvas.row(24).contains("oil"));
    rig.run(1600);
    rig.tap(Buttons::FIRE);
    assert!(!shows_gauges(&rig) && !rig.canvas.row(24).contains("oil"));
}

#[test]
fn a_daemon_s_picture_wins_and_an_alarm_behind_it_waits() {
    let mut rig = watching();
    rig.start_daemon();
    rig.show(Header::default(), "live");
    rig.run(300);
    rig.print("oil: 91\noil: 20\n");
    assert!(buzzing(&mut rig) > 0);
    rig.tap(Buttons::FIRE);
    assert_eq!(buzzing(&mut rig), 0);
    assert!(rig.canvas == Canvas::of(&saying("live")));

    rig.daemon = None;
    rig.run(3000);
    assert!(rig.canvas.row(0).contains("NO LINK"));
    rig.run(10_000);
    assert!(shows_gauges(&rig) && rig.canvas.row(24).contains("oil"));
    rig.tap(Buttons::FIRE);
    assert_eq!(rig.canvas.row(24), "NO LINK: the board's own data");
}

#[test]
fn a_small_screen_shows_no_cut_picture_of_a_daemon_that_ignores_its_size() {
    let mut rig = Rig::with(&Bench::PLAIN, Grid::SMALLEST, Buttons::NONE);
    rig.start_daemon();
    rig.show(Header::default(), "words that need a wider screen");
    rig.run(300);
    assert_eq!(rig.daemon.as_ref().unwrap().grid(), Grid::SMALLEST);
    // 16 x 8 cells lie in the middle of the canvas, half a row off its own.
    rig.canvas.pixels.rotate_left(320 * 68);
    assert_eq!(rig.canvas.row(4), "a newer daemon");
}
