//! Trend charts with one data column per pixel.
//!
//! A character screen has no pixels to set, so traces are drawn into a `PixelLayer`, whose cells become glyphs that
//! are defined anew for each frame. Spectrum and XY pages use `ruling`, `legend` and the layer too.

mod axis;
mod lane;
mod layer;
pub(super) mod legend;
mod page;
pub(super) mod ruling;
mod shading;
mod shapes;
mod stroke;

pub(super) use axis::live_axis;
pub(super) use lane::Lane;
pub(super) use layer::PixelLayer;
pub(crate) use page::trend_page;
