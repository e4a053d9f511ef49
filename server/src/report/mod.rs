//! Formats a verdict as text, as JUnit XML or as an HTML page.

mod axes;
mod channel_table;
mod digits;
pub(crate) mod html;
pub(crate) mod junit;
mod markup;
mod notes;
mod plot;
mod test_results;
pub(crate) mod text;

pub(crate) use notes::with_notes;
