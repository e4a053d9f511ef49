//! Makes an envelope from recorded runs, and tries one on them.
//!
//! `survey` plays one run, bins each channel's samples by the time since their hold began, and keeps each hold's
//! `lead_in`. `shape` merges the runs and widens the result into bands, by the slack and by a margin, whose default
//! needs the channel's `spread`.
//! `trial` judges a past run by an envelope.

mod lead_in;
mod make;
mod shape;
mod spread;
mod survey;
#[cfg(test)]
mod tests;
mod trial;

pub(crate) use make::{ChannelTolerance, Margin, Recipe, make_envelope};
pub(crate) use trial::first_excursion;
