//! WebSocket clients that read all they are sent, and count it.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::thread::JoinHandle;

use anyhow::Result;
use futures_util::{SinkExt, StreamExt};
use tokio::sync::oneshot;
use tokio_tungstenite::connect_async_with_config;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;

use crate::contenders::{Contender, Endpoint};

/// What one viewer has received.
#[derive(Default)]
struct Count {
    frames: AtomicU64,
    /// With each message's WebSocket header.
    bytes: AtomicU64,
}

/// Viewers on a thread of their own. They leave when this is dropped.
pub struct Audience {
    counts: Vec<Arc<Count>>,
    running: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

impl Audience {
    /// `size` viewers, or none if `contender` has no WebSocket.
    pub fn of(contender: &Contender, size: usize) -> Result<Self> {
        Self::at(std::iter::repeat_n(contender.endpoint()?, size).flatten())
    }

    /// One for each of `endpoints`.
    pub fn at(endpoints: impl IntoIterator<Item = Endpoint>) -> Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()?;
        let config = WebSocketConfig::default().read_buffer_size(4096);
        let mut counts = Vec::new();
        for endpoint in endpoints {
            let (mut socket, _) = runtime.block_on(connect_async_with_config(
                endpoint.request,
                Some(config),
                true,
            ))?;
            if let Some(subscription) = endpoint.subscription {
                runtime.block_on(socket.send(subscription.into()))?;
            }
            let count = Arc::new(Count::default());
            counts.push(count.clone());
            runtime.spawn(async move {
                while let Some(Ok(message)) = socket.next().await {
                    let header = if message.len() < 126 { 2 } else { 4 };
                    count
                        .bytes
                        .fetch_add(header + message.len() as u64, Relaxed);
                    count.frames.fetch_add(message.is_binary().into(), Relaxed);
                }
            });
        }
        let (stop, stopped) = oneshot::channel();
        let thread = std::thread::spawn(move || runtime.block_on(stopped).unwrap_or_default());
        Ok(Self {
            counts,
            running: Some((stop, thread)),
        })
    }

    /// Each viewer's frames and bytes since this was last asked.
    pub fn take_counts(&self) -> Vec<(u64, u64)> {
        self.counts
            .iter()
            .map(|count| (count.frames.swap(0, Relaxed), count.bytes.swap(0, Relaxed)))
            .collect()
    }
}

impl Drop for Audience {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            thread.join().ok();
        }
    }
}
