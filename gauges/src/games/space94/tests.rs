use super::draw::slot;
use super::*;
use crate::frame::Frame;
use crate::games::Billing;
use crate::games::probe::{Picture, Vec, println, row_text, shows, sprite_pixels};
use crate::raster::is_foreground;

/// A game in flight, with the enemies so far up that they stay out of it.
fn calm() -> Space94 {
    Space94 {
        phase: Phase::Flying,
        enemies: [(0, -20_000); ENEMIES],
        ..Space94::new(1)
    }
}

fn hold(game: &mut Space94, buttons: Buttons, steps: u32) -> Sounds {
    (0..steps).fold(Sounds::NONE, |sounds, _| {
        sounds | game.step(buttons, buttons)
    })
}

fn drawn(game: &Space94) -> Frame {
    let mut frame = Frame::EMPTY;
    game.draw(
        &mut frame,
        Billing {
            high_score: 1_230,
            played: true,
        },
    );
    frame
}

fn place(game: &Space94, slot: usize) -> Option<Point> {
    drawn(game).sprites[slot].map(|sprite| (sprite.x.into(), sprite.y.into()))
}

fn bells_until_the_title(game: &mut Space94) -> usize {
    let sounds = (0..1_000).map(|_| hold(game, Buttons::NONE, 1));
    let bells = sounds
        .take_while(|sounds| *sounds != Sounds::TUNE)
        .filter(|sounds| *sounds == Sounds::BELL);
    let count = bells.count();
    assert!(shows(&drawn(game), "PRESS FIRE"));
    count
}

#[test]
fn the_title_plays_its_tune_and_waits_for_fire() {
    let mut game = Space94::new(1);
    assert!((0..2_000).all(|_| hold(&mut game, Buttons::LEFT, 1) == Sounds::TUNE));
    assert!(shows(&drawn(&game), "PRESS FIRE"));
    assert_eq!(hold(&mut game, Buttons::FIRE, 1), Sounds::NONE);
    assert_eq!(
        row_text(&drawn(&game), 0),
        " SCORE 00000   HIGH 01230   LIVES ##### "
    );
}

#[test]
fn the_ship_starts_at_160_and_moves_two_pixels_a_step_between_0_and_294() {
    let mut game = calm();
    for (buttons, steps, x) in [
        (Buttons::NONE, 1, 160),
        (Buttons::LEFT, 1, 158),
        (Buttons::RIGHT, 3, 164),
        (Buttons::LEFT | Buttons::RIGHT, 3, 164),
        (Buttons::LEFT, 200, 0),
        (Buttons::RIGHT, 200, 294),
    ] {
        hold(&mut game, buttons, steps);
        assert_eq!(place(&game, slot::SHIP), Some((x, SHIP_Y)));
    }
}

#[test]
fn one_bullet_at_a_time_leaves_ten_pixels_in_and_climbs_six_a_step() {
    let mut game = calm();
    assert_eq!(hold(&mut game, Buttons::FIRE, 1), Sounds::SHOT);
    for y in (8..=153).rev().step_by(6) {
        assert_eq!(place(&game, slot::BULLET), Some((170, y)));
        assert_eq!(
            hold(&mut game, Buttons::FIRE | Buttons::LEFT, 1),
            Sounds::NONE
        );
    }
    assert_eq!(place(&game, slot::BULLET), None);
    assert_eq!(hold(&mut game, Buttons::UP, 1), Sounds::SHOT);
}

#[test]
fn the_enemies_fall_straight_down_at_one_two_three_and_four_pixels_a_step() {
    let mut game = Space94 {
        enemies: [(10, 20), (40, 20), (70, 20), (100, 20)],
        ..calm()
    };
    hold(&mut game, Buttons::NONE, 10);
    let places = [0, 1, 2, 3].map(|index| place(&game, slot::ENEMIES + index).unwrap());
    assert_eq!(places, [(10, 30), (40, 40), (70, 50), (100, 60)]);
}

