//! A draw target for an ST7789 that sends pixels by DMA.
//!
//! It is double-buffered: one buffer is filled while the other is sent. The commands that select a window are sent only
//! when its first buffer is full, so the bus stays busy from one window to the next.

use core::cell::Cell;
use core::convert::Infallible;
use core::iter;
use core::sync::atomic::{Ordering, compiler_fence};

use embassy_rp::gpio::{AnyPin, Level, Output};
use embassy_rp::pac::dma::vals::{DataSize, TreqSel};
use embassy_rp::{Peri, pac};
use embassy_time::{Delay, Timer};
use embedded_graphics::{pixelcolor::Rgb565, prelude::*, primitives::Rectangle};
use mipidsi::dcs::{InterfaceExt, SetColumnAddress, SetPageAddress, WriteMemoryStart};
use mipidsi::options::{ColorInversion, Orientation, Rotation};

use crate::{Bus, Glass};

const BUFFER_PIXELS: usize = 512;
/// The highest channel, which is the least likely to be used by other code.
const DMA_CHANNEL: u8 = 11;

/// An ST7789 panel and the way it is wired. It takes DMA channel 11.
pub struct Lcd {
    /// Which panel it is.
    pub glass: Glass,
    /// Its bus.
    pub bus: Bus,
    /// Its reset line, if it has one.
    pub reset: Option<Peri<'static, AnyPin>>,
    /// The backlight's pin, which is active high.
    pub backlight: Peri<'static, AnyPin>,
}

/// A panel that has been set up.
pub(crate) struct LcdTarget {
    sender: DmaSender,
    buffers: [[u16; BUFFER_PIXELS]; 2],
    _reset: Option<Output<'static>>,
}

/// Sends filled buffers to the panel.
struct DmaSender {
    bus: Bus,
    glass: Glass,
    /// The index of the buffer that DMA is not reading.
    free: usize,
    /// The window to select before the next pixels are sent.
    window: Option<Rectangle>,
}

impl LcdTarget {
    pub async fn start(glass: Glass, bus: Bus, reset: Option<Peri<'static, AnyPin>>) -> Self {
        let mut reset = reset.map(|pin| Output::new(pin, Level::Low));
        if let Some(reset) = &mut reset {
            Timer::after_millis(1).await;
            reset.set_high();
            Timer::after_millis(120).await;
        }
        let (bus, ..) = mipidsi::Builder::new(glass, bus)
            .orientation(Orientation::new().rotate(Rotation::Deg90))
            .invert_colors(ColorInversion::Inverted)
            .init(&mut Delay)
            .expect("the size is the model's own, and the bus cannot fail")
            .release();

        let spi = bus.registers;
        spi.dmacr().modify(|control| control.set_txdmae(true));
        let mut control = pac::dma::regs::CtrlTrig(0);
        control.set_treq_sel(match spi == pac::SPI0 {
            true => TreqSel::SPI0_TX,
            false => TreqSel::SPI1_TX,
        });
        control.set_data_size(DataSize::SIZE_HALFWORD);
        control.set_incr_read(true);
        // A channel that chains to itself does not chain.
        control.set_chain_to(DMA_CHANNEL);
        control.set_irq_quiet(true);
        control.set_en(true);
        channel().write_addr().write_value(spi.dr().as_ptr() as u32);
        channel().al1_ctrl().write_value(control.0);
        Self {
            sender: DmaSender {
                bus,
                glass,
                free: 0,
                window: None,
            },
            buffers: [[0; BUFFER_PIXELS]; 2],
            _reset: reset,
        }
    }
}

impl DmaSender {
    /// Waits for the previous transfer, starts sending `pixels` from the free buffer, and swaps the buffers.
    #[cold]
    fn send(&mut self, pixels: &[Cell<u16>]) {
        while channel().ctrl_trig().read().busy() {}
        if let Some(window) = self.window.take() {
            while self.bus.registers.sr().read().bsy() {}
            let left = self.glass.offset.0 + window.top_left.x as u16;
            let top = self.glass.offset.1 + window.top_left.y as u16;
            let right = left + window.size.width as u16 - 1;
            let bottom = top + window.size.height as u16 - 1;
            let Ok(()) = self.bus.write_command(SetColumnAddress::new(left, right));
            let Ok(()) = self.bus.write_command(SetPageAddress::new(top, bottom));
            let Ok(()) = self.bus.write_command(WriteMemoryStart);
            self.bus.set_word_length(16);
        }
        // The compiler does not know that DMA reads the buffers.
        compiler_fence(Ordering::SeqCst);
        channel().read_addr().write_value(pixels.as_ptr() as u32);
        channel()
            .al1_trans_count_trig()
            .write_value(pixels.len() as u32);
        self.free ^= 1;
    }
}

fn channel() -> pac::dma::Channel {
    pac::DMA.ch(DMA_CHANNEL.into())
}

/// Waits until the last pixel has reached the panel on `spi`.
pub(crate) fn finish(spi: pac::spi::Spi) {
    while channel().ctrl_trig().read().busy() || spi.sr().read().bsy() {}
}

impl OriginDimensions for LcdTarget {
    fn size(&self) -> Size {
        let (width, height) = self.sender.glass.size;
        Size::new(width.into(), height.into())
    }
}

impl DrawTarget for LcdTarget {
    type Color = Rgb565;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<Rgb565>>>(
        &mut self,
        pixels: I,
    ) -> Result<(), Infallible> {
        let dot = |Pixel(at, color)| self.fill_solid(&Rectangle::new(at, Size::new(1, 1)), color);
        pixels.into_iter().try_for_each(dot)
    }

    /// Does not clip. Only the rasteriser calls it, with an area on the panel and exactly as many colours as the area
    /// has pixels.
    #[inline(never)]
    fn fill_contiguous<I: IntoIterator<Item = Rgb565>>(
        &mut self,
        area: &Rectangle,
        colors: I,
    ) -> Result<(), Infallible> {
        let sender = &mut self.sender;
        sender.window = Some(*area);
        let buffers = self
            .buffers
            .each_mut()
            .map(|buffer| Cell::from_mut(&mut buffer[..]).as_slice_of_cells());
        let left = colors
            .into_iter()
            .fold(buffers[sender.free].iter(), |mut slots, color| {
                if slots.len() == 0 {
                    sender.send(buffers[sender.free]);
                    slots = buffers[sender.free].iter();
                }
                if let Some(slot) = slots.next() {
                    slot.set(color.into_storage());
                }
                slots
            });
        if left.len() < BUFFER_PIXELS {
            sender.send(&buffers[sender.free][..BUFFER_PIXELS - left.len()]);
        }
        Ok(())
    }

    fn fill_solid(&mut self, area: &Rectangle, color: Rgb565) -> Result<(), Infallible> {
        let area = area.intersection(&self.bounding_box());
        let count = area.size.width * area.size.height;
        self.fill_contiguous(&area, iter::repeat_n(color, count as usize))
    }
}
