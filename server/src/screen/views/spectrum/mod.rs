//! A spectrum page: an upright bar for each band of frequencies, and the strongest frequency as a readout.
//!
//! An [`Analysis`] is made a few times a second. [`Bars`] glide toward it at each frame, and `page` draws them.

mod analysis;
mod bars;
mod page;

pub(crate) use analysis::Analysis;
pub(crate) use bars::Bars;
pub(crate) use page::spectrum_page;
