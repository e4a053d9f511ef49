//! Puts back the comments that an edit dropped, such as those of a removed table.

use toml_parser::Source;
use toml_parser::lexer::TokenKind;

fn comments(text: &str) -> impl Iterator<Item = &str> {
    let tokens = Source::new(text).lex();
    tokens
        .filter(|token| token.kind() == TokenKind::Comment)
        .map(|token| text[token.span().start()..token.span().end()].trim_end())
}

/// Returns `after` with the comments of `before` that it lacks, inserted at the first line that
/// differs.
pub(super) fn restored(before: &str, mut after: String) -> String {
    let mut kept = foldhash::HashMap::<&str, usize>::default();
    comments(&after).for_each(|comment| *kept.entry(comment).or_default() += 1);
    let lost = comments(before).filter(|&comment| {
        let left = kept.get_mut(comment).filter(|left| **left > 0);
        left.map(|left| *left -= 1).is_none()
    });
    let lost: String = lost.flat_map(|comment| [comment, "\n"]).collect();
    if lost.is_empty() {
        return after;
    }
    let pairs = before.bytes().zip(after.bytes());
    let alike = pairs.take_while(|(old, new)| old == new).count();
    // The lexer finds the line ends, because one inside a multi-line string must not count.
    let line_ends = Source::new(&after).lex();
    let place = line_ends
        .filter(|token| token.kind() == TokenKind::Newline)
        .map(|token| token.span().end())
        .take_while(|&end| end <= alike)
        .last();
    after.insert_str(place.unwrap_or(0), &lost);
    after
}
