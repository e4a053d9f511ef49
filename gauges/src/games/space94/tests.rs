use super::draw::slot;
use super::enemy::PIXEL;
use super::*;
use crate::frame::Frame;
use crate::games::Hud;
use crate::games::probe::{Picture, Vec, row_text, shows, sprite_pixels};
use crate::raster::is_foreground;

/// A game in flight, with no enemy about.
fn calm() -> Space94 {
    Space94 {
        phase: Phase::Flying,
        ..Space94::new(1, false)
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
        Hud {
            high_score: 1_230,
            played: true,
            hints: game.hints(),
            ..Hud::default()
        },
    );
    frame
}

fn place(game: &Space94, slot: usize) -> Option<Point> {
    drawn(game).sprites[slot].map(|sprite| (sprite.x.into(), sprite.y.into()))
}

/// An enemy at its full speed, straight down.
fn falling(species: Species, x: i32, y: i32) -> Option<Enemy> {
    Some(Enemy {
        x: x * PIXEL,
        y: y * PIXEL,
        drift: 0,
        ..Enemy::new(species, PIXEL, 0, &mut Rng::with_seed(0))
    })
}

#[test]
fn the_demo_has_a_title_with_a_tune_and_a_player_starts_at_once() {
    let mut demo = Space94::new(1, true);
    assert!((0..2_000).all(|_| hold(&mut demo, Buttons::LEFT, 1) == Sounds::TUNE));
    let mut game = Space94::new(1, false);
    assert_eq!(hold(&mut game, Buttons::FIRE, 1), Sounds::SHOT);
    assert_eq!(
        row_text(&drawn(&game), 0),
        "SCORE 00000 HIGH 01230 #######HOME #####"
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
fn each_enemy_has_its_own_speed_and_its_own_way_down() {
    let ways = Species::SMALL.map(|species| {
        let mut enemy = Enemy::new(species, PIXEL, 0, &mut Rng::with_seed(3));
        (enemy.x, enemy.y) = (150 * PIXEL, 0);
        let mut xs = Vec::new();
        while enemy.at().1 < 140 {
            enemy.advance(20, PIXEL);
            xs.push(enemy.at().0 - 150);
        }
        let turns = !xs.is_sorted() && !xs.iter().rev().is_sorted();
        (xs.len(), turns, xs[xs.len() - 1].abs() > 20)
    });
    assert_eq!(
        ways,
        [
            (140, true, false),
            (70, false, false),
            (47, false, true),
            (35, false, true)
        ]
    );
}

#[test]
fn a_shot_enemy_pays_and_starts_again_at_the_top() {
    for (species, points) in Species::SMALL.into_iter().zip([10, 20, 30, 50]) {
        // At no distance and no pace may the bullet and the enemy pass through each other.
        for (x, y) in (154..=166).flat_map(|x| (20..36).map(move |y| (x, y))) {
            for pace in [9, PIXEL, FASTEST_PACE] {
                let mut game = calm();
                game.enemies[0] = falling(species, x, y).map(|enemy| Enemy {
                    fall: enemy.fall * pace / PIXEL,
                    ..enemy
                });
                hold(&mut game, Buttons::FIRE, 1);
                assert!(
                    (0..20).any(|_| hold(&mut game, Buttons::NONE, 1) == Sounds::HIT),
                    "{species:?} at {x}, {y}"
                );
                assert_eq!((game.score, game.bullet), (points, None));
                assert!(game.enemies[0].unwrap().at().1 <= TOP - 21);
            }
        }
    }
}

#[test]
fn the_waves_build_up_to_the_great_alien_and_home_and_then_start_faster() {
    let mut game = Space94::new(5, false);
    let (mut casts, mut paces) = (Vec::new(), Vec::new());
    while game.cleared <= WAVES.len() {
        game.invulnerable_steps = GRACE_STEPS;
        game.step(game.autopilot(), Buttons::NONE);
        match (game.phase, game.steps_in_phase) {
            (Phase::Flying, 1) => {
                casts.push(
                    drawn(&game).sprites[slot::ENEMIES..slot::SHADOW]
                        .iter()
                        .flatten()
                        .count(),
                );
                paces.push(game.pace());
            }
            (Phase::Home, 1) => assert!(shows(&drawn(&game), "SHIP BONUS 2500")),
            _ => {}
        }
    }
    assert_eq!(casts, [2, 3, 3, 4, 4, 4, 4, 2]);
    assert!(paces[7] > paces[0] && game.score > 2_500 + 2_100 + 24 * 50);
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
    game.enemies = [0, 160, 40, 80].map(|x| falling(Species::Apple, x, 110));
    hold(&mut game, Buttons::FIRE, 1);
    assert!(drawn(&game).sprites.iter().all(Option::is_some));
    assert!(hold(&mut game, Buttons::NONE, 5).contains(Sounds::HIT));
    assert_eq!(place(&game, slot::EXPLOSION).unwrap().0, 160);
}

#[test]
fn a_lost_ship_clears_the_sky_and_the_fifth_ends_the_game() {
    let mut game = calm();
    for lives in (0..5).rev() {
        game.invulnerable_steps = 0;
        game.enemies = [falling(Species::Apple, game.ship, SHIP_Y); ENEMIES];
        game.enemies[2..].fill(None);
        assert_eq!(hold(&mut game, Buttons::NONE, 1), Sounds::EXPLOSION);
        assert!(game.enemies.iter().flatten().all(|it| it.at().1 < 0));
        assert_eq!(row_text(&drawn(&game), 0)[35..].matches('#').count(), lives);
    }
    assert!(shows(&drawn(&game), "WAVE 1 OF 7 ON THE WAY HOME"));
}

#[test]
fn back_ends_the_game_and_fire_starts_another_after_a_second() {
    let mut game = Space94 {
        score: 70,
        ..calm()
    };
    hold(&mut game, Buttons::BACK, 1);
    hold(&mut game, Buttons::FIRE, OVER_STEPS - 1);
    assert!(shows(&drawn(&game), "SCORE 70"));
    hold(&mut game, Buttons::FIRE, 1);
    assert_eq!(
        (game.phase, game.score, game.lives),
        (Phase::Briefing, 0, 5)
    );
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
        enemies: [falling(Species::Apple, 8, 5); ENEMIES],
        ..calm()
    };
    let pixels = sprite_pixels(&drawn(&game), slot::ENEMIES + 1);
    assert_eq!(pixels.iter().map(|(_, y)| *y).min(), Some(TOP));
}
