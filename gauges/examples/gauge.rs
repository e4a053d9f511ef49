//! Single gauges among other embedded-graphics drawing, each at a pixel of its own.
//!
//! ```sh
//! cargo run -p blockgauge-gauges --example gauge -- gauges/pictures/gauge.png
//! ```

mod support;

use std::convert::Infallible;

use blockgauge_gauges::{Channel, Gauge, Theme};
use embedded_graphics::primitives::{PrimitiveStyle, RoundedRectangle};
use embedded_graphics::{pixelcolor::Rgb888, prelude::*};
use support::Display;

const FUEL: Channel = Channel::new("Fuel").unit("%").decimals(0).warn_low(15.0);
const TRIM: Channel = Channel::new("Trim")
    .unit("°")
    .range(-20.0, 20.0)
    .decimals(1);
const LOAD: Channel = Channel::new("Load")
    .unit("A")
    .range(0.0, 40.0)
    .alarm_high(30.0);

fn run() -> Result<Display<Rgb888>, Infallible> {
    let mut display = Display::new(320, 100);
    display.clear(Rgb888::new(58, 66, 80))?;
    for (gauge, theme) in [
        (
            Gauge::new(&FUEL, 62.0).at(Point::new(16, 14)).width(288),
            Theme::Bench,
        ),
        (Gauge::new(&TRIM, -7.5).at(Point::new(16, 62)), Theme::Paper),
        (
            Gauge::new(&LOAD, 33.2).at(Point::new(168, 62)).width(136),
            Theme::Bench,
        ),
    ] {
        let [red, green, blue] = theme.palette()[0];
        RoundedRectangle::with_equal_corners(gauge.bounding_box().offset(7), Size::new(6, 6))
            .into_styled(PrimitiveStyle::with_fill(Rgb888::new(red, green, blue)))
            .draw(&mut display)?;
        gauge.theme(theme).draw(&mut display)?;
    }
    Ok(display)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    run()?.save()
}

#[test]
fn it_draws_the_picture_of_the_readme() {
    let Ok(display) = run();
    display.assert_is(include_bytes!("../pictures/gauge.png"));
}
