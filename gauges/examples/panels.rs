//! One program on the panels that people own: 240 × 135, 160 × 128, and 128 × 64 in one colour.
//!
//! ```sh
//! cargo run -p blockgauge-gauges --example panels -- gauges/pictures/panels.png
//! ```

mod support;

use blockgauge_gauges::{Channel, Dashboard, Moment, Page, Screen};
use embedded_graphics::pixelcolor::{BinaryColor, Rgb565, Rgb888};
use embedded_graphics::prelude::*;
use support::Display;

const PAGES: [Page; 3] = [
    Page::new("speed", &["rpm"]),
    Page::new("engine", &["rpm", "oil", "battery"]),
    Page::new("all", &["fuel", "boost", "load", "*"]),
];
const CHANNELS: [Channel; 6] = [
    Channel::new("rpm")
        .label("Speed")
        .unit("rpm")
        .max(8000.0)
        .warn_high(6500.0),
    Channel::new("oil")
        .label("Oil")
        .unit("°C")
        .max(150.0)
        .alarm_high(120.0),
    Channel::new("battery")
        .label("Battery")
        .unit("V")
        .range(10.0, 15.0)
        .decimals(1),
    Channel::new("fuel").label("Fuel").unit("%").warn_low(15.0),
    Channel::new("boost")
        .label("Boost")
        .unit("bar")
        .range(-1.0, 2.0),
    Channel::new("load").label("Load").unit("A").max(40.0),
];
const VALUES: [f64; 6] = [4250.0, 131.5, 12.6, 12.0, 0.85, 18.5];
const GAP: u32 = 6;

/// Each page and then the alarm list, down a column of `sheet` from `left`.
fn column<C>(sheet: &mut Display<Rgb888>, left: u32, [width, height]: [u32; 2])
where
    C: PixelColor + Default + From<Rgb888> + Into<Rgb888>,
{
    let (mut display, mut screen) = (Display::<C>::new(width, height), Screen::new());
    let mut dashboard = Dashboard::with(CHANNELS).title("Kart").pages(&PAGES);
    for (index, value) in VALUES.into_iter().enumerate() {
        dashboard.set(index, value, Moment::START);
    }
    for row in 0..4 {
        dashboard.show_alarms(row == 3);
        let Ok(()) = screen.show(&mut dashboard, Moment::from_millis(2000), &mut display);
        let corner = Size::new(left, GAP + row * (135 + GAP) + (135 - height) / 2);
        let Ok(()) = sheet
            .translated(Point::zero() + corner)
            .draw_iter(display.pixels());
        dashboard.turn(1, Screen::grid(&display));
    }
}

fn run() -> Display<Rgb888> {
    let mut sheet = Display::new(240 + 160 + 128 + 4 * GAP, 4 * 135 + 5 * GAP);
    let Ok(()) = sheet.clear(Rgb888::new(58, 66, 80));
    column::<Rgb565>(&mut sheet, GAP, [240, 135]);
    column::<Rgb565>(&mut sheet, 240 + 2 * GAP, [160, 128]);
    column::<BinaryColor>(&mut sheet, 400 + 3 * GAP, [128, 64]);
    sheet
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    run().save()
}

#[test]
fn it_draws_the_picture_of_the_readme() {
    run().assert_is(include_bytes!("../pictures/panels.png"));
}
