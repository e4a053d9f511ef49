//! A draw target that hands each pixel to a closure, for painting into memory or an image.

use core::convert::Infallible;

use embedded_graphics::{pixelcolor::Rgb888, prelude::*};

use crate::frame::{HEIGHT, Rgb, WIDTH};

/// A target of the screen's size, which calls a function with each pixel's x, y and colour.
pub struct Plot<F: FnMut(usize, usize, Rgb)>(pub F);

impl<F: FnMut(usize, usize, Rgb)> OriginDimensions for Plot<F> {
    fn size(&self) -> Size {
        Size::new(WIDTH as u32, HEIGHT as u32)
    }
}

impl<F: FnMut(usize, usize, Rgb)> DrawTarget for Plot<F> {
    type Color = Rgb888;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<Rgb888>>>(
        &mut self,
        pixels: I,
    ) -> Result<(), Infallible> {
        for Pixel(at, color) in pixels {
            if let (x @ ..WIDTH, y @ ..HEIGHT) = (at.x as usize, at.y as usize) {
                self.0(x, y, [color.r(), color.g(), color.b()]);
            }
        }
        Ok(())
    }
}
