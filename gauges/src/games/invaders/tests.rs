use super::*;
use crate::frame::{Frame, Scroll};
use crate::games::Hud;
use crate::games::probe::{Picture, String, Vec, glyph_at, row_text, runs, shows};
use crate::glyphs::{LARGE_CROSS, SMALL_CROSS, SPARK};
use crate::raster::is_foreground;

/// A game under way in which no bomb falls and no bonus object comes unless the test says so.
fn truce() -> Invaders {
    Invaders {
        phase: Phase::Fighting,
        wave: 2,
        steps_to_bomb: u32::MAX,
        steps_to_bonus: u32::MAX,
        ..Invaders::new(1)
    }
}

fn hold(game: &mut Invaders, buttons: Buttons, steps: u32) -> Sounds {
    (0..steps).fold(Sounds::NONE, |sounds, _| {
        sounds | game.step(buttons, buttons)
    })
}

fn drawn(game: &Invaders) -> Frame {
    let mut frame = Frame::EMPTY;
    game.draw(
        &mut frame,
        Hud {
            high_score: 990,
            played: true,
            hints: game.hints(),
            ..Hud::default()
        },
    );
    frame
}

fn keep_survivors(game: &mut Invaders, count: usize) {
    game.formation.alive.fill(0);
    (0..count).for_each(|index| game.formation.alive[index / 4] |= 1 << (index % 4));
}

/// The first bunker's quarters.
fn bunker(game: &Invaders) -> Vec<String> {
    let frame = drawn(game);
    let quarter = |x, y| {
        if is_foreground(&frame, x, y) {
            '#'
        } else {
            '.'
        }
    };
    (144..160)
        .step_by(4)
        .map(|y| (32..72).step_by(4).map(|x| quarter(x, y)).collect())
        .collect()
}

#[test]
fn the_picture_is_cells_only() {
    let mut game = Invaders::new(3);
    for _ in 0..12 {
        hold(&mut game, Buttons::FIRE, 111);
        let frame = drawn(&game);
        assert_eq!(
            (frame.sprites, frame.multicolor, frame.scroll),
            ([None; 8], false, Scroll::default())
        );
    }
}

#[test]
fn each_rank_has_its_own_height_and_colour_and_shows_its_points_at_the_start() {
    let frame = drawn(&Invaders::new(3));
    let picture = Picture::of(&frame);
    let mut colors = Vec::new();
    for (row, height, points) in [(3, 4, "20"), (5, 5, "15"), (7, 6, "10"), (9, 8, "5")] {
        let lit = (8 * row..8 * row + 8).filter(|y| is_foreground(&frame, 40, *y as i32));
        assert_eq!(lit.count(), height);
        assert_eq!(row_text(&frame, row)[1..3].trim(), points);
        colors.push(picture.line(8 * row + 3)[40]);
    }
    colors.sort_unstable();
    colors.dedup();
    assert_eq!(colors.len(), 4);
}

#[test]
fn hits_in_a_row_multiply_the_points_and_misses_take_that_back() {
    let mut game = truce();
    let shoot = |game: &mut Invaders, x, y| {
        let before = game.score;
        game.shot = Some(Missile { x, y });
        game.move_shot();
        game.score - before
    };
    let paid: Vec<_> = (0..7)
        .map(|file| shoot(&mut game, 40 + 24 * file, 76))
        .collect();
    assert_eq!(paid, [5, 5, 5, 10, 10, 10, 20]);
    assert_eq!(row_text(&drawn(&game), 10).trim(), "20");
    assert!(shows(&drawn(&game), "AIM #######..... x4"));
    // One goes into the sky, and one into a bunker.
    assert_eq!([shoot(&mut game, 3, 0), shoot(&mut game, 41, 156)], [0, 0]);
    assert!(shows(&drawn(&game), "AIM ###......... x2"));
    assert_eq!(game.aim.percent(), 77);
}