#[test]
fn a_shot_enemy_pays_and_starts_again_at_the_top() {
    for (index, points) in [10, 20, 30, 50].into_iter().enumerate() {
        // At no distance may the bullet and the enemy pass through each other.
        for (x, y) in (154..=166).flat_map(|x| (20..30).map(move |y| (x, y))) {
            let mut game = calm();
            game.enemies[index] = (x, y);
            hold(&mut game, Buttons::FIRE, 1);
            assert!(
                (0..20).any(|_| hold(&mut game, Buttons::NONE, 1) == Sounds::HIT),
                "{index} at {x}, {y}"
            );
            assert_eq!(
                (game.score, game.enemies[index].1, game.bullet),
                (points, TOP - 21, None)
            );
        }
    }
}

#[test]
fn an_enemy_that_leaves_the_bottom_starts_again_at_a_random_x() {
    let mut game = calm();
    let mut starts = Vec::new();
    for _ in 0..2_000 {
        game.enemies[0] = (0, 191);
        game.enemies[1..].fill((0, -100));
        assert_eq!(hold(&mut game, Buttons::NONE, 1), Sounds::NONE);
        assert_eq!(game.enemies[0].1, TOP - 21);
        starts.push(game.enemies[0].0);
    }
    starts.sort_unstable();
    starts.dedup();
    assert!(starts.len() > 280 && starts.iter().all(|x| (0..=294).contains(x)));
}

#[test]
fn an_explosion_grows_and_shrinks() {
    let mut game = Space94 {
        explosion: Some(Explosion {
            at: (50, 50),
            age: 0,
        }),
        ..calm()
    };
    let mut sizes = Vec::new();
    for _ in 0..40 {
        sizes.push(sprite_pixels(&drawn(&game), slot::EXPLOSION).len());
        hold(&mut game, Buttons::NONE, 1);
    }
    sizes.dedup();
    assert!(
        sizes[..4].is_sorted() && sizes[3..].iter().rev().is_sorted(),
        "{sizes:?}"
    );
    assert_eq!((sizes.len(), sizes.last()), (8, Some(&0)));
}

#[test]
fn all_eight_sprites_are_in_use_so_a_new_explosion_replaces_the_old() {
    let mut game = Space94 {
        explosion: Some(Explosion {
            at: (50, 50),
            age: 0,
        }),
        ..calm()
    };
    game.enemies[1] = (160, 110);
    hold(&mut game, Buttons::FIRE, 1);
    assert!(drawn(&game).sprites.iter().all(Option::is_some));
    assert!(hold(&mut game, Buttons::NONE, 5).contains(Sounds::HIT));
    assert_eq!(place(&game, slot::EXPLOSION).unwrap().0, 160);
}

#[test]
fn each_of_five_lives_returns_the_ship_to_160_and_the_last_rings_two_bells() {
    let mut game = calm();
    for lives in (0..5).rev() {
        hold(&mut game, Buttons::LEFT, GRACE_STEPS.into());
        game.enemies = [(0, -20_000); ENEMIES];
        game.enemies[2] = (game.ship, SHIP_Y);
        assert_eq!(hold(&mut game, Buttons::NONE, 1), Sounds::EXPLOSION);
        assert_eq!(
            (game.ship, game.enemies[2].1, game.score),
            (160, TOP - 21, 0)
        );
        assert_eq!(row_text(&drawn(&game), 0).matches('#').count(), lives);
    }
    assert_eq!(bells_until_the_title(&mut game), 2);
}

#[test]
fn a_new_ship_is_not_lost_to_an_enemy_that_is_already_there() {
    let mut game = Space94 { ship: 40, ..calm() };
    game.enemies[..2].copy_from_slice(&[(40, SHIP_Y), (160, SHIP_Y)]);
    hold(&mut game, Buttons::NONE, 30);
    assert_eq!(game.lives, 4);
}

#[test]
fn back_ends_the_game_with_two_bells_and_then_the_title() {
    let mut game = Space94 {
        score: 70,
        ..calm()
    };
    hold(&mut game, Buttons::BACK, 1);
    assert_eq!(bells_until_the_title(&mut game), 2);
    assert!(shows(&drawn(&game), "SCORE 00070"));
    hold(&mut game, Buttons::FIRE, 1);
    assert_eq!((game.score, game.lives), (0, 5));
}

