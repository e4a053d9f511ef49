//! What trends, spectra and XY pages draw with.
//!
//! A character screen has no pixels to set, so lines are drawn into a [`PixelLayer`], whose cells become glyphs that
//! are defined anew for each frame.

mod layer;
mod legend;
mod ruling;
mod shapes;

pub(super) use layer::PixelLayer;
pub(super) use legend::{Legend, TRACE_INKS, have_like_scales};
pub(super) use ruling::{Ruling, ends, fit_scale, horizontal_axis};
