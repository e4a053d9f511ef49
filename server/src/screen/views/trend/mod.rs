//! Trend charts with one data column per pixel.

mod axis;
mod lane;
mod page;
mod shading;
mod stroke;

pub(super) use axis::live_axis;
pub(super) use lane::Lane;
pub(crate) use page::trend_page;
