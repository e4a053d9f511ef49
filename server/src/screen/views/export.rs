//! A frame as a PNG file, and as plain text.

use blockgauge_gauges::frame::{CELL, COLUMNS, Frame, Glyph, HEIGHT, Rgb, WIDTH};
use blockgauge_gauges::widgets::{Icon, Thickness, is_hatched};
use blockgauge_gauges::{Grid, font, raster};

/// The screen as a PNG file, enlarged `scale` times.
pub fn png(frame: &Frame, scale: u32) -> Vec<u8> {
    png_in(frame, Grid::FULL, scale)
}

/// The same of a screen of any size.
pub(crate) fn png_in(frame: &Frame, grid: Grid, scale: u32) -> Vec<u8> {
    let mut screen = vec![[0; 3]; WIDTH * HEIGHT];
    let Ok(()) = raster::draw(
        frame,
        Grid::FULL,
        &mut raster::Plot(|x, y, color| screen[WIDTH * y + x] = color),
    );
    let scale = scale.max(1);
    let mut pixels = Vec::new();
    for line in screen.chunks(WIDTH).take(grid.height()) {
        let wide: Vec<Rgb> = line[..grid.width()]
            .iter()
            .flat_map(|&pixel| std::iter::repeat_n(pixel, scale as usize))
            .collect();
        (0..scale).for_each(|_| pixels.extend_from_slice(wide.as_flattened()));
    }
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(
        &mut file,
        grid.width() as u32 * scale,
        grid.height() as u32 * scale,
    );
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Fast);
    let written = encoder
        .write_header()
        .and_then(|mut writer| writer.write_image_data(&pixels));
    written.expect("pixels of the declared size can be written to memory");
    file
}

/// The cells as 25 lines of 40 characters. Bars become Unicode blocks, and other pictures braille.
pub fn text(frame: &Frame) -> String {
    text_in(frame, Grid::FULL)
}

/// The same of a screen of any size.
pub(crate) fn text_in(frame: &Frame, grid: Grid) -> String {
    let character = |&code: &u8| {
        font::character(&frame.charset, code)
            .unwrap_or_else(|| likeness(&frame.charset[usize::from(code)]))
    };
    frame
        .codes
        .chunks(COLUMNS)
        .take(grid.rows())
        .flat_map(|row| row[..grid.columns()].iter().map(character).chain(['\n']))
        .collect()
}

/// The character that is most like a glyph.
pub(crate) fn likeness(glyph: &Glyph) -> char {
    const FROM_LEFT: [char; CELL] = ['▏', '▎', '▍', '▌', '▋', '▊', '▉', '█'];
    const FROM_RIGHT: [char; CELL] = ['▕', '▕', '▐', '▐', '▐', '▐', '█', '█'];
    const FROM_BOTTOM: [char; CELL] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    const FROM_TOP: [char; CELL] = ['▔', '▔', '▀', '▀', '▀', '▀', '█', '█'];
    if let Some(icon) = Icon::character(glyph) {
        return icon;
    }
    // The pixel columns and rows that have anything set, bit 7 first.
    let columns = glyph.iter().fold(0, |all, line| all | line);
    let rows = glyph
        .iter()
        .fold(0_u8, |all, &line| all << 1 | u8::from(line != 0));
    let [width, height] = [columns, rows].map(|mask| mask.count_ones() as usize);
    let set: usize = glyph.iter().map(|line| line.count_ones() as usize).sum();
    let is_bar_high = rows == 0xff
        || [Thickness::Tall, Thickness::Thick, Thickness::Slim]
            .map(Thickness::last_rows)
            .contains(&rows);
    match set == width * height {
        _ if set == 0 => ' ',
        true if is_bar_high && columns.leading_ones() as usize == width => FROM_LEFT[width - 1],
        true if is_bar_high && columns.trailing_ones() as usize == width => FROM_RIGHT[width - 1],
        true if columns == 0xff && rows.trailing_ones() as usize == height => {
            FROM_BOTTOM[height - 1]
        }
        true if columns == 0xff && rows.leading_ones() as usize == height => FROM_TOP[height - 1],
        true if width == 1 => {
            if is_bar_high {
                '│'
            } else {
                '╎'
            }
        }
        true if columns == 0xff => {
            if height <= 2 {
                '─'
            } else {
                '━'
            }
        }
        true if set <= 4 => '·',
        _ if is_bar_high && columns == 0xff && set * 4 >= 3 * width * height => '█',
        _ if is_hatched(glyph) => '▒',
        _ => braille(glyph),
    }
}

/// A dot for each part of 4 × 2 pixels that is more than a quarter set, or that a thin line crosses.
pub(crate) fn braille(glyph: &Glyph) -> char {
    let is_thick = glyph
        .windows(2)
        .map(|lines| lines[0] & lines[1])
        .any(|both| both & (both >> 1) != 0);
    const DOTS: [[u32; 2]; 4] = [[0x01, 0x08], [0x02, 0x10], [0x04, 0x20], [0x40, 0x80]];
    let mut pattern = 0x2800;
    for (lines, dots) in glyph.chunks(2).zip(DOTS) {
        for (half, dot) in [0xf0, 0x0f].into_iter().zip(dots) {
            if lines
                .iter()
                .map(|line| (line & half).count_ones())
                .sum::<u32>()
                > if is_thick { 2 } else { 0 }
            {
                pattern |= dot;
            }
        }
    }
    char::from_u32(pattern).unwrap_or('?')
}
