//! Polls a WebSocket for input only after the socket itself has woken the task.
//!
//! A viewer's task also wakes for every frame, and polling an empty socket costs more than sending
//! the frame. So the socket gets a waker of its own, which sets a flag.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll, Wake, Waker};

use futures_util::{Stream, StreamExt};

/// The wake-up flag of one stream. It must be used by the task that created it.
pub(super) struct Inbox(Arc<WakeFlag>);

struct WakeFlag {
    is_raised: AtomicBool,
    task: Waker,
}

impl Wake for WakeFlag {
    fn wake(self: Arc<Self>) {
        self.is_raised.store(true, Ordering::Release);
        self.task.wake_by_ref();
    }
}

impl Inbox {
    pub async fn new() -> Self {
        let task = std::future::poll_fn(|context| Poll::Ready(context.waker().clone())).await;
        let is_raised = AtomicBool::new(true);
        Self(Arc::new(WakeFlag { is_raised, task }))
    }

    /// Waits for the next item of `stream`. This is cancel-safe.
    pub async fn next<S: Stream + Unpin>(&self, stream: &mut S) -> Option<S::Item> {
        std::future::poll_fn(|_| {
            if !self.0.is_raised.swap(false, Ordering::Acquire) {
                return Poll::Pending;
            }
            let waker = Waker::from(self.0.clone());
            let polled = stream.poll_next_unpin(&mut Context::from_waker(&waker));
            // A stream that returned an item has registered no waker, so it must be polled again.
            self.0
                .is_raised
                .fetch_or(polled.is_ready(), Ordering::Relaxed);
            polled
        })
        .await
    }
}
