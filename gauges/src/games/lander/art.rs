//! Lunar Lander's palette and sprites: the lander, its robot pilot, the hog that signals from the pad, and the scenery.

use crate::frame::{Glyph, Rgb};
use crate::games::shape::Shape;
use crate::glyphs::picture;

/// Indexes into [`PALETTE`].
pub mod color {
    pub const CYAN: u8 = 3;
    pub const DIM: u8 = 4;
    pub const GREEN: u8 = 5;
    pub const RIDGE: u8 = 6;
    pub const ORANGE: u8 = 8;
    pub const GOLD: u8 = 9;
    pub const PINK: u8 = 10;
    pub const BLUE: u8 = 11;
    pub const STAR: u8 = 12;
}

pub const PALETTE: [Rgb; 16] = [
    [0x06, 0x08, 0x14],
    [0xf0, 0xf2, 0xf8],
    [0xff, 0x54, 0x48],
    [0x58, 0xd0, 0xf0],
    [0x48, 0x52, 0x78],
    [0x60, 0xe8, 0x78],
    [0xb0, 0xbc, 0xdc],
    [0xff, 0xbc, 0x30],
    [0xff, 0x80, 0x28],
    [0xd8, 0xa8, 0x40],
    [0xff, 0xa0, 0xb8],
    [0x48, 0x88, 0xe8],
    [0x70, 0x7c, 0xa8],
    [0; 3],
    [0; 3],
    [0; 3],
];

/// `o` is the dome and the legs, `r` the robot, `#` the hull.
const LANDER: &[&str] = &[
    ".........oooooo.........",
    ".......oo......oo.......",
    "......o....rr....o......",
    ".....o..rrrrrrrr..o.....",
    ".....o..r..rr..r..o.....",
    "....o...r..rr..r...o....",
    "....o...rrrrrrrr...o....",
    "....o...rr....rr...o....",
    "....o....rrrrrr....o....",
    "....o..rrrrrrrrrr..o....",
    "...##################...",
    "..o##################o..",
    "..o###..###..###..###o..",
    "...##################...",
    "....################....",
    "....o.o...oooo...o.o....",
    "...o.o...oooooo...o.o...",
    "...oo..............oo...",
    "..oo................oo..",
    "..o..................o..",
    "ooooo..............ooooo",
];
pub static FRAMEWORK: Shape = Shape::inked(LANDER, b'o');
pub static ROBOT: Shape = Shape::inked(LANDER, b'r');
pub static HULL: Shape = Shape::new(LANDER);
pub static OUTLINE: Shape = FRAMEWORK.with(&ROBOT).with(&HULL);

/// The main flame flickers between `#` and `#` with `+`.
const FLAME: &[&str] = &[
    ".........######.........",
    ".........######.........",
    "........+######+........",
    "........+######+........",
    ".........+####+.........",
    ".........+####+.........",
    "..........+##+..........",
    "..........+##+..........",
    "...........++...........",
    "...........++...........",
    "............+...........",
    "...........+............",
];
pub static FLAMES: [Shape; 2] = [
    Shape::new(FLAME),
    Shape::new(FLAME).with(&Shape::inked(FLAME, b'+')),
];
/// The puff of a side thruster, to the left and to the right.
pub static JETS: [Shape; 2] = [
    Shape::new(&["..#.#..", "#.#####", ".######", "...##.."]),
    Shape::new(&["..#.#..", "#####.#", "######.", "..##..."]),
];

const HOG: Shape = Shape::new(&[
    "......##........##......",
    "......###......###......",
    ".......##########.......",
    ".......##########.......",
    "......###.####.###......",
    "......###.####.###......",
    "......############......",
    "......###......###......",
    "......##.#.##.#.##......",
    "......###......###......",
    ".......##########.......",
    ".........######.........",
    ".......##########.......",
    ".......##########.......",
    "......############......",
    "......############......",
    "......############......",
    ".......##########.......",
    "........###..###........",
    "........###..###........",
    ".......##.#..#.##.......",
]);

/// The hog with its arms in one position, and the paddles that they hold.
pub struct Pose {
    pub hog: Shape,
    pub paddles: Shape,
}

