//! A draw target for a 128 × 64 SSD1306 on I²C. It keeps a copy of the display's memory, and sends only the columns
//! that were drawn on.

use core::ops::Range;

use embassy_rp::i2c::{Blocking, Error, I2c};
use embassy_rp::peripherals::I2C0;
use embedded_graphics::{pixelcolor::BinaryColor, prelude::*};

const WIDTH: usize = 128;
/// A page is eight rows, with a byte for each column and the top row in bit 0.
const PAGES: usize = 8;
/// The first byte of a transfer says what follows.
const COMMANDS: u8 = 0x00;
const DATA: u8 = 0x40;

/// The initialisation sequence, with the values of Raspberry Pi's example for this panel. The display stays off until
/// it has a picture.
#[rustfmt::skip]
const SET_UP: &[u8] = &[
    COMMANDS,
    0xae,       // Off
    0xa8, 0x3f, // 64 rows
    0xd3, 0x00, // No offset
    0x40,       // Row 0 first
    0xa1, 0xc8, // Turned by half, as modules are mounted
    0xda, 0x12, // Rows on alternate sides
    0x81, 0xff, // Contrast
    0xa4, 0xa6, // The memory shows, and a set bit is lit
    0xd5, 0x80, // Clock
    0x8d, 0x14, // Charge pump on
    0x20, 0x00, // Column by column, and then the next page
];
const ON: u8 = 0xaf;
const SET_COLUMNS: u8 = 0x21;
const SET_PAGES: u8 = 0x22;

pub(crate) struct OledTarget {
    bus: I2c<'static, I2C0, Blocking>,
    address: u8,
    pages: [[u8; WIDTH]; PAGES],
    /// Cleared by an error, because the module may have been unplugged and lost its settings and memory.
    is_set_up: bool,
}

impl OledTarget {
    pub fn new(bus: I2c<'static, I2C0, Blocking>) -> Self {
        Self {
            bus,
            address: 0x3c,
            pages: [[0; WIDTH]; PAGES],
            is_set_up: false,
        }
    }

    fn send(&mut self, changed: [Range<usize>; PAGES]) -> Result<(), Error> {
        let changed = match self.is_set_up {
            true => changed,
            false => {
                self.bus.blocking_write(self.address, SET_UP)?;
                [const { 0..WIDTH }; PAGES]
            }
        };
        for (page, columns) in (0..).zip(changed).filter(|page| !page.1.is_empty()) {
            let (first, last) = (columns.start as u8, columns.end as u8 - 1);
            let window = [COMMANDS, SET_COLUMNS, first, last, SET_PAGES, page, page];
            self.bus.blocking_write(self.address, &window)?;
            let data = &mut [DATA; 1 + WIDTH][..=columns.len()];
            data[1..].copy_from_slice(&self.pages[usize::from(page)][columns]);
            self.bus.blocking_write(self.address, data)?;
        }
        match self.is_set_up {
            true => Ok(()),
            false => self.bus.blocking_write(self.address, &[COMMANDS, ON]),
        }
    }
}

impl OriginDimensions for OledTarget {
    fn size(&self) -> Size {
        Size::new(WIDTH as u32, 8 * PAGES as u32)
    }
}

impl DrawTarget for OledTarget {
    type Color = BinaryColor;
    type Error = Error;

    fn draw_iter<I: IntoIterator<Item = Pixel<BinaryColor>>>(
        &mut self,
        pixels: I,
    ) -> Result<(), Error> {
        let mut changed = [const { 0..0 }; PAGES];
        for Pixel(at, color) in pixels {
            let (x, page, bit) = (at.x as usize, at.y as usize / 8, at.y as usize % 8);
            if let Some(byte) = self.pages.get_mut(page).and_then(|page| page.get_mut(x)) {
                *byte = *byte & !(1 << bit) | u8::from(color.is_on()) << bit;
                let columns = &mut changed[page];
                let start = if columns.end == 0 { x } else { columns.start };
                *columns = start.min(x)..columns.end.max(x + 1);
            }
        }
        let sent = self.send(changed);
        self.is_set_up = sent.is_ok();
        // A jumper puts a module at address 0x3c or 0x3d, so try the other after an error.
        self.address ^= u8::from(sent.is_err());
        sent
    }
}
