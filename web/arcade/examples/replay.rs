//! Plays the arcade natively, for the test that holds the page to the same frames.
//!
//! It takes a game, a seed, and for each tick of 20 ms the buttons as a number, and prints a hash of each picture.

use std::error::Error;

use blockgauge_arcade::Arcade;
use blockgauge_gauges::frame::{Frame, HEIGHT, WIDTH};
use blockgauge_gauges::games::{Buttons, Keys, Kind};
use blockgauge_gauges::raster;

const TICK_MICROS: u64 = 20_000;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().collect();
    let [_, name, seed, ticks @ ..] = &arguments[..] else {
        return Err("give a game or `gauges`, a seed, and the buttons of each tick".into());
    };
    let mut arcade = Arcade::new(seed.parse()?);
    arcade.set_keys(Keys::Keyboard);
    arcade.show(Kind::from_name(name), 0);
    let mut pixels = vec![0; WIDTH * HEIGHT];
    for (tick, held) in (0..).zip(ticks) {
        arcade.press(Buttons(held.parse()?), tick * TICK_MICROS);
        let mut frame = Frame::EMPTY;
        arcade.advance((tick + 1) * TICK_MICROS, &mut frame);
        let plot = |x, y, [red, green, blue]: [u8; 3]| {
            pixels[WIDTH * y + x] = u32::from_le_bytes([red, green, blue, 255]);
        };
        let Ok(()) = raster::draw(
            &frame,
            blockgauge_gauges::Grid::FULL,
            &mut raster::Plot(plot),
        );
        let mix = |hash: u32, pixel: &u32| (hash.rotate_left(5) ^ pixel).wrapping_mul(0x0100_0193);
        println!("{}", pixels.iter().fold(0, mix));
    }
    Ok(())
}