#[test]
fn the_landscape_scrolls_by_the_pixel_under_a_panel_that_stands_still() {
    let mut game = calm();
    let scenery = |game: &Space94| {
        Picture::of(&Frame {
            sprites: [None; 8],
            ..drawn(game)
        })
    };
    let mut before = scenery(&game);
    for _ in 0..20 {
        hold(&mut game, Buttons::NONE, 1);
        let after = scenery(&game);
        assert!((0..16).all(|y| after.line(y) == before.line(y)));
        assert!((17..192).all(|y| after.line(y) == before.line(y - 1)));
        assert!(after.0 != before.0);
        before = after;
    }
}

#[test]
fn the_landscape_is_a_few_multicolour_glyphs_with_both_ground_and_void() {
    let mut game = calm();
    let (mut codes, mut void) = (Vec::new(), 0);
    for _ in 0..40 {
        (0..176).for_each(|_| game.landscape.scroll());
        let frame = drawn(&game);
        assert!(frame.multicolor && frame.colors[40..960].iter().all(|color| color & 8 != 0));
        codes.extend_from_slice(&frame.codes[80..960]);
        void += (0..320).filter(|x| is_foreground(&frame, *x, 170)).count();
    }
    codes.sort_unstable();
    codes.dedup();
    assert!(codes.len() <= 22);
    assert!((20..60).contains(&(100 * void / (40 * 320))), "{void}");
}

#[test]
fn the_shadow_shows_on_the_ground_and_vanishes_over_a_chasm() {
    let mut game = calm();
    let grey = art::PALETTE[usize::from(art::color::GREY)];
    assert!(grey[0] == grey[1] && grey[1] == grey[2]);
    let mut shadow_over = |tile: &dyn Fn(usize) -> u8| {
        game.landscape.tiles.fill(core::array::from_fn(tile));
        let mut frame = drawn(&game);
        frame.sprites[slot::SHIP] = None;
        let picture = Picture::of(&frame);
        let is_grey = |(x, y): &Point| picture.line(*y as usize)[*x as usize] == grey;
        let whole = sprite_pixels(&frame, slot::SHADOW);
        (
            whole.iter().copied().filter(is_grey).collect::<Vec<_>>(),
            whole,
        )
    };
    for ground in [tiles::GROUND, tiles::PEBBLES[1], tiles::CRATER[0]] {
        let (seen, whole) = shadow_over(&|_| ground);
        assert!(seen == whole && whole.len() > 100);
    }
    for void in [tiles::VOID, tiles::STARS[0]] {
        assert_eq!(shadow_over(&|_| void).0, []);
    }
    // Tile 10 has the void at its right, so this edge runs down x = 180, under the shadow's middle.
    let (seen, whole) =
        shadow_over(&|column| [tiles::GROUND, 10, tiles::VOID][column.clamp(21, 23) - 21]);
    assert!(
        seen.into_iter()
            .eq(whole.into_iter().filter(|(x, _)| *x < 180))
    );
}

#[test]
fn enemies_come_out_from_under_the_panel() {
    let game = Space94 {
        enemies: [(8, 5); ENEMIES],
        ..calm()
    };
    let pixels = sprite_pixels(&drawn(&game), slot::ENEMIES + 1);
    assert_eq!(pixels.iter().map(|(_, y)| *y).min(), Some(TOP));
}

#[test]
fn over_1000_games_the_autopilot_scores_three_times_what_standing_still_and_firing_does() {
    let total = |pilot: fn(&Space94) -> Buttons, most_steps: u32| -> u32 {
        let score = |seed| {
            let mut game = Space94 {
                phase: Phase::Flying,
                ..Space94::new(seed)
            };
            while game.is_flying() && game.steps_in_phase < most_steps {
                game.step(pilot(&game), Buttons::NONE);
            }
            game.score
        };
        (0..1_000).map(score).sum()
    };
    // The autopilot gets one minute, and the still ship its whole game.
    let (flown, still) = (
        total(Space94::autopilot, 3_600),
        total(|_| Buttons::FIRE, u32::MAX),
    );
    println!(
        "mean score {} on autopilot, {} standing still",
        flown / 1_000,
        still / 1_000
    );
    assert!(still > 0 && flown >= 3 * still, "{flown} against {still}");
}
