//! Shortens long names so that they still differ.

use std::cmp::Reverse;

use blockgauge_gauges::text::width;
use wildmatch::WildMatch;

use super::words::clip;

/// `labels[index]` in at most `cells`. What sets it apart from the others is the last to go.
pub(super) fn shorten(labels: &[&str], index: usize, cells: usize) -> String {
    let label = labels[index];
    if width(label) <= cells {
        return label.to_owned();
    }
    let short = abridge(label, labels, cells);
    let pattern = WildMatch::new(&short.replace('…', "?*"));
    if labels
        .iter()
        .all(|other| *other == label || !pattern.matches(other))
    {
        return short;
    }
    // It could stand for another label too, so it takes its place on the page.
    let number = format!("#{}", index + 1);
    clip(
        &(clip(&short, cells.saturating_sub(number.len())) + &number),
        cells,
    )
}

fn abridge(label: &str, others: &[&str], cells: usize) -> String {
    let letters: Vec<char> = label.chars().collect();
    let last = letters.len() - 1;
    let shared = |other: &&str| {
        letters
            .iter()
            .zip(other.chars())
            .take_while(|(a, b)| **a == *b)
            .count()
    };
    let mut parted: Vec<(usize, &str)> = others
        .iter()
        .filter(|other| **other != label)
        .map(|other| (shared(other).min(last), *other))
        .collect();
    parted.sort_unstable_by_key(|&(at, _)| Reverse(at));

    let word = |at: usize| {
        let in_word = |place: &usize| letters[*place].is_alphanumeric();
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
    let mut forks: Vec<usize> = Vec::new();
    let mut telling: Vec<String> = Vec::new();
    for (at, other) in parted {
        if !forks.contains(&at) && telling.iter().all(|word| other.contains(word)) {
            forks.push(at);
            telling.push(letters[word(at)].iter().collect());
        }
    }
    let mut kept = vec![false; letters.len()];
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
    forks.iter().all(|&fork| keep(fork));
    for &at in &forks {
        (at..=*word(at).end()).all(&mut keep);
        (*word(at).start()..at).rev().all(&mut keep);
    }
    // A beginning that all share says the least.
    let first_fork = forks.last().copied().unwrap_or(0);
    if first_fork == 0 && word(last).count() < cells / 2 {
        word(last).rev().all(&mut keep);
    }
    (first_fork..=last).all(&mut keep);
    (0..first_fork).rev().all(&mut keep);

    // The tail of a word says nothing.
    let is_start =
        |at: usize| at == 0 || letters[at].is_alphanumeric() && !letters[at - 1].is_alphanumeric();
    let start = (0..=first_fork)
        .find(|&at| kept[at] && is_start(at))
        .unwrap_or(0);
    kept[..start].fill(false);

    let shown = (0..=last).filter(|&at| kept[at] || at == 0 || kept[at - 1]);
    shown
        .map(|at| if kept[at] { letters[at] } else { '…' })
        .take(cells)
        .collect()
}

/// What is left of each label without the words that all begin and end with.
pub(super) fn differences<'a>(labels: &[&'a str]) -> Vec<&'a str> {
    let Some(first) = labels.first() else {
        return Vec::new();
    };
    let is_edge = |label: &str, at: usize| {
        let (before, after) = (label[..at].chars().next_back(), label[at..].chars().next());
        before.zip(after).is_none_or(|(a, b)| {
            !(a.is_ascii_digit() && b.is_ascii_digit() || a.is_alphabetic() && b.is_alphabetic())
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
