use blockgauge_gauges::arcade::{Cabinet, HighScores};
use blockgauge_gauges::{frame::Frame, testcard, wire::Header};
use blockgauge_panel::Buttons;

use crate::rig::{Canvas, Rig};

const DEAD: &str = "#### NO LINK: THIS PICTURE IS OLD ####";
const DEMO: &str = "NO LINK to a bench. Fire plays";

#[test]
fn a_board_with_no_room_for_gauges_reads_no_lines() {
    let mut panel = blockgauge_panel::Panel::<1>::new(Buttons::NONE, 0);
    let mut canvas = Canvas::new(320, 200);
    panel.receive(0, b"oil: 1\noil: 2\n", 500, |_, _| {});
    panel.advance(Buttons::NONE, 500, |_, _| {});
    let Ok(()) = panel.paint(&mut canvas);
    assert_eq!(canvas.row(24), "NO LINK to a bench. Fire plays");
}

#[test]
fn a_lost_link_is_marked_within_three_seconds_and_then_the_games_start() {
    let mut rig = Rig::linked(Header::default());
    rig.run(700);
    rig.daemon = None;
    rig.run(2800);
    assert_eq!([rig.canvas.row(0), rig.canvas.row(1)], [DEAD, "live"]);
    rig.run(10_000);
    assert_eq!(rig.canvas.row(24), DEMO);

    rig.start_daemon();
    rig.show(Header::default(), "back");
    rig.run(300);
    assert_eq!(rig.canvas.row(1), "back");
}

#[test]
fn no_game_covers_an_alarm_or_a_bench_that_is_never_idle() {
    for (alarm, never_idle) in [(true, false), (false, true)] {
        let mut rig = Rig::linked(Header {
            alarm,
            never_idle,
            ..Header::default()
        });
        rig.daemon = None;
        rig.run(600_000);
        rig.tap(Buttons::FIRE);
        assert_eq!([rig.canvas.row(0), rig.canvas.row(1)], [DEAD, "live"]);
    }
}

#[test]
fn the_games_keep_sixty_steps_a_second_however_seldom_they_are_drawn() {
    let (mut cabinet, mut scores) = (Cabinet::demo(0), HighScores::default());
    for _ in 0..300 {
        cabinet.step(Buttons::NONE, &mut scores);
    }
    let mut frame = Frame::EMPTY;
    cabinet.draw(&scores, &mut frame);
    let expected = Canvas::of(&frame);

    for pause in [20, 250, 1000] {
        let mut rig = Rig::unlinked(Buttons::NONE);
        for now in (pause..=5000).step_by(pause as usize) {
            rig.panel.advance(Buttons::NONE, now, |_, _| {});
        }
        rig.run(0);
        assert!(
            rig.canvas.pixels[..320 * 192] == expected.pixels[..320 * 192],
            "every {pause} ms"
        );
    }
}

#[test]
fn each_game_can_be_chosen_played_and_left() {
    let mut rig = Rig::unlinked(Buttons::NONE);
    let mut tops = Vec::new();
    for _ in 0..3 {
        rig.tap(Buttons::FIRE);
        assert_eq!(rig.canvas.row(24), "NO LINK to a bench");
        tops.push(rig.canvas.row(0));
        for _ in 0..3 {
            rig.tap(Buttons::BACK);
            rig.run(3000);
        }
        assert_eq!(rig.canvas.row(24), DEMO);
        rig.tap(Buttons::RIGHT);
    }
    tops.sort();
    tops.dedup();
    assert_eq!(tops.len(), 3, "{tops:?}");
}

#[test]
fn a_button_held_at_power_up_shows_the_test_card_until_the_next_press() {
    let mut card = Frame::EMPTY;
    testcard::draw(&mut card, blockgauge_gauges::Grid::FULL);
    let mut rig = Rig::unlinked(Buttons::LEFT);
    rig.start_daemon();
    rig.show(Header::default(), "live");
    rig.run(500);
    rig.contacts = Buttons::NONE;
    rig.run(500);
    assert!(rig.canvas == Canvas::of(&card));
    rig.tap(Buttons::LEFT);
    assert_eq!(rig.canvas.row(1), "live");
    assert_eq!(rig.inputs, []);
}
