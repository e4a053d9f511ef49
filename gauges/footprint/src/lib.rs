//! A display that only takes its pixels, and a way to tell `run.js` things.

#![no_std]

use core::convert::Infallible;
use core::hint::black_box;

use embedded_graphics::{pixelcolor::Rgb565, prelude::*, primitives::Rectangle};

/// Stops in the emulator, which reads `number`.
pub fn tell(number: usize) {
    // SAFETY: it changes no register and no memory.
    unsafe { core::arch::asm!("bkpt", in("r0") number) };
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {
        tell(usize::MAX);
    }
}

pub struct Display;

impl OriginDimensions for Display {
    fn size(&self) -> Size {
        black_box(Size::new(240, 135))
    }
}

impl DrawTarget for Display {
    type Color = Rgb565;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<Rgb565>>>(
        &mut self,
        pixels: I,
    ) -> Result<(), Infallible> {
        pixels.into_iter().for_each(|pixel| _ = black_box(pixel));
        Ok(())
    }

    fn fill_contiguous<I: IntoIterator<Item = Rgb565>>(
        &mut self,
        area: &Rectangle,
        colors: I,
    ) -> Result<(), Infallible> {
        let count = area.size.width * area.size.height;
        colors
            .into_iter()
            .take(count as usize)
            .for_each(|color| _ = black_box(color));
        Ok(())
    }
}
