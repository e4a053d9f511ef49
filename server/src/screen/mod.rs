//! Draws a bench as frames (`views`), and delivers them to viewers (`hub`), among them LCD boards (`lcd`) and
//! terminals (`terminal`).

pub mod hub;
pub mod lcd;
pub(crate) mod terminal;
pub mod views;
