//! What the reports' markup has in common.

use crate::model::verdict_kind::VerdictKind;

/// Escapes a user's text for XML and HTML. Control characters, which those forbid, become spaces.
pub(super) fn escaped(text: &str) -> String {
    let is_forbidden =
        |c: char| (c.is_control() && c != '\n') || matches!(c, '\u{fffe}' | '\u{ffff}');
    html_escape::encode_double_quoted_attribute(&text.replace(is_forbidden, " ")).into_owned()
}

/// Returns the CSS class that colours a result.
pub(super) fn tone(kind: VerdictKind) -> &'static str {
    match kind {
        VerdictKind::Pass => "pass",
        VerdictKind::Unjudged => "none",
        VerdictKind::Incomplete => "warning",
        VerdictKind::Fail => "alarm",
    }
}