#[test]
fn every_invader_is_a_filled_rectangle_of_its_exact_width_at_every_offset() {
    let mut game = truce();
    for x in 0..=69 {
        game.formation.x = x;
        let frame = drawn(&game);
        for (row, width, inset) in [(3, 8, 1), (5, 9, 1), (7, 10, 0), (9, 11, 0)] {
            let lefts = (0..11).map(|file| x + 24 * file + inset);
            let expected: Vec<_> = lefts.map(|left| left..left + width).collect();
            for y in 8 * row + 2..8 * row + 6 {
                assert_eq!(runs(&frame, y), expected, "block at {x}, line {y}");
            }
            assert!(
                expected
                    .windows(2)
                    .all(|pair| (pair[0].end - 1) / 8 < pair[1].start / 8)
            );
        }
    }
}

#[test]
fn the_block_moves_a_pixel_every_n_steps_and_the_last_one_races() {
    let table = [
        (44, 5),
        (34, 5),
        (33, 4),
        (22, 4),
        (21, 3),
        (10, 3),
        (9, 2),
        (2, 2),
        (1, 1),
    ];
    for (survivors, steps) in table {
        let mut game = truce();
        keep_survivors(&mut game, survivors);
        let start = game.formation.x;
        for step in 1..=20 {
            hold(&mut game, Buttons::NONE, 1);
            assert_eq!(
                game.formation.x - start,
                step / steps,
                "{survivors} survivors"
            );
        }
    }
}

#[test]
fn at_each_wall_the_block_drops_a_whole_row_and_turns() {
    let mut game = truce();
    // The wall stops the survivors, not the place where the dead were.
    game.formation.alive[0] = 0;
    for (row, direction, at_wall) in [(3, 1, 309..320), (4, -1, 0..11)] {
        while game.formation.row == row {
            assert_eq!(game.formation.direction, direction);
            hold(&mut game, Buttons::NONE, 1);
        }
        assert_eq!(
            (game.formation.row, game.formation.direction),
            (row + 1, -direction)
        );
        assert!(runs(&drawn(&game), 8 * (row + 7)).contains(&at_wall));
    }
}

#[test]
fn base_and_barrel_glide_by_the_pixel_from_wall_to_wall() {
    let mut game = truce();
    hold(&mut game, Buttons::LEFT, 100);
    for x in 7..=312 {
        let frame = drawn(&game);
        assert!(runs(&frame, 8 * BARREL_ROW).into_iter().flatten().eq([x]));
        assert!(
            runs(&frame, 8 * BASE_ROW)
                .into_iter()
                .flatten()
                .eq(x - 7..=x + 7)
        );
        hold(&mut game, Buttons::RIGHT, 1);
        hold(&mut game, Buttons::NONE, 1);
    }
    assert_eq!(game.cannon, 312);
}

#[test]
fn the_shot_is_the_barrels_stroke_moving_up() {
    for button in [Buttons::FIRE, Buttons::UP] {
        let mut game = Invaders {
            cannon: 21,
            ..truce()
        };
        assert!(hold(&mut game, button, 1).contains(Sounds::SHOT));
        for row in (1..BARREL_ROW).rev() {
            let frame = drawn(&game);
            assert_eq!(glyph_at(&frame, 2, row), [0x80 >> 5; 8]);
            assert_eq!(glyph_at(&frame, 2, row), glyph_at(&frame, 2, BARREL_ROW));
            assert!(
                !hold(&mut game, button, 2).contains(Sounds::SHOT),
                "one shot at a time"
            );
        }
    }
}

