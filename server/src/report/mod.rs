//! Formats a verdict as text, as JUnit XML or as an HTML page.

mod axes;
pub(crate) mod html;
pub(crate) mod junit;
mod plot;
pub(crate) mod text;

/// Escapes a user's text for XML and HTML. Control characters, which those forbid, become spaces.
fn escaped(text: &str) -> String {
    let is_forbidden =
        |c: char| (c.is_control() && c != '\n') || matches!(c, '\u{fffe}' | '\u{ffff}');
    html_escape::encode_double_quoted_attribute(&text.replace(is_forbidden, " ")).into_owned()
}
