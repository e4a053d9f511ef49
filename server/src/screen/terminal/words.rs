//! Places a row's text. A frame's cell takes two terminal columns but a letter only one, so each phrase is aligned
//! left, right or centre within its cells, by a guess at its role.

use std::ops::Range;

use blockgauge_gauges::frame::COLUMNS;

use super::grid::Cell;
use super::tile::Tile;

/// Writes the text of one `row` of `all` the tiles into `cells`, which has `stretch` cells for each tile.
pub(super) fn set(all: &[Tile], row: usize, stretch: usize, cells: &mut [Cell]) {
    let row_at = |row: usize| all.chunks(COLUMNS).nth(row).unwrap_or_default();
    let (tiles, above) = (row_at(row), row_at(row.wrapping_sub(1)));
    let (own, headings) = (phrases(tiles), phrases(above));
    for phrase in &own {
        let (start, end, length) = (phrase.start, phrase.end, phrase.len());
        let words = &tiles[phrase.clone()];
        let number = number_length(words);
        let has_heading = headings.iter().any(|heading| heading.start == start)
            && number_length(&above[start..]) == 0;
        let is_alone = own.len() == 1;
        let is_readout = number > 0 && !has_heading && (start > 0 || is_alone && number == length);
        let first = if end == COLUMNS
            && start > 0
            && (row == 0 || number == 0 && length > 5 && start >= length)
        {
            stretch * end - length
        } else if is_readout {
            // Digits keep their places as a readout grows, and its unit stays beside it.
            stretch * (start + number) - number
        } else if is_alone && !has_heading && start > 2 && start.abs_diff(COLUMNS - end) <= 1 {
            (stretch * (start + end) - length) / 2
        } else if start == 1 {
            // It stays where it is when a mark before it blinks.
            start
        } else {
            stretch * start
        };
        for (cell, tile) in cells[first..].iter_mut().zip(words) {
            *cell = Cell::new(tile.character.unwrap_or(' '), tile.ink, false);
        }
    }
}

/// Splits a row into phrases: words with single blanks between them. A number of another colour starts a new phrase.
fn phrases(tiles: &[Tile]) -> Vec<Range<usize>> {
    let mut phrases: Vec<Range<usize>> = Vec::new();
    for at in (0..tiles.len()).filter(|&at| tiles[at].character.is_some()) {
        let goes_on = |phrase: &Range<usize>| match tiles[phrase.end - 1..=at] {
            [_, _] => true,
            [last, gap, next] if gap.glyph == [0; 8] => {
                last.ink == next.ink || number_length(&tiles[at..]) == 0
            }
            _ => false,
        };
        match phrases.last_mut() {
            Some(phrase) if goes_on(phrase) => phrase.end = at + 1,
            _ => phrases.push(at..at + 1),
        }
    }
    phrases
}

/// Returns the length of the first word if it is a number, or the dashes of a missing value, and otherwise 0.
fn number_length(tiles: &[Tile]) -> usize {
    let word: String = tiles.iter().map_while(|tile| tile.character).collect();
    let digits = word.trim_end_matches(['k', 'M', 'G']);
    let is_number = digits.parse::<f64>().is_ok_and(f64::is_finite);
    if is_number || word.len() > 1 && word.bytes().all(|byte| byte == b'-') {
        word.len()
    } else {
        0
    }
}
