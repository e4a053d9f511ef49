//! The panels ("glass") that makers attach to an ST7789 controller. Each has its own size, offset in the controller's
//! memory, voltages and gamma curves.

use embedded_hal::delay::DelayNs;
use mipidsi::dcs::SetAddressMode;
use mipidsi::interface::Interface;
use mipidsi::models::{Model, ModelInitError, ST7789};
use mipidsi::options::ModelOptions;

/// The registers that Waveshare and Pimoroni set alike for every panel.
#[rustfmt::skip]
const COMMON: &[(u8, &[u8])] = &[
    (0xb2, &[0x0c, 0x0c, 0x00, 0x33, 0x33]), // PORCTRL
    (0xc0, &[0x2c]), // LCMCTRL
    (0xc2, &[0x01]), // VDVVRHEN
    (0xc4, &[0x20]), // VDVS
    (0xc6, &[0x0f]), // FRCTRL2
    (0xd0, &[0xa4, 0xa1]), // PWCTRL1
];
/// RAMCTRL, as Pimoroni sets it to avoid grey bands in dark green.
const PIMORONI_RAMCTRL: (u8, &[u8]) = (0xb0, &[0x00, 0xc0]);
/// The delay after a reset, as in Pimoroni's driver.
const AFTER_RESET_MS: u32 = 150;

/// One kind of panel, in landscape. The chip's own defaults suit no glass in particular.
#[derive(Clone, Copy)]
pub struct Glass {
    pub(crate) size: (u16, u16),
    /// The column and row of its first pixel.
    pub(crate) offset: (u16, u16),
    /// GCTRL, VCOMS and VRHS.
    voltages: [u8; 3],
    /// The positive and the negative curve.
    gamma: [[u8; 14]; 2],
    /// Further registers that its maker sets.
    extras: &'static [(u8, &'static [u8])],
}

#[rustfmt::skip]
impl Glass {
    /// 2 inches.
    pub const WAVESHARE_320X240: Self = Self {
        size: (320, 240),
        offset: (0, 0),
        voltages: [0x35, 0x1f, 0x12],
        gamma: [
            [0xd0, 0x08, 0x11, 0x08, 0x0c, 0x15, 0x39, 0x33, 0x50, 0x36, 0x13, 0x14, 0x29, 0x2d],
            [0xd0, 0x08, 0x10, 0x08, 0x06, 0x06, 0x39, 0x44, 0x51, 0x0b, 0x16, 0x14, 0x2f, 0x31],
        ],
        extras: &[],
    };

    /// 2 inches.
    pub const PIMORONI_320X240: Self = Self {
        extras: &[PIMORONI_RAMCTRL],
        ..Self::WAVESHARE_320X240
    };

    /// 1.3 inches.
    pub const WAVESHARE_240X240: Self = Self {
        size: (240, 240),
        offset: (0, 0),
        voltages: [0x35, 0x19, 0x12],
        gamma: [
            [0xd0, 0x04, 0x0d, 0x11, 0x13, 0x2b, 0x3f, 0x54, 0x4c, 0x18, 0x0d, 0x0b, 0x1f, 0x23],
            [0xd0, 0x04, 0x0c, 0x11, 0x13, 0x2c, 0x3f, 0x44, 0x51, 0x2f, 0x1f, 0x1f, 0x20, 0x23],
        ],
        extras: &[],
    };

    /// 1.14 inches.
    pub const WAVESHARE_240X135: Self = Self {
        size: (240, 135),
        offset: (40, 53),
        ..Self::WAVESHARE_240X240
    };

    /// 1.14 inches.
    pub const PIMORONI_240X135: Self = Self {
        voltages: [0x75, 0x3d, 0x00],
        gamma: [
            [0x70, 0x04, 0x08, 0x09, 0x09, 0x05, 0x2a, 0x33, 0x41, 0x07, 0x13, 0x13, 0x29, 0x2f],
            [0x70, 0x03, 0x09, 0x0a, 0x09, 0x06, 0x2b, 0x34, 0x41, 0x07, 0x12, 0x14, 0x28, 0x2e],
        ],
        // Pimoroni's driver sends D6 to this panel, and gives the register no name.
        extras: &[PIMORONI_RAMCTRL, (0xd6, &[0xa1])],
        ..Self::WAVESHARE_240X135
    };
}

impl Model for Glass {
    type ColorFormat = <ST7789 as Model>::ColorFormat;
    const FRAMEBUFFER_SIZE: (u16, u16) = ST7789::FRAMEBUFFER_SIZE;

    /// Sends the settings after the reset, which would undo them, and before the panel leaves sleep mode.
    fn init<DELAY: DelayNs, DI: Interface>(
        &mut self,
        bus: &mut DI,
        delay: &mut DELAY,
        options: &ModelOptions,
    ) -> Result<SetAddressMode, ModelInitError<DI::Error>> {
        delay.delay_ms(AFTER_RESET_MS);
        let voltages = [0xb7, 0xbb, 0xc3].into_iter().zip(self.voltages.chunks(1));
        let gamma = [0xe0, 0xe1]
            .into_iter()
            .zip(self.gamma.iter().map(|curve| &curve[..]));
        let fixed = COMMON.iter().chain(self.extras).copied();
        for (register, value) in fixed.chain(voltages).chain(gamma) {
            bus.send_command(register, value)
                .map_err(ModelInitError::Interface)?;
        }
        ST7789.init(bus, delay, options)
    }
}
