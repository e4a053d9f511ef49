//! An XY page: the recent path of each channel against another, with the present point marked.

mod page;
mod path;

pub(crate) use page::xy_page;
pub(crate) use path::Path;
