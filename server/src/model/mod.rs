//! What a bench is told, and what it holds and decides.

pub mod backlog;
pub mod bench;
pub mod config;
pub mod expr;
pub mod live;
pub mod status;
pub mod timing;
