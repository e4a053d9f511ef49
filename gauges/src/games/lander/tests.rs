use super::physics::{DRIFT_LIMIT, SINK_LIMIT};
use super::*;
use crate::frame::Frame;
use crate::games::Hud;
use crate::games::probe::{Vec, println, row_text, runs, shows, sprite_pixels};
use crate::raster::is_foreground;

/// A lander at rest in the air, with its feet `height` pixels above the pad.
fn hovering(seed: u64, from_pad_middle: i32, height: i32) -> Lander {
    let mut game = Lander::new(seed, false);
    // A pad of 56 pixels, under the rules of the harder sites.
    game.landings = 2;
    game.go_on();
    game.difficulty = Difficulty::after(4);
    let pad = game.terrain.pad();
    game.phase = Phase::Flying;
    game.craft = Craft {
        x: ((pad.start + pad.end) / 2 + from_pad_middle) * PIXEL,
        y: (game.terrain.pad_height() - FEET - height) * PIXEL,
        fuel: TANK,
        ..Craft::default()
    };
    game
}

fn hold(game: &mut Lander, buttons: Buttons, steps: u16) -> Sounds {
    (0..steps).fold(Sounds::NONE, |sounds, _| {
        sounds | game.step(buttons, Buttons::NONE)
    })
}

fn finish(game: &mut Lander) -> Phase {
    while matches!(game.phase, Phase::Ready | Phase::Flying) {
        hold(game, Buttons::NONE, 1);
    }
    game.phase
}

fn drawn(game: &Lander) -> Frame {
    let mut frame = Frame::EMPTY;
    game.draw(
        &mut frame,
        Hud {
            high_score: 0,
            played: true,
            hints: game.hints(),
            ..Hud::default()
        },
    );
    frame
}

fn pixels(value: i32) -> f64 {
    f64::from(value) / f64::from(PIXEL)
}

#[test]
fn each_step_adds_gravity_to_the_sink_rate() {
    let mut game = hovering(1, 0, 80);
    let start = game.craft.y;
    assert_eq!(hold(&mut game, Buttons::NONE, 10), Sounds::NONE);
    assert_eq!(
        (game.craft.sink, game.craft.y - start),
        (10 * GRAVITY, 55 * GRAVITY)
    );
    assert_eq!(game.craft.fuel, TANK);
}

#[test]
fn the_main_thruster_burns_three_tenths_a_step_and_each_side_thruster_one() {
    for (buttons, tenths, drift, sink) in [
        (Buttons::FIRE, 3, 0, -1),
        (Buttons::UP, 3, 0, -1),
        (Buttons::UP | Buttons::FIRE, 3, 0, -1),
        (Buttons::LEFT, 1, -1, 1),
        (Buttons::RIGHT, 1, 1, 1),
        (Buttons::LEFT | Buttons::RIGHT | Buttons::FIRE, 5, 0, -1),
    ] {
        let mut game = hovering(1, 0, 60);
        assert_eq!(hold(&mut game, buttons, 10), Sounds::THRUST);
        let craft = game.craft;
        assert_eq!(
            (
                1_000 - craft.fuel,
                craft.drift.signum(),
                craft.sink.signum()
            ),
            (10 * tenths, drift, sink)
        );
    }
}

#[test]
fn with_an_empty_tank_nothing_fires() {
    let mut game = hovering(1, 0, 60);
    game.craft.fuel = 2;
    hold(&mut game, Buttons::FIRE, 1);
    let sink = game.craft.sink;
    assert_eq!(
        hold(&mut game, Buttons::FIRE | Buttons::LEFT, 5),
        Sounds::NONE
    );
    assert_eq!(
        (game.craft.fuel, game.craft.drift, game.craft.sink),
        (0, 0, sink + 5 * GRAVITY)
    );
    assert_eq!(drawn(&game).sprites[3..5], [None, None], "no flame");
}

#[test]
fn the_lander_stays_on_the_screen_and_under_the_instruments() {
    for (side, x) in [(Buttons::LEFT, 0), (Buttons::RIGHT, 296)] {
        let mut game = hovering(1, 0, 100);
        hold(&mut game, Buttons::FIRE | side, 240);
        assert_eq!((game.phase, game.corner()), (Phase::Flying, (x, 24)));
    }
}

