//! A model of a person at the buttons, to measure how hard the games are.
//!
//! The model looks at the screen a few times a second, and what it sees is a reaction time old and a little wrong. From
//! that it plans as the autopilot would, and carries out the plan without looking again, holding each button for a
//! minimum time. It knows its own presses, but no bomb or enemy that appeared after its last look.

extern crate std;

use std::collections::VecDeque;

use fastrand::Rng;

use super::invaders::Invaders;
use super::lander::Lander;
use super::probe::{Vec, println};
use super::space94::Space94;
use super::{Buttons, Sounds};

const GAMES: u64 = 40;
/// A game is cut off after ten minutes.
const MOST_STEPS: u32 = 36_000;

/// A game as a player sees it.
pub trait Playable: Clone {
    fn start(seed: u64) -> Self;
    /// Changes the game into what `eye` perceives, with different random events to come.
    fn misjudge(&mut self, eye: &mut Eye);
}

/// The methods that all three games have.
trait Game: Playable {
    fn step(&mut self, held: Buttons, pressed: Buttons) -> Sounds;
    fn wish(&self) -> Buttons;
    fn result(&self) -> (u32, bool);
}

macro_rules! games {
    ($($game:ident),*) => {$(
        impl Game for $game {
            fn step(&mut self, held: Buttons, pressed: Buttons) -> Sounds {
                self.step(held, pressed)
            }
            fn wish(&self) -> Buttons {
                self.autopilot()
            }
            fn result(&self) -> (u32, bool) {
                (self.score(), self.is_over())
            }
        }
    )*};
}
games!(Invaders, Lander, Space94);

/// Times are in steps.
#[derive(Clone, Copy)]
struct Skill {
    reaction: usize,
    /// From one look to the next.
    glance: usize,
    shortest_press: u32,
    /// How far a place can be misjudged, in pixels; and a speed, in twentieths.
    error: i32,
    /// The percentage of threats that a look misses.
    overlooked: u8,
}

const NEWCOMER: Skill = Skill {
    reaction: 21,
    glance: 21,
    shortest_press: 6,
    error: 9,
    overlooked: 40,
};
const REGULAR: Skill = Skill {
    reaction: 17,
    glance: 15,
    shortest_press: 5,
    error: 5,
    overlooked: 20,
};
const EXPERT: Skill = Skill {
    reaction: 13,
    glance: 10,
    shortest_press: 3,
    error: 2,
    overlooked: 5,
};

pub struct Eye {
    pub rng: Rng,
    skill: Skill,
}

impl Eye {
    /// What to add to a place, in pixels.
    pub fn error(&mut self) -> i32 {
        self.rng.i32(-self.skill.error..=self.skill.error)
    }

    /// What a speed is taken for.
    pub fn guess(&mut self, speed: i32) -> i32 {
        speed + speed * self.error() / 20
    }

    pub fn overlooks(&mut self) -> bool {
        self.rng.u8(..100) < self.skill.overlooked
    }
}

/// Two fingers, neither of which can change sooner than a shortest press.
#[derive(Clone, Copy, Default)]
struct Fingers {
    held: Buttons,
    steps_held: [u32; 2],
}

impl Fingers {
    fn follow(&mut self, wish: Buttons, shortest: u32) -> Buttons {
        let reaches = [Buttons::LEFT | Buttons::RIGHT, Buttons::FIRE];
        for (Buttons(reach), steps) in reaches.into_iter().zip(&mut self.steps_held) {
            *steps += 1;
            if (wish.0 ^ self.held.0) & reach != 0 && *steps >= shortest {
                (self.held.0, *steps) = (self.held.0 & !reach | wish.0 & reach, 0);
            }
        }
        self.held
    }
}

/// Plays one game to its end, and gives its score and its steps.
fn play<G: Game>(seed: u64, mut player: impl FnMut(&G, u32) -> Buttons) -> (u32, u32) {
    let (mut game, mut before) = (G::start(seed), Buttons::NONE);
    let is_last = |step: &u32| {
        let held = player(&game, *step);
        game.step(held, held.since(core::mem::replace(&mut before, held)));
        game.result().1
    };
    let steps = (0..MOST_STEPS).find(is_last).unwrap_or(MOST_STEPS);
    (game.result().0, steps)
}

fn person<G: Game>(seed: u64, skill: Skill) -> (u32, u32) {
    let mut eye = Eye {
        rng: Rng::with_seed(!seed),
        skill,
    };
    // The presses from now on that are decided already. A look shows in them only after the reaction time.
    let mut plan = VecDeque::from_iter(core::iter::repeat_n(Buttons::NONE, skill.reaction));
    let (mut fingers, mut last) = (Fingers::default(), Buttons::NONE);
    play(seed, |game: &G, _| {
        if plan.len() == skill.reaction {
            let (mut imagined, mut before) = (game.clone(), last);
            imagined.misjudge(&mut eye);
            for step in 0..skill.reaction + skill.glance {
                if step == plan.len() {
                    plan.push_back(fingers.follow(imagined.wish(), skill.shortest_press));
                }
                let held = plan[step];
                imagined.step(held, held.since(core::mem::replace(&mut before, held)));
            }
        }
        last = plan.pop_front().unwrap();
        last
    })
}

/// Holds fire and wiggles, without looking.
fn masher<G: Game>(seed: u64) -> (u32, u32) {
    let (mut rng, mut way) = (Rng::with_seed(!seed), Buttons::NONE);
    play(seed, |_: &G, step| {
        if step % 20 == 0 {
            way = Buttons::toward(rng.i32(-1..=1));
        }
        way | Buttons::FIRE
    })
}

/// Gives the score and the steps of the game with a seed.
type Player = fn(u64) -> (u32, u32);

/// Prints, and gives, the median score of each player, and the seconds that three newcomers in four last.
fn curve<G: Game>(name: &str) -> ([u32; 4], u32) {
    let players: [(&str, Player); 4] = [
        ("masher", masher::<G>),
        ("newcomer", |seed| person::<G>(seed, NEWCOMER)),
        ("regular", |seed| person::<G>(seed, REGULAR)),
        ("expert", |seed| person::<G>(seed, EXPERT)),
    ];
    let results = players.map(|(player, play)| {
        let (mut scores, mut steps): (Vec<_>, Vec<_>) = (0..GAMES).map(play).unzip();
        scores.sort_unstable();
        steps.sort_unstable();
        let (middle, quarter) = (scores.len() / 2, scores.len() / 4);
        let [shortest, short, usual] = [0, quarter, middle].map(|index| steps[index] / 60);
        println!(
            "{name}, {player}: median {} points in {usual} s; lower quartile {short} s, shortest {shortest} s",
            scores[middle]
        );
        (scores[middle], short)
    });
    (results.map(|(score, _)| score), results[1].1)
}

fn assert_is_fair(([masher, newcomer, regular, expert], seconds): ([u32; 4], u32)) {
    assert!(seconds > 60, "a first game lasts {seconds} s");
    for (worse, better) in [(masher, newcomer), (newcomer, regular), (regular, expert)] {
        assert!(2 * better > 3 * worse, "{better} against {worse}");
    }
}

#[test]
fn in_block_invaders_a_first_game_lasts_and_skill_pays() {
    assert_is_fair(curve::<Invaders>("Block Invaders"));
}

#[test]
fn in_lunar_lander_a_first_game_lasts_and_skill_pays() {
    assert_is_fair(curve::<Lander>("Lunar Lander"));
}

#[test]
fn in_space_94_a_first_game_lasts_and_skill_pays() {
    assert_is_fair(curve::<Space94>("Space 94"));
}
