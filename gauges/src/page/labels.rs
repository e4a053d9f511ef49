//! Shortens labels so that they can still be told apart.
//!
//! Channel names often differ only in the middle or at the end, as in `pack.cell12.voltage`, so cutting off the end
//! would make them all alike. The parts that differ are kept, and each gap becomes `…`.

use heapless::Vec;

use super::MOST_GAUGES;
use crate::font::ELLIPSIS;
use crate::text::{self, Line, clip, width};

/// Only this many characters of a label are considered.
const MOST_LETTERS: usize = 160;
/// In fewer cells than this, a label's beginning is more useful than its distinguishing words.
const FEW_CELLS: usize = 12;

/// Shortens `labels[index]` to at most `cells`, keeping what distinguishes it from the other labels for as long as
/// possible.
pub fn shorten(labels: &[&str], index: usize, cells: usize) -> Line {
    let label = labels[index];
    if width(label) <= cells || cells == 0 {
        return clip(label, cells);
    }
    let is_unambiguous = |short: &Line| {
        let pattern = short
            .chars()
            .flat_map(|letter| match letter {
                ELLIPSIS => [Some('?'), Some('*')],
                _ => [Some(letter), None],
            })
            .flatten();
        // A number at the end is read whole, so `…1` cannot be taken for `cell 11`.
        let number = last_number(label);
        let has_number = !number.is_empty() && last_number(short) == number;
        labels.iter().all(|other| {
            *other == label
                || has_number && last_number(other) != number
                || !text::matches(pattern.clone(), other)
        })
    };
    if cells < FEW_CELLS
        && let Some(short) = beginnings(label, cells).find(is_unambiguous)
    {
        return short;
    }
    let short = abridge(label, labels, cells);
    if is_unambiguous(&short) {
        return short;
    }
    // The result is still ambiguous, so append the label's position on the page.
    let number: Line = text::format(format_args!("#{}", index + 1));
    let short = clip(&short, cells.saturating_sub(number.len()));
    clip(&text::collect(short.chars().chain(number.chars())), cells)
}

/// Returns the digits that `text` ends in.
fn last_number(text: &str) -> &str {
    &text[text
        .trim_end_matches(|last: char| last.is_ascii_digit())
        .len()..]
}

/// Returns short forms of `label` that fill `cells`: its beginning alone, and then its beginning with more and more of
/// its last words. A number at the end is always kept.
fn beginnings(label: &str, cells: usize) -> impl Iterator<Item = Line> {
    let ends_in_number = label.ends_with(|last: char| last.is_ascii_digit());
    let starts_word =
        |&(at, first): &(usize, char)| is_in_word(first) && !label[..at].ends_with(is_in_word);
    let words = label
        .char_indices()
        .rev()
        .filter(starts_word)
        .map(|(at, _)| &label[at..]);
    let ends = (!ends_in_number).then_some("").into_iter().chain(words);
    ends.take_while(move |end| width(end) + 2 <= cells)
        .map(move |end| {
            let beginning = text::head(label, cells - 1 - width(end));
            text::collect(beginning.chars().chain([ELLIPSIS]).chain(end.chars()))
        })
}

/// Whether `character` is a letter. This is correct for the font's characters, and avoids linking Unicode's tables.
fn is_letter(character: char) -> bool {
    character.is_ascii_alphabetic() || matches!(character, 'µ' | 'À'..='Ω')
}

fn is_in_word(character: char) -> bool {
    character.is_ascii_digit() || is_letter(character)
}

