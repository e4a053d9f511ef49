//! Users' fonts: C64 character sets, and the PNG sheet that `blockgauge charset export` writes.

#[cfg(test)]
mod tests;

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;

use blockgauge_gauges::font;
use blockgauge_gauges::frame::{BLANK, CELL, Glyph};
use blockgauge_gauges::glyphs::Bars;
use blockgauge_gauges::widgets::{GlyphPool, Thickness};

/// A sheet's width and height: 16 glyphs each way.
const SHEET: usize = 16 * CELL;
const SET_BYTES: usize = 256 * CELL;
/// No more of a file is read, so that a wrong path cannot fill the memory.
const MOST_BYTES: u64 = 1 << 20;
const RIGHT_SIZES: &str = "a font is a C64 character set of 2048 or 4096 bytes (2050 or 4098 with its load address), \
                           or a PNG sheet of 128 x 128 pixels as `blockgauge charset export` writes";

/// The letters, digits and punctuation that a user has replaced.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Font {
    glyphs: Vec<(u8, Glyph)>,
}

impl Font {
    /// Reads a C64 character set or a PNG sheet. The error names the file, the cause and the fix.
    pub fn load(path: &Path) -> Result<Self, String> {
        let mut bytes = Vec::new();
        let read = File::open(path).and_then(|file| file.take(MOST_BYTES).read_to_end(&mut bytes));
        read.map_err(|error| format!("cannot be read: {error}"))
            .and_then(|_| Self::parse(&bytes))
            .map_err(|cause| format!("the font {} {cause}", path.display()))
    }

    fn parse(bytes: &[u8]) -> Result<Self, String> {
        let mut glyphs = match bytes.len() {
            _ if bytes.starts_with(b"\x89PNG") => from_sheet(bytes)?,
            2048 | 4096 => from_c64(bytes),
            2050 | 4098 => from_c64(&bytes[2..]),
            length if length as u64 == MOST_BYTES => {
                return Err(format!("has 1 MiB or more; {RIGHT_SIZES}"));
            }
            length => return Err(format!("has {length} bytes; {RIGHT_SIZES}")),
        };
        // A character that the user left out keeps its built-in glyph, so that no text vanishes.
        glyphs.retain(|(code, glyph)| *code != BLANK && *glyph != [0; CELL]);
        Ok(Self { glyphs })
    }

    /// Replaces the characters that `charset` has, and leaves its other glyphs alone.
    pub fn apply(&self, charset: &mut [Glyph; 256]) {
        for &(code, glyph) in &self.glyphs {
            if font::character(charset, code).is_some_and(|character| character != font::ELLIPSIS) {
                charset[usize::from(code)] = glyph;
            }
        }
    }
}

/// Takes the ASCII glyphs from a C64 character set. In its screen-code order the letters are at 1
/// to 26, and a set with both cases has its capitals at 65 to 90.
fn from_c64(bytes: &[u8]) -> Vec<(u8, Glyph)> {
    let sets = || bytes.chunks(SET_BYTES).map(|set| set.as_chunks::<CELL>().0);
    let (set, capitals) = match sets().rfind(|set| are_letters(&set[65..=90])) {
        Some(set) => (set, 65),
        None => (bytes.as_chunks::<CELL>().0, 1),
    };
    let screen_code = |code: u8| match code {
        b' '..=b'?' => Some(code),
        b'@' | b'[' | b']' => Some(code - b'@'),
        b'A'..=b'Z' => Some(code - b'A' + capitals),
        b'a'..=b'z' => Some(code - b'a' + 1),
        _ => None,
    };
    font::ASCII_CODES
        .filter_map(|code| Some((code, set[usize::from(screen_code(code)?)])))
        .collect()
}

/// Guesses whether `glyphs` are letters. Letters differ from each other and leave one edge of the
/// cell blank, whereas graphics characters touch every edge.
fn are_letters(glyphs: &[Glyph]) -> bool {
    const EDGES: [u64; 4] = [
        0xff << 56,
        0xff,
        0x8080_8080_8080_8080,
        0x0101_0101_0101_0101,
    ];
    let pixels: std::collections::HashSet<u64> = glyphs
        .iter()
        .map(|glyph| u64::from_be_bytes(*glyph))
        .collect();
    // A few, such as M, Q and W, may need the whole cell.
    EDGES.iter().any(|edge| {
        pixels
            .iter()
            .filter(|&&glyph| glyph != 0 && glyph & edge == 0)
            .count()
            >= glyphs.len() - 4
    })
}

/// Takes the glyphs from a PNG sheet. A pixel is set if it differs from the background of the
/// space, so a sheet may be inverted, coloured or transparent.
fn from_sheet(bytes: &[u8]) -> Result<Vec<(u8, Glyph)>, String> {
    let damaged = |error: png::DecodingError| format!("is a damaged PNG file: {error}");
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    let mut reader = decoder.read_info().map_err(damaged)?;
    let (width, height) = reader.info().size();
    if (width as usize, height as usize) != (SHEET, SHEET) {
        return Err(format!("has {width} x {height} pixels; {RIGHT_SIZES}"));
    }
    let samples = reader.output_color_type().0.samples();
    let mut pixels = vec![0; SHEET * SHEET * samples];
    reader.next_frame(&mut pixels).map_err(damaged)?;

    let pixel =
        |code: u8, x: usize, y: usize| &pixels[sheet_index(code, x, y) * samples..][..samples];
    let is_transparent = |pixel: &[u8]| samples % 2 == 0 && pixel[samples - 1] < 128;
    let background = pixel(BLANK, 0, 0);
    let is_set = |pixel: &[u8]| {
        !is_transparent(pixel)
            && pixel
                .iter()
                .zip(background)
                .any(|(a, b)| a.abs_diff(*b) >= 96)
    };
    let glyph = |code| {
        std::array::from_fn(|y| {
            (0..CELL)
                .filter(|&x| is_set(pixel(code, x, y)))
                .map(|x| 0x80 >> x)
                .sum()
        })
    };
    Ok((0..=b'~').map(|code| (code, glyph(code))).collect())
}

fn sheet_index(code: u8, x: usize, y: usize) -> usize {
    (usize::from(code / 16) * CELL + y) * SHEET + usize::from(code % 16) * CELL + x
}

/// Writes the built-in glyphs to `path` as a PNG sheet, white on black, 16 codes a row.
pub fn export(path: &Path) -> io::Result<()> {
    let mut charset = [[0; CELL]; 256];
    font::install(&mut charset);
    font::install_extras(&mut charset);
    Bars::solid(128).install(&mut charset);
    GlyphPool::install(&mut charset, u8::MAX, Thickness::Tall);
    let mut pixels = vec![0; SHEET * SHEET];
    for (code, glyph) in (0..=u8::MAX).zip(charset) {
        for (y, x) in (0..CELL).flat_map(|y| (0..CELL).map(move |x| (y, x))) {
            pixels[sheet_index(code, x, y)] = if glyph[y] & (0x80 >> x) == 0 {
                0
            } else {
                u8::MAX
            };
        }
    }
    let mut writer =
        png::Encoder::new(File::create(path)?, SHEET as u32, SHEET as u32).write_header()?;
    writer.write_image_data(&pixels)?;
    Ok(writer.finish()?)
}
