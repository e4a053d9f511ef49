//! What is kept in files, and reading it back.

pub mod export;
pub mod forward;
pub mod history;
pub mod import;
pub mod playback;
pub mod recording;
pub mod report;
pub mod runs;
pub mod state;
pub mod verdict;
