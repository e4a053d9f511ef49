use blockgauge_gauges::frame::{CELLS, Frame, HOST_ROW, TEXT};
use blockgauge_gauges::glyphs::Bars;
use blockgauge_gauges::{font, text};
use proptest::prelude::*;

use super::grid::{CellGrid, ColorDepth, Window};
use super::{Overlay, overlay, translate};

const FULL: blockgauge_gauges::Grid = blockgauge_gauges::Grid::FULL;
const DEFAULT_WINDOW: Window = Window {
    columns: 80,
    rows: 25,
};

fn blank() -> Frame {
    let mut frame = Frame::EMPTY;
    font::install(&mut frame.charset);
    frame.palette = std::array::from_fn(|index| [17 * index as u8, 200, 30]);
    frame
}

fn rows(grid: &CellGrid) -> Vec<String> {
    let rows = grid.rows.iter();
    rows.map(|row| row.iter().map(|cell| cell.character).collect())
        .map(|row: String| row.trim_end().to_owned())
        .collect()
}

#[test]
fn a_bar_glides_by_eighths_and_words_stay_whole() {
    let bars = Bars::slim(128);
    let mut frame = blank();
    bars.install(&mut frame.charset);
    for (row, pixels) in (1..=8).enumerate() {
        text::write(&mut frame, 0, row, "Oil in", TEXT);
        text::write_right(&mut frame, 10, row, &(pixels * pixels).to_string(), 8);
        text::write(&mut frame, 11, row, "bar", 4);
        frame.put(15, row, bars.full(), 3);
        frame.put(16, row, bars.leading(pixels), 3);
    }
    assert_eq!(
        rows(&translate::screen(Some(&frame), FULL, DEFAULT_WINDOW).grid)[..8],
        [
            "Oil in             1 bar      ██▎",
            "Oil in             4 bar      ██▌",
            "Oil in             9 bar      ██▊",
            "Oil in            16 bar      ███",
            "Oil in            25 bar      ███▎",
            "Oil in            36 bar      ███▌",
            "Oil in            49 bar      ███▊",
            "Oil in            64 bar      ████",
        ]
    );
}

fn any_frame() -> impl Strategy<Value = Frame> {
    any::<u64>().prop_map(|seed| {
        let (mut random, mut frame) = (fastrand::Rng::with_seed(seed), blank());
        Bars::solid(128).install(&mut frame.charset);
        Bars::upright(143, 0xff).install(&mut frame.charset);
        random.fill(frame.charset[200..].as_flattened_mut());
        for _ in 0..random.usize(..CELLS) {
            let (column, row) = (random.usize(..40), random.usize(..HOST_ROW));
            frame.put(column, row, random.u8(..), random.u8(..4));
        }
        frame.multicolor = random.bool();
        text::write(&mut frame, 0, HOST_ROW, "!", TEXT);
        frame
    })
}

proptest! {
    #![proptest_config(crate::seeded(24))]

    #[test]
    fn changes_lead_to_the_same_picture_and_the_bottom_row_shows_in_any_window(
        frames in [any_frame(), any_frame()],
        columns in 2..130_usize,
        height in 2..40_usize,
    ) {
        let window = Window { columns, rows: height };
        let [old, new] = frames.each_ref().map(|frame| overlay::framed(translate::screen(Some(frame), FULL, window), window, false));
        let after = |steps: &[(&CellGrid, Option<&CellGrid>)]| {
            let (mut emulator, mut bytes) = (vt100::Parser::new((height as u16).try_into().unwrap(), (columns as u16).try_into().unwrap(), 0), Vec::new());
            for (grid, shown) in steps {
                grid.write_changes(*shown, ColorDepth::True, &mut bytes).unwrap();
            }
            emulator.process(&bytes);
            let screen = emulator.screen();
            let cells = (0..height as u16).flat_map(|y| (0..columns as u16).map(move |x| screen.cell(y, x).unwrap()));
            let look = |cell: &vt100::Cell| (cell.contents().trim().to_owned(), cell.inverse(), (cell.contents().trim() != "").then(|| cell.fgcolor()));
            cells.map(look).collect::<Vec<_>>()
        };
        prop_assert!(after(&[(&old, None), (&new, Some(&old))]) == after(&[(&new, None)]));
        let mut nothing = Vec::new();
        new.write_changes(Some(&new), ColorDepth::True, &mut nothing).unwrap();
        prop_assert!(nothing.is_empty());

        let mut screen = translate::screen(Some(&frames[0]), FULL, window);
        Overlay::Keys.draw(&mut screen, "\x1b[2J");
        overlay::lost(&mut screen, "a \x1b]0;title\x07 cause", true);
        let shown = rows(&screen.grid);
        prop_assert_eq!(shown.last().unwrap(), "!");
        prop_assert!(!shown.concat().contains(char::is_control));
    }
}
