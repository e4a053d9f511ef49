//! A display in memory, which stands in for your driver, and its picture as a PNG file.

use std::convert::Infallible;
use std::error::Error;

use embedded_graphics::{pixelcolor::Rgb888, prelude::*};

const ENLARGED: u32 = 2;

/// A panel of any size and colour.
pub struct Display<C> {
    size: Size,
    pixels: Vec<C>,
}

impl<C: PixelColor + Default + Into<Rgb888>> Display<C> {
    pub fn new(width: u32, height: u32) -> Self {
        Self {
            size: Size::new(width, height),
            pixels: vec![C::default(); (width * height) as usize],
        }
    }

    pub fn pixels(&self) -> impl Iterator<Item = Pixel<Rgb888>> {
        let places = self.bounding_box().points();
        places
            .zip(&self.pixels)
            .map(|(at, &color)| Pixel(at, color.into()))
    }

    fn enlarged(&self) -> Vec<u8> {
        let colors = Vec::from_iter(self.pixels().map(|Pixel(_, it)| [it.r(), it.g(), it.b()]));
        let wide = |line: &[[u8; 3]]| {
            Vec::from_iter(line.iter().flat_map(|it| it.repeat(ENLARGED as usize)))
        };
        let lines = colors.chunks(self.size.width as usize).map(wide);
        lines
            .flat_map(|line| line.repeat(ENLARGED as usize))
            .collect()
    }

    /// Writes the file that the command line names.
    pub fn save(&self) -> Result<(), Box<dyn Error>> {
        let path = std::env::args()
            .nth(1)
            .ok_or("name the PNG file to write")?;
        let Size { width, height } = self.size * ENLARGED;
        let mut encoder = png::Encoder::new(std::fs::File::create(path)?, width, height);
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_compression(png::Compression::High);
        Ok(encoder.write_header()?.write_image_data(&self.enlarged())?)
    }

    /// Compares every pixel with a picture of the README.
    #[cfg(test)]
    pub fn assert_is(&self, file: &[u8]) {
        let mut reader = png::Decoder::new(std::io::Cursor::new(file))
            .read_info()
            .unwrap();
        let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
        reader.next_frame(&mut pixels).unwrap();
        assert!(
            pixels == self.enlarged(),
            "the picture has changed: run the example, and look at what it writes"
        );
    }
}

impl<C> OriginDimensions for Display<C> {
    fn size(&self) -> Size {
        self.size
    }
}

impl<C: PixelColor> DrawTarget for Display<C> {
    type Color = C;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<C>>>(&mut self, pixels: I) -> Result<(), Infallible> {
        for Pixel(at, color) in pixels {
            if self.bounding_box().contains(at) {
                self.pixels[at.y as usize * self.size.width as usize + at.x as usize] = color;
            }
        }
        Ok(())
    }
}