#[test]
fn the_mountains_are_an_unbroken_line_with_one_flat_shelf() {
    for seed in 0..50 {
        let game = hovering(seed, 0, 110);
        let (frame, terrain) = (drawn(&game), &game.terrain);
        let top = |x| {
            (terrain.height_at(x) - 20..192)
                .find(|y| is_foreground(&frame, x, *y))
                .unwrap()
        };
        assert!(
            (0..320).all(|x| (top(x) - terrain.height_at(x)).abs() <= 2),
            "seed {seed}"
        );
        let is_flat = |x: &i32| terrain.height_at(*x) == terrain.height_at(x + 7);
        let flat: Vec<i32> = (0..320).step_by(8).filter(is_flat).collect();
        let shelf = terrain.pad().start.min(terrain.ledge());
        assert!(
            flat.into_iter().eq((shelf..shelf + 80).step_by(8)),
            "seed {seed}"
        );
        let plate = runs(&frame, terrain.pad_height() + 2);
        assert!(
            plate
                .iter()
                .any(|run| run.start <= terrain.pad().start && run.end >= terrain.pad().end)
        );
    }
}

#[test]
fn the_lander_touches_exactly_when_its_sprites_meet_the_foreground() {
    let mut rng = Rng::with_seed(5);
    let mut touches = 0;
    for seed in 0..400 {
        let mut game = hovering(seed, 0, 0);
        (game.craft.x, game.craft.y) = (rng.i32(12..=308) * PIXEL, rng.i32(CEILING..170) * PIXEL);
        let frame = drawn(&game);
        let mut craft = (0..3).flat_map(|slot| sprite_pixels(&frame, slot));
        let meets = craft.any(|(x, y)| is_foreground(&frame, x, y));
        assert_eq!(
            game.terrain.touches(&art::OUTLINE, game.corner()),
            meets,
            "seed {seed}"
        );
        touches += u32::from(meets);
    }
    assert!((50..350).contains(&touches), "{touches}");
}

#[test]
fn a_landing_needs_both_feet_on_the_pad() {
    for offset in -24..=24 {
        // The pad is 56 pixels wide, and the feet span 24.
        let expected = if (-16..=16).contains(&offset) {
            Phase::Landed
        } else {
            Phase::Crashed(CrashCause::OffThePad)
        };
        assert_eq!(
            finish(&mut hovering(1, offset, 3)),
            expected,
            "{offset} from the middle"
        );
    }
}

#[test]
fn a_landing_needs_both_speeds_under_their_limits() {
    for (sink, drift, expected, sound) in [
        (SINK_LIMIT - 1, DRIFT_LIMIT - 1, Phase::Landed, Sounds::BELL),
        (SINK_LIMIT - 1, 1 - DRIFT_LIMIT, Phase::Landed, Sounds::BELL),
        (
            SINK_LIMIT,
            0,
            Phase::Crashed(CrashCause::TooFast),
            Sounds::EXPLOSION,
        ),
        (
            GRAVITY,
            DRIFT_LIMIT,
            Phase::Crashed(CrashCause::Sideways),
            Sounds::EXPLOSION,
        ),
        (
            GRAVITY,
            -DRIFT_LIMIT,
            Phase::Crashed(CrashCause::Sideways),
            Sounds::EXPLOSION,
        ),
    ] {
        let mut game = hovering(1, 0, 0);
        (game.craft.sink, game.craft.drift) = (sink - GRAVITY, drift);
        assert_eq!(
            (hold(&mut game, Buttons::NONE, 1), game.phase),
            (sound, expected)
        );
    }
}

