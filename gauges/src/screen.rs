//! Keeps a display showing a dashboard, painting only what has changed.

use embedded_graphics::pixelcolor::Rgb888;
use embedded_graphics::{prelude::*, primitives::Rectangle};

use crate::frame::Frame;
use crate::{Dashboard, Grid, Moment, raster, theme};

/// Remembers what one display shows, by double buffering. Its two frames take about 9 kB.
#[derive(Clone, Debug, Default)]
pub struct Screen {
    frames: [Frame; 2],
    /// The index of the frame on the display, its grid and the display's bounds; `None` if the display's content is
    /// unknown.
    shown: Option<(usize, Grid, Rectangle)>,
}

impl Screen {
    /// Creates a screen whose first picture is painted in full.
    pub const fn new() -> Self {
        Self {
            frames: [Frame::EMPTY; 2],
            shown: None,
        }
    }

    /// Returns the grid that `target` is drawn at. Pass it to [`Dashboard::turn`].
    ///
    /// A target of under 128 × 64 pixels has no layout, and shows the top left of the smallest.
    pub fn grid(target: &impl Dimensions) -> Grid {
        let size = target.bounding_box().size;
        let (width, height) = (size.width as usize, size.height as usize);
        let least = Grid::SMALLEST;
        Grid::fitting(width.max(least.width()), height.max(least.height())).unwrap_or(least)
    }

    /// Brings `dashboard` up to `now`, and shows it in the middle of `target`.
    pub fn show<D, const N: usize>(
        &mut self,
        dashboard: &mut Dashboard<N>,
        now: Moment,
        target: &mut D,
    ) -> Result<(), D::Error>
    where
        D: DrawTarget<Color: From<Rgb888>>,
    {
        let (grid, next) = (Self::grid(target), self.next());
        dashboard.advance(now);
        dashboard.draw(&mut self.frames[next], grid, now);
        self.paint_next(grid, target)
    }

    /// Shows `grid` of any frame, such as a game's, in the middle of `target`.
    pub fn paint<D>(&mut self, frame: &Frame, grid: Grid, target: &mut D) -> Result<(), D::Error>
    where
        D: DrawTarget<Color: From<Rgb888>>,
    {
        self.frames[self.next()].clone_from(frame);
        self.paint_next(grid, target)
    }

    fn next(&self) -> usize {
        self.shown.map_or(0, |(shown, ..)| 1 - shown)
    }

    fn paint_next<D>(&mut self, grid: Grid, target: &mut D) -> Result<(), D::Error>
    where
        D: DrawTarget<Color: From<Rgb888>>,
    {
        let (next, whole) = (self.next(), target.bounding_box());
        theme::adapt_to::<D::Color>(&mut self.frames[next]);
        let (old, new) = (&self.frames[1 - next], &self.frames[next]);
        let size = Size::new(grid.width() as u32, grid.height() as u32);
        let corner = whole.top_left + whole.size.saturating_sub(size) / 2;
        // `shown` is cleared while painting, so that the picture after an error is painted in full.
        if self.shown.take() == Some((1 - next, grid, whole))
            && old.background_color() == new.background_color()
        {
            raster::redraw(old, new, grid, &mut target.translated(corner))?;
        } else {
            let [red, green, blue] = new.background_color();
            for margin in margins(whole, size) {
                target.fill_solid(&margin, Rgb888::new(red, green, blue).into())?;
            }
            raster::draw(new, grid, &mut target.translated(corner))?;
        }
        self.shown = Some((next, grid, whole));
        Ok(())
    }
}

/// Returns the four margins of `whole` around a centred rectangle of `size`. Some may be empty.
fn margins(whole: Rectangle, size: Size) -> [Rectangle; 4] {
    let before = whole.size.saturating_sub(size) / 2;
    let after = whole.size.saturating_sub(size + before);
    let (origin, corner) = (whole.top_left, whole.top_left + before);
    let end = corner + size;
    let strip = |x, y, width, height| Rectangle::new(Point::new(x, y), Size::new(width, height));
    [
        strip(origin.x, origin.y, whole.size.width, before.height),
        strip(origin.x, end.y, whole.size.width, after.height),
        strip(origin.x, corner.y, before.width, size.height),
        strip(end.x, corner.y, after.width, size.height),
    ]
}