/// `#` is an arm and `p` a paddle.
const fn pose(arms: &[&str]) -> Pose {
    Pose {
        hog: HOG.with(&Shape::new(arms)),
        paddles: Shape::inked(arms, b'p'),
    }
}

pub static RAISED: Pose = pose(&[
    ".ppp................ppp.",
    "ppppp..............ppppp",
    "ppppp..............ppppp",
    "ppppp..............ppppp",
    ".ppp................ppp.",
    "..p..................p..",
    "..p..................p..",
    "..##................##..",
    "..##................##..",
    "..##................##..",
    "...##..............##...",
    "....##............##....",
    ".....##..........##.....",
]);
pub static LEVEL: Pose = pose(&[
    "",
    "",
    "",
    "",
    "",
    "",
    "",
    "",
    "",
    "",
    ".pp..................pp.",
    "pppp................pppp",
    "pppp###..........###pppp",
    "pppp###..........###pppp",
    ".pp..................pp.",
]);
pub static LOWERED: Pose = pose(&[
    "",
    "",
    "",
    "",
    "",
    "",
    "",
    "",
    "",
    "",
    "",
    "",
    "....###..........###....",
    "...##..............##...",
    "..##................##..",
    "..p..................p..",
    ".ppp................ppp.",
    "ppppp..............ppppp",
    "ppppp..............ppppp",
    "ppppp..............ppppp",
    ".ppp................ppp.",
]);

pub static EARTH: Shape = Shape::new(&[
    "......######......",
    "....######...#....",
    "...###..##.....#..",
    "..###....#........",
    ".####...###.....#.",
    ".#####.####.......",
    "###########......#",
    "######..###.......",
    "#####.....#......#",
    "######....#.......",
    "#######..##......#",
    "#######.###.......",
    ".##########.....#.",
    ".#########........",
    "..########.....#..",
    "...######.........",
    "....#####....#....",
    "......####.#......",
]);

/// How many pieces a crashed lander breaks into.
pub const PIECES: usize = 4;

/// The robot's head, a piece of hull, a leg and a shard of dome, each in four rotations and with its colour.
pub static WRECKAGE: [([Shape; 4], u8); PIECES] = [
    (
        turns("...##... ######## #..##..# #..##..# ######## ##....## .######. ........"),
        color::CYAN,
    ),
    (
        turns("........ .#####.. #######. ##..#### ######## .######. ...###.. ........"),
        color::GOLD,
    ),
    (
        turns("......#. .....##. ....#.#. ...###.. ..#..... ..#..... ..#..... #####..."),
        crate::frame::TEXT,
    ),
    (
        turns("........ ..###... .#####.. .##..##. .#####.. ..####.. ....#... ........"),
        color::GOLD,
    ),
];

const fn turns(rows: &str) -> [Shape; 4] {
    let glyph = picture(rows);
    let mut turns = [Shape::EMPTY; 4];
    let mut index = 0;
    while index < 4 * 64 {
        let (turn, x, y) = (index / 64, index % 8, index / 8 % 8);
        let (from_x, from_y) = [(x, y), (y, 7 - x), (7 - x, 7 - y), (7 - y, x)][turn];
        if glyph[from_y] << from_x & 0x80 != 0 {
            turns[turn].0[y] |= 1 << (31 - x);
        }
        index += 1;
    }
    turns
}

pub const PAD: Glyph =
    picture("######## ######## ######## #......# .#....#. ..#..#.. ...##... ########");
pub const STILT: Glyph =
    picture("...##... ...##... ...##... ..####.. ........ ........ ........ ........");
/// Three hatchings that fade with depth, then rocks.
pub const SHADES: [Glyph; 6] = [
    picture("...#...# ..#...#. .#...#.. #...#... ...#...# ..#...#. .#...#.. #...#..."),
    picture(".......# ......#. .....#.. ....#... ...#.... ..#..... .#...... #......."),
    picture(".......# ........ .....#.. ........ ...#.... ........ .#...... ........"),
    picture("........ ........ ........ ..#..... ........ ........ ......#. ........"),
    picture("........ ........ ........ ........ ...##... ..#..#.. .#....## ........"),
    picture("........ ..####.. .#....#. ..####.. ........ ........ ........ ........"),
];
