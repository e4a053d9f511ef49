//! The history: a time-series store that keeps every value of a bench and answers queries over any time range.
//!
//! An observer (`capture`) copies values under the bench's lock. The collector thread moves them into a write buffer
//! (`recent`), which queries see at once. The writer thread compresses them into chunks (`codec`) and stores those
//! in SQLite (`disk`). A slow disk therefore delays neither the bench nor queries of the present.
//!
//! A channel has one *track* of samples for each unit that it has had, so a stored number never changes its meaning.
//! Queries read a `Quantity`, which joins the tracks whose units convert.

mod blocks;
mod capture;
mod channel;
mod checksum;
mod chunk;
#[cfg(test)]
mod clock_tests;
mod codec;
mod collector;
mod columns;
mod disk;
mod even_times;
mod extremes;
mod filling;
mod limits;
mod notes;
mod packed;
mod quantity;
mod queries;
mod recent;
mod restore;
mod scaled;
mod series;
mod start;
mod store;
mod summary;
#[cfg(test)]
mod tests;
mod view;
mod writer;

pub(crate) use channel::{Description, Listed, Unit};
pub(crate) use columns::Column;
pub(crate) use filling::Filling;
pub(crate) use notes::{Note, NoteKind};
pub(crate) use quantity::{Quantity, convert_value};
pub(crate) use series::{Micros, Point, Series};
pub(crate) use store::History;