#[test]
fn bunkers_wear_from_below_and_from_above_a_quarter_at_a_time() {
    let mut game = Invaders {
        cannon: 41,
        ..truce()
    };
    assert_eq!(
        bunker(&game),
        ["..######..", ".########.", "##########", "###....###"]
    );
    let shoot = |game: &mut Invaders| {
        hold(game, Buttons::FIRE, 1);
        hold(game, Buttons::NONE, 10);
        bunker(game)
    };
    assert_eq!(
        shoot(&mut game),
        ["..######..", ".########.", "##########", "##.....###"]
    );
    assert_eq!(
        shoot(&mut game),
        ["..######..", ".########.", "##.#######", "##.....###"]
    );
    let bomb = |game: &mut Invaders| {
        game.bombs[0] = Some(Missile { x: 58, y: 130 });
        hold(game, Buttons::NONE, 20);
        bunker(game)
    };
    assert_eq!(
        bomb(&mut game),
        ["..####.#..", ".########.", "##.#######", "##.....###"]
    );
    assert_eq!(
        bomb(&mut game),
        ["..####.#..", ".#####.##.", "##.#######", "##.....###"]
    );
}

#[test]
fn the_bonus_object_eats_the_score_line_as_it_passes() {
    let mut game = truce();
    let whole = "SCORE 00000       HIGH 00990       MEN 3";
    assert_eq!(row_text(&drawn(&game), 0), whole);
    game.bonus = Some(Bonus {
        x: -BONUS_WIDTH,
        direction: 1,
    });
    for (steps, line) in [
        (20, "###RE 00000       HIGH 00990       MEN 3"),
        (40, "     ###000       HIGH 00990       MEN 3"),
        (126, "                    ####0990       MEN 3"),
        (153, "                                       #"),
        (60, whole),
    ] {
        hold(&mut game, Buttons::NONE, steps);
        assert_eq!(row_text(&drawn(&game), 0), line);
    }
}

#[test]
fn the_bonus_object_comes_by_itself_and_pays_when_shot() {
    let mut game = Invaders {
        steps_to_bonus: 420,
        ..truce()
    };
    assert!(hold(&mut game, Buttons::NONE, 480).contains(Sounds::BONUS));
    game.shot = game.bonus.map(|bonus| Missile {
        x: bonus.x + 10,
        y: 8,
    });
    hold(&mut game, Buttons::NONE, 2);
    assert!(game.bonus.is_none() && BONUS_POINTS.contains(&game.score));
    assert_eq!(row_text(&drawn(&game), 1).trim().parse(), Ok(game.score));
}

#[test]
fn a_hit_flickers_crosses_and_the_spark_for_a_moment() {
    let mut game = Invaders {
        shot: Some(Missile { x: 40, y: 76 }),
        ..truce()
    };
    assert!(hold(&mut game, Buttons::NONE, 1).contains(Sounds::HIT));
    let mut seen = Vec::new();
    for _ in 0..HIT_STEPS + 1 {
        seen.push([3, 4, 5].map(|column| glyph_at(&drawn(&game), column, 9)));
        hold(&mut game, Buttons::NONE, 1);
    }
    seen.dedup();
    let (crosses, spark) = (
        [SMALL_CROSS, LARGE_CROSS, SMALL_CROSS],
        [[0; 8], SPARK, [0; 8]],
    );
    assert_eq!(
        seen,
        [spark, crosses, spark, crosses, spark, crosses, [[0; 8]; 3]]
    );
}

#[test]
fn a_shot_hits_by_the_pixel_not_by_the_cell() {
    for (y, pixels, points) in [
        (28, 35..43, 20),
        (44, 35..44, 15),
        (60, 34..44, 10),
        (76, 34..45, 5),
        (68, 0..0, 0),
    ] {
        for x in 28..52 {
            let mut game = Invaders {
                shot: Some(Missile { x, y }),
                ..truce()
            };
            hold(&mut game, Buttons::NONE, 1);
            assert_eq!(
                game.score,
                if pixels.contains(&x) { points } else { 0 },
                "at {x}, {y}"
            );
        }
    }
}

