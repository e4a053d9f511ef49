mod any_input;
mod bottom_row;
mod fixtures;
mod lists;
mod one_copy;
mod pages;
mod trends;

use blockgauge_gauges::frame::Frame;

/// The rows of the screen's text, without the spaces at their ends.
fn rows(frame: &Frame) -> Vec<String> {
    super::text(frame)
        .lines()
        .map(|row| row.trim_end().to_owned())
        .collect()
}