/// Shortens `label` to `cells` by keeping, in order of priority, the characters at which it first differs from
/// `others`, the words around those, and then as much of the rest as fits.
fn abridge(label: &str, others: &[&str], cells: usize) -> Line {
    let mut letters: Vec<char, MOST_LETTERS> = label.chars().take(MOST_LETTERS).collect();
    let last = letters.len() - 1;
    if width(label) > MOST_LETTERS {
        letters[last] = ELLIPSIS;
    }
    let shared = |other: &&str| {
        letters
            .iter()
            .zip(other.chars())
            .take_while(|(a, b)| **a == *b)
            .count()
    };
    let divergences: Vec<(usize, &str), MOST_GAUGES> = others
        .iter()
        .filter(|other| **other != label)
        .map(|other| (shared(other).min(last), *other))
        .take(MOST_GAUGES)
        .collect();

    let word = |at: usize| {
        let in_word = |place: &usize| is_in_word(letters[*place]);
        let start = (0..at)
            .rev()
            .take_while(in_word)
            .take(7)
            .last()
            .unwrap_or(at);
        start
            ..=(at + 1..=last)
                .take_while(in_word)
                .take(7)
                .last()
                .unwrap_or(at)
    };
    // Collect the positions at which other labels diverge, the longest common prefix first. A label that lacks one of
    // the words collected so far is already distinguished, and adds no position.
    let mut splits_at: Vec<usize, MOST_GAUGES> = Vec::new();
    for at in (0..=last).rev() {
        let has_words = |other: &str| {
            let word_at = |fork: usize| text::collect(letters[word(fork)].iter().copied());
            splits_at
                .iter()
                .all(|&fork| other.contains(word_at(fork).as_str()))
        };
        if divergences
            .iter()
            .any(|&(fork, other)| fork == at && has_words(other))
        {
            let _ = splits_at.push(at);
        }
    }
    let mut kept = [false; MOST_LETTERS];
    // The cells used so far: the kept letters, and a `…` for each gap.
    let mut used = 1;
    let mut keep = |at: usize| {
        let gaps_beside =
            usize::from(at > 0 && !kept[at - 1]) + usize::from(at < last && !kept[at + 1]);
        if !kept[at] && used + gaps_beside <= cells {
            kept[at] = true;
            used += gaps_beside;
        }
        kept[at]
    };
    splits_at.iter().all(|&fork| keep(fork));
    for &at in &splits_at {
        (at..=*word(at).end()).all(&mut keep);
        (*word(at).start()..at).rev().all(&mut keep);
    }
    // The prefix that all labels share has the lowest priority.
    let first_fork = splits_at.last().copied().unwrap_or(0);
    if first_fork == 0 && word(last).count() < cells / 2 {
        word(last).rev().all(&mut keep);
    }
    (first_fork..=last).all(&mut keep);
    (0..first_fork).rev().all(&mut keep);

    // Do not begin in the middle of a word.
    let is_start = |at: usize| at == 0 || is_in_word(letters[at]) && !is_in_word(letters[at - 1]);
    let start = (0..=first_fork)
        .find(|&at| kept[at] && is_start(at))
        .unwrap_or(0);
    kept[..start].fill(false);

    let shown = (0..=last).filter(|&at| kept[at] || at == 0 || kept[at - 1]);
    text::collect(
        shown
            .map(|at| if kept[at] { letters[at] } else { ELLIPSIS })
            .take(cells),
    )
}

/// Returns each label without the leading and trailing words that all the labels share.
pub(super) fn differences<'a>(labels: &[&'a str]) -> Vec<&'a str, MOST_GAUGES> {
    let Some(first) = labels.first() else {
        return Vec::new();
    };
    let is_edge = |label: &str, at: usize| {
        let (before, after) = (label[..at].chars().next_back(), label[at..].chars().next());
        before.zip(after).is_none_or(|(a, b)| {
            !(a.is_ascii_digit() && b.is_ascii_digit() || is_letter(a) && is_letter(b))
        })
    };
    let splits = || first.char_indices().map(|(at, _)| first.split_at(at));
    let all_begin_with = |head: &&str| {
        labels.iter().all(|label| {
            label.len() > head.len() && label.starts_with(head) && is_edge(label, head.len())
        })
    };
    let start = splits()
        .map(|(head, _)| head)
        .rfind(all_begin_with)
        .map_or(0, str::len);
    let all_end_with = |tail: &&str| {
        labels.iter().all(|label| {
            label.len() > start + tail.len()
                && label.ends_with(tail)
                && is_edge(label, label.len() - tail.len())
        })
    };
    let end = splits()
        .map(|(_, tail)| tail)
        .find(all_end_with)
        .map_or(0, str::len);
    labels
        .iter()
        .map(|label| &label[start..label.len() - end])
        .collect()
}
