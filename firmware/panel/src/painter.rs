//! Keeps a display showing a frame, in its middle.

use blockgauge_gauges::frame::{Frame, HEIGHT, Rgb, WIDTH};
use blockgauge_gauges::raster;
use embedded_graphics::{pixelcolor::Rgb888, prelude::*, primitives::Rectangle};

const SCREEN: Size = Size::new(WIDTH as u32, HEIGHT as u32);

/// Remembers what the display shows, so as to paint only what differs.
#[derive(Default)]
pub struct Painter {
    shown: Option<Frame>,
}

impl Painter {
    pub fn paint<D>(&mut self, frame: &Frame, display: &mut D) -> Result<(), D::Error>
    where
        D: DrawTarget<Color: From<Rgb888>>,
    {
        let whole = display.bounding_box();
        let corner = whole.top_left + whole.size.saturating_sub(SCREEN) / 2;
        if self.shown.as_ref().map(ground) != Some(ground(frame)) {
            let [r, g, b] = ground(frame);
            for margin in margins(whole, corner) {
                display.fill_solid(&margin, Rgb888::new(r, g, b).into())?;
            }
        }
        let screen = &mut display.translated(corner);
        // After an error nothing is known to be shown.
        match self.shown.take() {
            Some(shown) => raster::redraw(&shown, frame, screen)?,
            None => raster::draw(frame, screen)?,
        }
        self.shown = Some(frame.clone());
        Ok(())
    }
}

fn ground(frame: &Frame) -> Rgb {
    frame.palette[usize::from(frame.background & 0x0f)]
}

/// The four strips of `whole` around a screen at `corner`. Some may be empty.
fn margins(whole: Rectangle, corner: Point) -> [Rectangle; 4] {
    let before = whole.size.saturating_sub(SCREEN) / 2;
    let after = whole.size.saturating_sub(SCREEN + before);
    let (origin, end) = (whole.top_left, corner + SCREEN);
    let strip = |x, y, width, height| Rectangle::new(Point::new(x, y), Size::new(width, height));
    [
        strip(origin.x, origin.y, whole.size.width, before.height),
        strip(origin.x, end.y, whole.size.width, after.height),
        strip(origin.x, corner.y, before.width, SCREEN.height),
        strip(end.x, corner.y, after.width, SCREEN.height),
    ]
}
