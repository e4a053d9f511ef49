//! Draws frames on a Linux framebuffer.
//!
//! The picture is centred and enlarged by a whole factor. For a small panel the daemon is asked for a smaller grid.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::path::Path;

use blockgauge_gauges::frame::{Frame, HEIGHT, WIDTH};
use blockgauge_gauges::{Grid, raster};
use embedded_graphics::pixelcolor::Rgb888;
use embedded_graphics::prelude::*;

use super::geometry::Geometry;

pub(super) struct Framebuffer {
    file: File,
    geometry: Geometry,
    /// The rasterised frame, before enlargement.
    pixels: Vec<Rgb888>,
    shown: Option<Frame>,
}

impl Framebuffer {
    /// Opens a device, or with a `mode` a plain file, which is made if need be.
    pub fn open(path: &Path, mode: Option<Geometry>) -> Result<Self, String> {
        let file = File::options()
            .write(true)
            .create(mode.is_some())
            .truncate(false)
            .open(path)
            .map_err(|error| {
                let fix = match error.kind() {
                    io::ErrorKind::PermissionDenied => ". Join its group (video) and log in again",
                    io::ErrorKind::NotFound => ". `ls /dev/fb*` lists the framebuffers",
                    _ => "",
                };
                format!("{} cannot be written: {error}{fix}", path.display())
            })?;
        let geometry = mode.map(Ok);
        #[cfg(target_os = "linux")]
        let geometry = geometry.or_else(|| super::device::switch_on(&file));
        let plain = "it is not a framebuffer device. For a plain file add --fb-mode 320x240x16";
        let geometry = geometry
            .unwrap_or_else(|| Err(plain.to_owned()))
            .map_err(|cause| format!("{}: {cause}", path.display()))?;
        Ok(Self {
            file,
            geometry,
            pixels: vec![Rgb888::BLACK; WIDTH * HEIGHT],
            shown: None,
        })
    }

    /// Returns the size to ask the daemon for.
    pub fn grid(&self) -> Grid {
        self.geometry.grid
    }

    /// Writes the lines that differ from the last frame.
    pub fn show(&mut self, frame: &Frame) -> io::Result<()> {
        let Geometry {
            height,
            stride,
            grid,
            ..
        } = self.geometry;
        let shown = self.shown.replace(frame.clone());
        let mut changed_lines = [false; HEIGHT];
        let mut plot = raster::Plot(|x, y, [red, green, blue]| {
            let color = Rgb888::new(red, green, blue);
            changed_lines[y] |= std::mem::replace(&mut self.pixels[WIDTH * y + x], color) != color;
        });
        let Ok(()) = match &shown {
            Some(shown) => raster::redraw(shown, frame, grid, &mut plot),
            None => raster::draw(frame, grid, &mut plot),
        };
        if shown.is_none() {
            self.file.rewind()?;
            let black = self.line(&[]);
            (0..height).try_for_each(|_| self.file.write_all(&black))?;
        }
        let scale = self.geometry.scale();
        let top = (height - grid.height() * scale) / 2;
        for (y, pixels) in self
            .pixels
            .chunks(WIDTH)
            .enumerate()
            .filter(|(y, _)| changed_lines[*y])
        {
            self.file
                .seek(SeekFrom::Start(((top + y * scale) * stride) as u64))?;
            self.file
                .write_all(&self.line(&pixels[..grid.width()]).repeat(scale))?;
        }
        Ok(())
    }

    /// Encodes one scan line in the device's format: `pixels` enlarged and centred on black.
    fn line(&self, pixels: &[Rgb888]) -> Vec<u8> {
        let Geometry {
            width,
            pixel_bytes,
            stride,
            ..
        } = self.geometry;
        let scale = self.geometry.scale();
        let margin = width - pixels.len() * scale;
        let mut line = Vec::with_capacity(stride);
        let mut add = |color: Rgb888, count: usize| {
            let pixel = self.geometry.pixel([color.r(), color.g(), color.b()]);
            let (narrow, wide) = ((pixel as u16).to_ne_bytes(), pixel.to_ne_bytes());
            let bytes: &[u8] = if pixel_bytes == 2 { &narrow } else { &wide };
            (0..count).for_each(|_| line.extend_from_slice(bytes));
        };
        add(Rgb888::BLACK, margin / 2);
        pixels
            .chunk_by(PartialEq::eq)
            .for_each(|alike| add(alike[0], alike.len() * scale));
        add(Rgb888::BLACK, margin.div_ceil(2));
        line.resize(stride, 0);
        line
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_lie_a_stride_apart_and_a_cleared_pixel_is_written_too() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let geometry = Geometry {
            stride: 1300,
            ..Geometry::new(645, 403, 16).unwrap()
        };
        let mut framebuffer = Framebuffer::open(file.path(), Some(geometry)).unwrap();
        let mut lit_after = |frame: &Frame| -> Vec<(usize, usize)> {
            framebuffer.show(frame).unwrap();
            let bytes = std::fs::read(file.path()).unwrap();
            assert_eq!(bytes.len(), 403 * 1300);
            let lit = bytes
                .chunks(2)
                .enumerate()
                .filter(|(_, pixel)| *pixel != [0, 0]);
            lit.map(|(at, _)| (at % 650, at / 650)).collect()
        };
        let mut frame = Frame::EMPTY;
        frame.palette[1] = [255; 3];
        frame.charset[0][7] = 1;
        frame.put(39, 24, 0, 1);
        assert_eq!(
            lit_after(&frame),
            [(640, 399), (641, 399), (640, 400), (641, 400)]
        );
        assert_eq!(lit_after(&Frame::EMPTY), []);
    }
}
