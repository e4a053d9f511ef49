//! A finished page on a 240 × 240 panel: the oil has had a spike, and the battery's sensor has stopped.
//!
//! ```sh
//! cargo run -p blockgauge-gauges --example page -- gauges/pictures/page.png
//! ```

mod support;

use blockgauge_gauges::{Channel, Dashboard, Moment, Screen};
use embedded_graphics::pixelcolor::Rgb565;
use support::Display;

fn run() -> Display<Rgb565> {
    let mut display = Display::new(240, 240);
    let mut dashboard = Dashboard::with([
        Channel::new("Speed")
            .unit("rpm")
            .range(0.0, 8000.0)
            .warn_high(6500.0),
        Channel::new("Oil")
            .unit("°C")
            .range(0.0, 150.0)
            .alarm_high(120.0),
        Channel::new("Battery")
            .unit("V")
            .range(10.0, 15.0)
            .decimals(1),
    ]);
    let mut screen = Screen::new();

    for step in 0..=60 {
        let now = Moment::from_millis(100 * step);
        dashboard.set("Speed", 5750.0 - 25.0 * step as f64, now);
        dashboard.set("Oil", if step == 50 { 131.5 } else { 92.5 }, now);
        if step <= 10 {
            dashboard.set("Battery", 12.6, now);
        }
        let Ok(()) = screen.show(&mut dashboard, now, &mut display);
    }
    display
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    run().save()
}

#[test]
fn it_draws_the_picture_of_the_readme() {
    run().assert_is(include_bytes!("../pictures/page.png"));
}
