//! The SPI bus to the panel, for mipidsi.
//!
//! embassy's blocking write waits for each byte to leave. This keeps the transmit queue full
//! instead.

use core::{convert::Infallible, iter};

use embassy_rp::gpio::Output;
use embassy_rp::pac;
use embassy_rp::spi::{Blocking, Instance, Spi};
use mipidsi::interface::{Interface, InterfaceKind};

/// About 100 ns at 125 MHz, for the panel to see that it was deselected.
const SELECT_HIGH_CYCLES: u32 = 8;

/// An SPI block that only transmits, with the panel's two control lines.
pub struct Bus {
    pub(crate) registers: pac::spi::Spi,
    select: Output<'static>,
    data: Output<'static>,
}

impl Bus {
    /// Creates the bus. `registers` must be those of `spi`, which has set up the pins and the clock.
    pub fn new(
        spi: Spi<'static, impl Instance, Blocking>,
        registers: pac::spi::Spi,
        select: Output<'static>,
        data: Output<'static>,
    ) -> Self {
        let _configured = spi;
        Self {
            registers,
            select,
            data,
        }
    }

    pub(crate) fn set_word_length(&mut self, bits: u8) {
        let spi = self.registers;
        if spi.cr0().read().dss() != bits - 1 {
            spi.cr1().modify(|control| control.set_sse(false));
            spi.cr0().modify(|control| control.set_dss(bits - 1));
            spi.cr1().modify(|control| control.set_sse(true));
        }
    }

    /// Sends words of `bits` bits, and waits until the last has left.
    #[inline(always)]
    fn write(&mut self, bits: u8, words: impl Iterator<Item = u16>) {
        self.set_word_length(bits);
        let spi = self.registers;
        for word in words {
            while !spi.sr().read().tnf() {}
            spi.dr().write(|register| register.set_data(word));
        }
        while spi.sr().read().bsy() {}
    }
}

impl Interface for Bus {
    type Word = u8;
    type Error = Infallible;
    const KIND: InterfaceKind = InterfaceKind::Serial4Line;

    fn send_command(&mut self, command: u8, arguments: &[u8]) -> Result<(), Infallible> {
        // Deselecting resets the panel's bit count, so a glitch on the clock spoils one command at most.
        self.select.set_high();
        self.data.set_low();
        cortex_m::asm::delay(SELECT_HIGH_CYCLES);
        self.select.set_low();
        self.write(8, iter::once(command.into()));
        self.data.set_high();
        self.write(8, arguments.iter().map(|&byte| byte.into()));
        Ok(())
    }

    #[inline(never)]
    fn send_pixels<const N: usize>(
        &mut self,
        pixels: impl IntoIterator<Item = [u8; N]>,
    ) -> Result<(), Infallible> {
        const { assert!(N == 2, "the panel must be RGB565") };
        self.write(
            16,
            pixels
                .into_iter()
                .map(|pixel| u16::from_be_bytes([pixel[0], pixel[1]])),
        );
        Ok(())
    }

    fn send_repeated_pixel<const N: usize>(
        &mut self,
        pixel: [u8; N],
        count: u32,
    ) -> Result<(), Infallible> {
        self.send_pixels(iter::repeat_n(pixel, count as usize))
    }
}
