//! A framebuffer's size and pixel format. The kernel gives them for a device, and `--fb-mode` for a plain file.

use std::str::FromStr;

use blockgauge_gauges::Grid;

/// Beyond any real display, and small enough that no size overflows.
const LONGEST_SIDE: usize = 16_384;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Geometry {
    pub width: usize,
    pub height: usize,
    /// The largest grid of character cells that fits.
    pub grid: Grid,
    pub pixel_bytes: usize,
    /// Bytes from one line to the next.
    pub stride: usize,
    /// Red, green and blue.
    pub colors: [Bits; 3],
}

/// The bit field of one colour in a pixel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Bits {
    pub offset: u32,
    pub length: u32,
}

impl Geometry {
    /// Returns the geometry of unpadded lines of RGB565 or XRGB8888.
    pub fn new(width: usize, height: usize, bits: usize) -> Result<Self, String> {
        let Some(grid) = Grid::fitting(width, height) else {
            let hint = match Grid::fitting(height, width) {
                Some(_) => "Turn it to landscape",
                None => "Use a larger panel",
            };
            let (least_width, least_height) = (Grid::SMALLEST.width(), Grid::SMALLEST.height());
            return Err(format!(
                "a panel of {width} x {height} is too small: the least is {least_width} x {least_height}. {hint}"
            ));
        };
        if width.max(height) > LONGEST_SIDE {
            return Err(format!(
                "a panel of {width} x {height} is over {LONGEST_SIDE} pixels a side"
            ));
        }
        if bits != 16 && bits != 32 {
            return Err(format!(
                "{bits} bits a pixel cannot be drawn. Set 16 or 32, as with `fbset -depth 16`"
            ));
        }
        let colors = match bits {
            16 => [(11, 5), (5, 6), (0, 5)],
            _ => [(16, 8), (8, 8), (0, 8)],
        };
        Ok(Self {
            colors: colors.map(|(offset, length)| Bits { offset, length }),
            width,
            height,
            grid,
            pixel_bytes: bits / 8,
            stride: width * bits / 8,
        })
    }

    /// Replaces the stride and the colours' bit fields with those that a device reports.
    #[cfg(target_os = "linux")]
    pub fn laid_out(self, stride: usize, colors: [Bits; 3]) -> Result<Self, String> {
        let fits = |bits: &Bits| {
            (1..=16).contains(&bits.length)
                && bits.offset <= 8 * self.pixel_bytes as u32 - bits.length
        };
        if !colors.iter().all(fits) {
            return Err(
                "its pixels are not red, green and blue. Set another mode with `fbset`".to_owned(),
            );
        }
        Ok(Self {
            stride: stride.max(self.stride),
            colors,
            ..self
        })
    }

    /// Encodes a colour as a pixel. Unused bits are set, since they may be an alpha channel.
    pub fn pixel(&self, color: [u8; 3]) -> u32 {
        let parts = self.colors.iter().zip(color);
        parts.fold(u32::MAX, |pixel, (bits, part)| {
            let most = (1 << bits.length) - 1;
            let level = (u32::from(part) * most + 127) / 255;
            pixel & !(most << bits.offset) | level << bits.offset
        })
    }

    /// Returns the largest whole enlargement that fits.
    pub fn scale(&self) -> usize {
        (self.width / self.grid.width()).min(self.height / self.grid.height())
    }
}

impl FromStr for Geometry {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbers: Result<Vec<usize>, _> = text
            .split(['x', 'X', '×'])
            .map(|part| part.trim().parse())
            .collect();
        match numbers.as_deref() {
            Ok(&[width, height, bits]) => Self::new(width, height, bits),
            _ => Err("write WIDTHxHEIGHTxBITS, as in 320x240x16".to_owned()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refusal_names_the_cause_and_the_fix() {
        let refusal = |text: &str| text.parse::<Geometry>().unwrap_err();
        assert_eq!(
            refusal("80x160x16"),
            "a panel of 80 x 160 is too small: the least is 128 x 64. Turn it to landscape"
        );
        assert!(refusal("128x32x16").ends_with("Use a larger panel"));
        assert!(refusal("320x240x24").starts_with("24 bits a pixel"));
        assert!(refusal("99999999999x240x16").contains("over 16384"));
        assert!(refusal("320x240").starts_with("write WIDTH"));
    }
}
