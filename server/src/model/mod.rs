//! The domain model: the bench with its configuration, expressions and timing, and the lock that
//! shares it between threads.

pub mod backlog;
pub mod bench;
pub mod config;
pub(crate) mod coverage;
pub(crate) mod envelope;
pub mod expr;
pub mod live;
pub(crate) mod measuring;
pub(crate) mod signal;
pub mod source_event;
pub mod status;
pub mod timing;
pub mod verdict_kind;
pub(crate) mod wall_clock;
