//! The ST7789 with the settings of the 2-inch glass that both makers use.

use embedded_hal::delay::DelayNs;
use mipidsi::dcs::SetAddressMode;
use mipidsi::interface::Interface;
use mipidsi::models::{Model, ModelInitError, ST7789};
use mipidsi::options::ModelOptions;

/// Each register with the value that both makers send. The chip's own defaults suit no glass in particular.
#[rustfmt::skip]
const SETTINGS: &[(u8, &[u8])] = &[
    (0xb2, &[0x0c, 0x0c, 0x00, 0x33, 0x33]), // PORCTRL
    (0xb7, &[0x35]), // GCTRL
    (0xbb, &[0x1f]), // VCOMS
    (0xc0, &[0x2c]), // LCMCTRL
    (0xc2, &[0x01]), // VDVVRHEN
    (0xc3, &[0x12]), // VRHS
    (0xc4, &[0x20]), // VDVS
    (0xc6, &[0x0f]), // FRCTRL2
    (0xd0, &[0xa4, 0xa1]), // PWCTRL1
    // The positive and the negative gamma curve.
    (0xe0, &[0xd0, 0x08, 0x11, 0x08, 0x0c, 0x15, 0x39, 0x33, 0x50, 0x36, 0x13, 0x14, 0x29, 0x2d]),
    (0xe1, &[0xd0, 0x08, 0x10, 0x08, 0x06, 0x06, 0x39, 0x44, 0x51, 0x0b, 0x16, 0x14, 0x2f, 0x31]),
];
/// As long as Pimoroni's driver waits.
const AFTER_RESET_MS: u32 = 150;

pub(crate) struct Glass;

impl Model for Glass {
    type ColorFormat = <ST7789 as Model>::ColorFormat;
    const FRAMEBUFFER_SIZE: (u16, u16) = ST7789::FRAMEBUFFER_SIZE;

    /// The settings go between the reset, which would undo them, and the waking.
    fn init<DELAY: DelayNs, DI: Interface>(
        &mut self,
        bus: &mut DI,
        delay: &mut DELAY,
        options: &ModelOptions,
    ) -> Result<SetAddressMode, ModelInitError<DI::Error>> {
        delay.delay_ms(AFTER_RESET_MS);
        for &(register, value) in SETTINGS {
            bus.send_command(register, value)
                .map_err(ModelInitError::Interface)?;
        }
        ST7789.init(bus, delay, options)
    }
}