#[test]
fn the_hog_raises_or_lowers_its_paddles_for_the_verdict() {
    let paddles = |game: &Lander| {
        let frame = drawn(game);
        let (paddles, hog) = (sprite_pixels(&frame, 5), frame.sprites[6].unwrap());
        assert!(paddles.iter().any(|(x, _)| *x == i32::from(hog.x)));
        assert!(paddles.iter().any(|(x, _)| *x == i32::from(hog.x) + 23));
        paddles[0].1 - i32::from(hog.y)
    };
    for (height, expected) in [(3, 0), (90, 15)] {
        let mut game = hovering(1, 0, height);
        assert_eq!(paddles(&game), 10);
        finish(&mut game);
        hold(&mut game, Buttons::NONE, 30);
        assert_eq!(paddles(&game), expected);
    }
}

#[test]
fn debris_tumbles_down_the_slope() {
    let (mut descent, mut turned) = (0, 0);
    for seed in 0..100 {
        let mut game = Lander::new(seed, false);
        let peak = (12..308)
            .min_by_key(|x| game.terrain.height_at(*x))
            .unwrap();
        (game.craft.x, game.craft.drift, game.phase) = (peak * PIXEL, 0, Phase::Flying);
        assert_eq!(finish(&mut game), Phase::Crashed(CrashCause::OffThePad));
        let before = drawn(&game);
        hold(&mut game, Buttons::NONE, VERDICT_STEPS - 1);
        for (before, after) in before
            .sprites
            .iter()
            .zip(drawn(&game).sprites)
            .skip(1)
            .take(4)
        {
            let (before, after) = (before.unwrap(), after.unwrap());
            let (x, bottom) = (i32::from(after.x) + 4, i32::from(after.y) + 8);
            assert!(
                bottom <= game.terrain.height_at(x),
                "a piece sank in, seed {seed}"
            );
            descent += bottom - game.terrain.height_at(peak);
            turned += u32::from(before.bitmap != after.bitmap);
        }
    }
    assert!(descent / 400 >= 20 && turned >= 200, "{descent}, {turned}");
}

/// Ends the next flight with so much fuel, from `height` above the pad.
fn drop_from(game: &mut Lander, height: i32, fuel: i32) {
    let pad = game.terrain.pad();
    game.phase = Phase::Flying;
    game.craft = Craft {
        x: (pad.start + pad.end) / 2 * PIXEL,
        y: (game.terrain.pad_height() - FEET - height) * PIXEL,
        fuel,
        ..Craft::default()
    };
    finish(game);
    hold(game, Buttons::NONE, VERDICT_STEPS);
}

#[test]
fn a_lander_hangs_until_its_first_thrust() {
    for button in [Buttons::LEFT, Buttons::RIGHT, Buttons::FIRE] {
        let mut game = Lander::new(1, false);
        let start = game.centre();
        hold(&mut game, Buttons::FIRE, 3_000);
        assert_eq!((game.centre(), game.craft.fuel), (start, TANK));
        assert!(shows(&drawn(&game), "FIRE: THRUST"));
        assert_eq!(game.step(button, button), Sounds::THRUST);
    }
}

#[test]
fn a_streak_multiplies_the_fuel_left_and_four_crashes_end_the_run() {
    let mut game = Lander::new(1, false);
    let flights = [(3, 600), (3, 500), (90, 900), (3, 100)].map(|(height, fuel)| {
        drop_from(&mut game, height, fuel);
        (game.score, game.terrain.pad().len())
    });
    assert_eq!(flights, [(600, 64), (1_600, 56), (1_600, 56), (1_700, 48)]);
    assert!(row_text(&drawn(&game), 23).starts_with("LANDED 3  STREAK 1"));

    game.step(Buttons::BACK, Buttons::BACK);
    assert_eq!(finish(&mut game), Phase::Landed);
    assert_eq!((game.score, game.streak), (1_700, 0), "help earns nothing");
    game.step(Buttons::LEFT, Buttons::LEFT);

    drop_from(&mut game, 90, 900);
    drop_from(&mut game, 90, 900);
    assert!(!game.is_over());
    drop_from(&mut game, 90, 900);
    hold(&mut game, Buttons::NONE, OVER_STEPS as u16);
    for words in [
        "SCORE 1700",
        "LANDED 3, LONGEST STREAK 2",
        "FIRE: PLAY AGAIN",
    ] {
        assert!(shows(&drawn(&game), words), "{words}");
    }
    game.step(Buttons::FIRE, Buttons::FIRE);
    assert_eq!((game.phase, game.score, game.landers), (Phase::Ready, 0, 4));
}

