mod any_input;
mod bottom_row;
mod fixtures;
mod lists;
mod one_copy;
mod pages;
mod plots;
mod test_panel;
mod trends;

use blockgauge_gauges::Grid;
use blockgauge_gauges::frame::Frame;

fn text(frame: &Frame) -> String {
    super::text(frame, Grid::FULL)
}

/// The rows of the screen's text, without the spaces at their ends.
fn rows(frame: &Frame) -> Vec<String> {
    text(frame)
        .lines()
        .map(|row| row.trim_end().to_owned())
        .collect()
}
