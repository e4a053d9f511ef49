//! Reads a WebSocket only when there may be something to read.
//!
//! A viewer's task wakes for every frame, and finding its socket empty costs more than sending one.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll, Wake, Waker};

use futures_util::{Stream, StreamExt};

/// For one stream, and for the task that made it.
pub(super) struct Inbox(Arc<Flag>);

struct Flag {
    is_raised: AtomicBool,
    task: Waker,
}

impl Wake for Flag {
    fn wake(self: Arc<Self>) {
        self.is_raised.store(true, Ordering::Release);
        self.task.wake_by_ref();
    }
}

impl Inbox {
    pub async fn new() -> Self {
        let task = std::future::poll_fn(|context| Poll::Ready(context.waker().clone())).await;
        let is_raised = AtomicBool::new(true);
        Self(Arc::new(Flag { is_raised, task }))
    }

    /// Waits for the next item of `stream`. It can be cancelled without loss.
    pub async fn next<S: Stream + Unpin>(&self, stream: &mut S) -> Option<S::Item> {
        std::future::poll_fn(|_| {
            if !self.0.is_raised.swap(false, Ordering::Acquire) {
                return Poll::Pending;
            }
            let waker = Waker::from(self.0.clone());
            let polled = stream.poll_next_unpin(&mut Context::from_waker(&waker));
            // An item comes with no promise to wake for the next.
            self.0
                .is_raised
                .fetch_or(polled.is_ready(), Ordering::Relaxed);
            polled
        })
        .await
    }
}
