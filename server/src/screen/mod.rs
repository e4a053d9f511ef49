//! Draws a bench as frames (`views`), and delivers them to viewers (`hub`), among them LCD boards (`lcd`) and
//! terminals (`terminal`). `test_input` lets those answer a test's questions.

pub mod hub;
pub mod lcd;
pub(crate) mod terminal;
pub(crate) mod test_input;
pub mod views;
