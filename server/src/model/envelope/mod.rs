//! An envelope: for each channel and hold of a test, the band that its samples must stay in.
//!
//! `band` is one such band, and `steps` decides whether an envelope belongs to a test's steps. `import` reads the
//! file, `runs` makes one from recordings, and `measuring` judges by it.

mod band;
mod plotted;
mod steps;

pub(crate) use band::{Band, BandPoint, BandedHold, Bands, Envelope, MAX_BANDED_CHANNELS};
pub(crate) use plotted::{PlottedBand, plot_bands};
pub(crate) use steps::{check_fit, file_ending, fingerprint};