#[test]
fn a_bomb_hits_by_the_pixel_and_costs_a_man() {
    for cannon in 145..175 {
        let mut game = Invaders { cannon, ..truce() };
        game.bombs[0] = Some(Missile { x: 161, y: 120 });
        let is_hit = hold(&mut game, Buttons::NONE, 60).contains(Sounds::EXPLOSION);
        assert_eq!(is_hit, (153..=169).contains(&cannon), "cannon at {cannon}");
        assert!(row_text(&drawn(&game), 0).ends_with(if is_hit { "MEN 2" } else { "MEN 3" }));
    }
}

#[test]
fn bombs_drop_from_the_lowest_enemies_and_fall() {
    let mut game = Invaders {
        steps_to_bomb: 1,
        ..truce()
    };
    hold(&mut game, Buttons::NONE, 10);
    let bomb = game.bombs[0].unwrap();
    assert_eq!(bomb.y, 80 + 15);
    assert!(
        game.formation
            .front()
            .any(|invader| (invader.left..invader.right).contains(&bomb.x))
    );
    let frame = drawn(&game);
    assert!(
        (80..110)
            .filter(|y| is_foreground(&frame, bomb.x, *y))
            .eq(89..=95)
    );
}

#[test]
fn a_cleared_wave_is_followed_by_a_lower_one() {
    let mut game = Invaders {
        shot: Some(Missile { x: 40, y: 28 }),
        ..truce()
    };
    keep_survivors(&mut game, 1);
    game.bunkers.erode(41, 156);
    assert!(hold(&mut game, Buttons::NONE, 1).contains(Sounds::BELL));
    assert!(shows(&drawn(&game), "WAVE 3"));
    assert_eq!(
        (
            game.formation.survivors(),
            game.formation.row,
            &game.bunkers
        ),
        (44, 5, &Bunkers::NEW)
    );
    assert_eq!(Formation::new(99).row, 8);
}

#[test]
fn each_five_thousand_points_bring_a_man() {
    let mut game = Invaders {
        score: 4_980,
        ..truce()
    };
    let lives = [10, 10, 10].map(|points| (game.earn(points), game.lives).1);
    assert_eq!(lives, [3, 4, 4]);
}

#[test]
fn the_game_ends_when_the_men_are_gone_and_fire_starts_another() {
    let mut game = truce();
    for lives in [2, 1, 0] {
        assert_eq!(game.phase, Phase::Fighting);
        game.bombs[0] = Some(Missile {
            x: game.cannon,
            y: 170,
        });
        hold(&mut game, Buttons::NONE, 1 + u32::from(DYING_STEPS));
        assert_eq!(game.lives, lives);
    }
    hold(&mut game, Buttons::FIRE, OVER_STEPS - 1);
    hold(&mut game, Buttons::NONE, 1);
    assert!(shows(&drawn(&game), "FIRE: PLAY AGAIN"));
    hold(&mut game, Buttons::FIRE, 1);
    assert_eq!((game.phase, game.lives), (Phase::Ready, 3));
}

#[test]
fn the_game_ends_when_the_block_lands() {
    let mut game = truce();
    while !hold(&mut game, Buttons::NONE, 1).contains(Sounds::EXPLOSION) {}
    assert_eq!(game.formation.row + 6, BARREL_ROW);
    hold(&mut game, Buttons::NONE, DYING_STEPS.into());
    assert_eq!((game.phase, game.lives), (Phase::Over, 0));
}

#[test]
fn the_autopilot_clears_the_first_wave_in_at_least_800_of_1000_games() {
    let clears = |seed: &u64| {
        let mut game = Invaders::new(*seed);
        while game.wave == 1 && game.phase != Phase::Over {
            game.step(game.autopilot(), Buttons::NONE);
        }
        game.wave == 2
    };
    let cleared = (0..1_000).filter(clears).count();
    crate::games::probe::println!("first wave cleared in {cleared} games");
    assert!(cleared >= 800, "{cleared}");
}
