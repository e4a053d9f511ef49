//! Shortens long names so that they still differ.

use heapless::Vec;

use super::MOST_GAUGES;
use crate::font::ELLIPSIS;
use crate::text::{self, Line, clip, width};

/// The letters of a label that are looked at.
const MOST_LETTERS: usize = 160;
/// In fewer cells than this a label's beginning says more than its telling words would.
const FEW_CELLS: usize = 12;

/// `labels[index]` in at most `cells`. What sets it apart from the others is the last to go.
pub fn shorten(labels: &[&str], index: usize, cells: usize) -> Line {
    let label = labels[index];
    if width(label) <= cells || cells == 0 {
        return clip(label, cells);
    }
    let is_clear = |short: &Line| {
        let pattern = short
            .chars()
            .flat_map(|letter| match letter {
                ELLIPSIS => [Some('?'), Some('*')],
                _ => [Some(letter), None],
            })
            .flatten();
        labels
            .iter()
            .all(|other| *other == label || !text::matches(pattern.clone(), other))
    };
    if cells < FEW_CELLS
        && let Some(short) = beginnings(label, cells).find(is_clear)
    {
        return short;
    }
    let short = abridge(label, labels, cells);
    if is_clear(&short) {
        return short;
    }
    // It could stand for another label too, so it takes its place on the page.
    let number: Line = text::format(format_args!("#{}", index + 1));
    let short = clip(&short, cells.saturating_sub(number.len()));
    clip(&text::collect(short.chars().chain(number.chars())), cells)
}

/// The beginning of `label` in `cells`, alone and then before ever more of its last words. A last number always stays.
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

/// Right for the font's characters, without Unicode's tables.
fn is_letter(character: char) -> bool {
    character.is_ascii_alphabetic() || matches!(character, 'µ' | 'À'..='Ω')
}

fn is_in_word(character: char) -> bool {
    character.is_ascii_digit() || is_letter(character)
}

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
    // The nearest relatives first. Another label that lacks one of the words so far needs no more.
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
    // The kept letters, and a `…` for each gap.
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
    // A beginning that all share says the least.
    let first_fork = splits_at.last().copied().unwrap_or(0);
    if first_fork == 0 && word(last).count() < cells / 2 {
        word(last).rev().all(&mut keep);
    }
    (first_fork..=last).all(&mut keep);
    (0..first_fork).rev().all(&mut keep);

    // The tail of a word says nothing.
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

/// What is left of each label without the words that all begin and end with.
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
