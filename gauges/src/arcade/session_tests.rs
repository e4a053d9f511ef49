use super::*;
use crate::frame::Frame;
use crate::games::probe::{Vec, row_text, shows};
use crate::games::{Buttons, Hints, Keys, Kind};

const MS: u64 = 1_000;

/// A session with its clock, which runs in steps of 10 ms.
struct Rig {
    session: Session,
    scores: HighScores,
    now: u64,
}

impl Rig {
    fn play(kind: Kind) -> Self {
        Self {
            session: Session::new(Cabinet::play(kind, 3), 0),
            scores: HighScores::default(),
            now: 0,
        }
    }

    fn hold(&mut self, held: Buttons, millis: u64) {
        self.session.press(held, self.now);
        for _ in 0..millis / 10 {
            self.now += 10 * MS;
            self.session.advance(self.now, &mut self.scores);
        }
    }

    fn tap(&mut self, button: Buttons) {
        self.hold(button, 80);
        self.hold(Buttons::NONE, 120);
    }

    fn frame(&self) -> Frame {
        let mut frame = Frame::EMPTY;
        self.session.draw(&self.scores, &mut frame);
        frame
    }
}

#[test]
fn a_game_steps_sixty_times_a_second_however_often_it_is_drawn() {
    let (mut cabinet, mut scores, mut expected) =
        (Cabinet::demo(7), HighScores::default(), Frame::EMPTY);
    for _ in 0..180 {
        cabinet.step(Buttons::NONE, &mut scores);
    }
    cabinet.draw(&scores, &mut expected);
    for draws in [3, 7, 180, 500] {
        let (mut session, mut frame) = (Session::new(Cabinet::demo(7), 0), Frame::EMPTY);
        for draw in 1..=draws {
            session.advance(draw * 3_000 * MS / draws, &mut scores);
        }
        session.draw(&scores, &mut frame);
        assert!(frame == expected, "{draws}");
    }
}

#[test]
fn next_step_is_the_first_moment_with_a_step_due() {
    let (mut session, mut scores, mut now) =
        (Session::new(Cabinet::demo(7), 0), HighScores::default(), 0);
    for _ in 0..60 {
        now = next_step(now);
        assert_eq!(session.advance(now - 1, &mut scores), None);
        assert!(session.advance(now, &mut scores).is_some());
    }
    assert_eq!(now, 1_000 * MS);
}

#[test]
fn no_tapping_gets_past_an_alarm_and_a_second_alarm_starts_the_wait_again() {
    for button in [Buttons::FIRE, Buttons::BACK, Buttons::LEFT] {
        let mut rig = Rig::play(Kind::Invaders);
        rig.session.interrupt(rig.now);
        (0..50).for_each(|_| rig.tap(button));
        rig.tap(Buttons::FIRE);
        rig.session.resume(rig.now);
        rig.hold(Buttons::NONE, 1_400);
        rig.session.interrupt(rig.now);
        rig.hold(Buttons::NONE, 1_400);
        assert_eq!(rig.session.hints(rig.now), Hints::default());
        rig.tap(Buttons::BACK);
        assert_eq!(rig.session.activity(), Activity::Interrupted);
        assert!(!rig.session.cabinet().has_left());

        rig.hold(Buttons::NONE, 1_500);
        assert_eq!(rig.session.hints(rig.now).fire, "go on");
        rig.tap(Buttons::FIRE);
        assert_eq!(rig.session.activity(), Activity::Resuming);
    }
}

#[test]
fn resuming_counts_down_with_the_game_still_and_then_held_buttons_count() {
    let mut rig = Rig::play(Kind::Lander);
    rig.hold(Buttons::NONE, 100);
    rig.tap(Buttons::LEFT);
    let before = rig.frame();
    rig.session.set_keys(Keys::Gamepad);
    rig.session.pause(rig.now);
    rig.hold(Buttons::NONE, 5_000);
    assert!(shows(&rig.frame(), "A: GO ON   B: LEAVE"));

    let mut digits = Vec::new();
    for _ in 0..170 {
        rig.hold(Buttons::FIRE, 10);
        let frame = rig.frame();
        assert_eq!(frame.sprites, before.sprites);
        digits.push(frame.codes);
    }
    digits.dedup();
    assert_eq!(digits.len(), 3);
    rig.hold(Buttons::FIRE, 1_000);
    let fuel: u32 = row_text(&rig.frame(), 1)[15..19].trim().parse().unwrap();
    assert!((80..90).contains(&fuel), "{fuel}");
}

#[test]
fn a_console_chooses_plays_and_takes_the_screen_back_after_an_untouched_minute() {
    let (mut console, mut scores) = (Console::new(1, 0), HighScores::default());
    for held in [Buttons::LEFT, Buttons::NONE, Buttons::FIRE] {
        console.press(held, 0);
    }
    assert_eq!(console.session().cabinet().kind(), Kind::Space94);
    let mut paused = console.clone();
    paused.session_mut().pause(0);
    for (seconds, is_played) in [(59, true), (60, false)] {
        // A board repeats what is held, and a stuck button is no player.
        console.press(Buttons::FIRE, seconds * 1_000 * MS);
        console.advance(seconds * 1_000 * MS, &mut scores);
        assert_eq!(console.session().cabinet().is_played(), is_played);
    }
    paused.advance(600_000 * MS, &mut scores);
    assert_eq!(paused.session().activity(), Activity::Paused);
}

#[test]
fn tapping_fire_keeps_the_summary_and_a_press_after_a_pause_plays_again() {
    for kind in Kind::ALL {
        let mut rig = Rig::play(kind);
        while !rig.session.cabinet().is_over() {
            rig.tap(Buttons::FIRE);
            rig.hold(Buttons::NONE, 600);
        }
        for _ in 0..50 {
            rig.tap(Buttons::FIRE);
            assert!(rig.session.cabinet().is_over(), "{kind:?}");
        }
        assert_eq!(rig.session.hints(rig.now).fire, "");
        rig.hold(Buttons::NONE, 1000);
        assert_eq!(rig.session.hints(rig.now).fire, "play again");
        rig.tap(Buttons::FIRE);
        assert!(!rig.session.cabinet().is_over(), "{kind:?}");
    }
}
