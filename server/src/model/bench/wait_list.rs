//! The conditions that programs are waiting for.

use std::sync::Arc;

use crate::base::clock::Moment;
use crate::model::expr::Expr;

/// Is called once, under the bench's lock, with the time at which the condition was true.
pub(super) type OnMet = Arc<dyn Fn(Moment) + Send + Sync>;

#[derive(Clone)]
pub(super) struct Wait {
    pub number: u64,
    pub expr: Arc<Expr>,
    /// Values from before this moment do not count.
    pub since: Moment,
    pub on_met: Option<OnMet>,
}

#[derive(Clone, Default)]
pub(super) struct Waits {
    pub all: Vec<Wait>,
    /// When a command was last sent or a run last began. An older value says nothing about its effect.
    pub last_change: Moment,
    pub last_number: u64,
}