#[test]
fn fire_skips_the_verdict_once_the_screen_says_so() {
    let mut game = hovering(1, 0, 3);
    finish(&mut game);
    while !shows(&drawn(&game), "FIRE: GO ON") {
        assert_eq!(game.phase, Phase::Landed);
        let is_early = game.steps_in_phase < 30;
        game.step(Buttons::NONE, Buttons::NONE.firing(is_early));
    }
    game.step(Buttons::FIRE, Buttons::FIRE);
    assert_eq!(game.phase, Phase::Ready);
}

#[test]
fn back_hands_over_in_mid_flight_and_any_thruster_takes_over() {
    for button in [Buttons::LEFT, Buttons::RIGHT, Buttons::UP, Buttons::FIRE] {
        let mut game = hovering(1, 0, 60);
        assert!(row_text(&drawn(&game), 23).ends_with("BACK: AUTOPILOT"));
        game.step(Buttons::BACK, Buttons::BACK);
        assert!(row_text(&drawn(&game), 23).ends_with("  AUTOPILOT"));
        assert_eq!(hold(&mut game, Buttons::NONE, 120), Sounds::THRUST);
        game.step(button, button);
        assert_eq!(hold(&mut game, Buttons::NONE, 20), Sounds::NONE);
    }
}

#[test]
fn the_wanted_rate_is_two_hundredths_of_the_height_within_the_scaled_limits() {
    let feet = sprite_pixels(&drawn(&hovering(1, 0, 40)), 0)
        .last()
        .unwrap()
        .1;
    let scale = f64::from(feet - hovering(1, 0, 40).centre().1) / 16.0;
    assert_eq!(scale, 0.625);
    let is_near = |rate: i32, expected: f64| (pixels(rate) - expected).abs() < 1e-4;
    for (height, rate) in [(100, 1.8 * scale), (50, 1.0), (20, 0.4), (5, 0.3 * scale)] {
        assert!(
            is_near(hovering(1, 0, height).wanted_sink(), rate),
            "{height} over the pad"
        );
    }
    let terrain = hovering(1, 0, 0).terrain;
    let cruise = terrain.pad_height() - terrain.summit() + 14;
    for (height, rate) in [
        (70, 1.8 * scale),
        (10, 0.2),
        (0, 0.0),
        (-10, -0.2),
        (-40, -0.8 * scale),
    ] {
        assert!(
            is_near(hovering(1, 40, cruise + height).wanted_sink(), rate),
            "{height} over cruising"
        );
    }
    for (offset, rate) in [
        (-70, 1.8 * scale),
        (-20, 0.4),
        (0, 0.0),
        (20, -0.4),
        (70, -1.8 * scale),
    ] {
        assert!(
            is_near(hovering(1, offset, 90).wanted_drift(), rate),
            "{offset} beside the pad"
        );
    }
}

#[test]
fn the_autopilot_fires_exactly_when_it_sinks_faster_than_wanted() {
    let mut game = hovering(1, 0, 30);
    for (excess, fires) in [(-1, false), (0, false), (1, true)] {
        game.craft.sink = game.wanted_sink() + excess;
        assert_eq!(game.autopilot(), Buttons::NONE.firing(fires));
    }
    for (drift, button) in [(SIDE_THRUST, Buttons::LEFT), (-SIDE_THRUST, Buttons::RIGHT)] {
        game.craft.drift = drift;
        assert_eq!(game.autopilot(), button | Buttons::FIRE);
    }
}

#[test]
fn the_autopilot_lands_with_fuel_left_in_at_least_950_of_1000_flights_on_each_pad() {
    for landings in [0, 2, 5, 10] {
        let lands = |seed: &u64| {
            let mut game = Lander::new(*seed, true);
            game.landings = landings;
            game.go_on();
            finish(&mut game) == Phase::Landed && game.craft.fuel > 0
        };
        let landed = (0..1_000).filter(lands).count();
        println!("after {landings} landings, {landed} flights landed with fuel left");
        assert!(landed >= 950, "{landed}");
    }
}
