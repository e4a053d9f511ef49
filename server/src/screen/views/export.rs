//! Exports a frame as a PNG file or as plain text.

use blockgauge_gauges::frame::{CELL, COLUMNS, Frame, Glyph, HEIGHT, Rgb, WIDTH};
use blockgauge_gauges::widgets::{Icon, Thickness, is_hatched};
use blockgauge_gauges::{Grid, font, raster};

/// The Unicode eighth blocks, by the number of pixels filled less one.
pub(crate) const FROM_LEFT: [char; CELL] = ['▏', '▎', '▍', '▌', '▋', '▊', '▉', '█'];
pub(crate) const FROM_BOTTOM: [char; CELL] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

/// Returns the top left `grid` of `frame` as a PNG file, enlarged `scale` times.
pub(crate) fn png(frame: &Frame, grid: Grid, scale: u32) -> Vec<u8> {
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

/// Returns the top left `grid` of `frame` as lines of text. Bars become Unicode blocks, and other pictures braille.
pub fn text(frame: &Frame, grid: Grid) -> String {
    let character = |&code: &u8| {
        font::character(&frame.charset, code)
            .unwrap_or_else(|| nearest_character(&frame.charset[usize::from(code)]))
    };
    frame
        .codes
        .chunks(COLUMNS)
        .take(grid.rows())
        .flat_map(|row| row[..grid.columns()].iter().map(character).chain(['\n']))
        .collect()
}

/// Returns the Unicode character that looks most like `glyph`.
pub(crate) fn nearest_character(glyph: &Glyph) -> char {
    const FROM_RIGHT: [char; CELL] = ['▕', '▕', '▐', '▐', '▐', '▐', '█', '█'];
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
        // A spectrum's bars leave their last column free.
        true if columns >= 0xfe && rows.trailing_ones() as usize == height => {
            FROM_BOTTOM[height - 1]
        }
        true if columns == 0xff && rows.leading_ones() as usize == height => FROM_TOP[height - 1],
        true if width == 1 && is_bar_high => '│',
        true if width == 1 => '╎',
        true if columns >= 0xfe && height <= 2 => '─',
        true if columns == 0xff => '━',
        true if set <= 4 => '·',
        _ if is_bar_high && columns == 0xff && set * 4 >= 3 * width * height => '█',
        _ if is_hatched(glyph) => '▒',
        _ => braille(glyph),
    }
}

/// Returns the braille character for `glyph`. It has a dot for each area of 4 × 2 pixels that is more than a quarter
/// set, or that a thin line crosses.
pub(crate) fn braille(glyph: &Glyph) -> char {
    let is_thick = glyph
        .windows(2)
        .map(|lines| lines[0] & lines[1])
        .any(|both| both & (both >> 1) != 0);
    const DOTS: [[u32; 2]; 4] = [[0x01, 0x08], [0x02, 0x10], [0x04, 0x20], [0x40, 0x80]];
    let mut pattern = 0x2800;
    for (lines, dots) in glyph.chunks(2).zip(DOTS) {
        for (half, dot) in [0xf0, 0x0f].into_iter().zip(dots) {
            let set: u32 = lines.iter().map(|line| (line & half).count_ones()).sum();
            if set > if is_thick { 2 } else { 0 } {
                pattern |= dot;
            }
        }
    }
    char::from_u32(pattern).unwrap_or('?')
}
