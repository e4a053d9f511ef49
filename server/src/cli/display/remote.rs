//! Follows a remote daemon's screen, and connects again whenever the link is lost.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use blockgauge_gauges::frame::Frame;
use blockgauge_gauges::games::Buttons;
use blockgauge_gauges::link::{DEAD_AFTER_MS, Input};
use blockgauge_gauges::wire::{self, Header, Receiver};
use futures_util::{SinkExt, StreamExt};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::{mpsc, watch};
use tokio::time::{Instant, sleep, sleep_until, timeout};
use tokio_tungstenite::tungstenite::Message;

use super::address::Address;
use super::connect::{self, Outage, Socket, printable};
use crate::screen::terminal::{Outline, Wish};

const RETRY_EVERY: Duration = Duration::from_secs(1);
const DEAD_AFTER: Duration = Duration::from_millis(DEAD_AFTER_MS);
/// Frames that have waited this long in buffers only look live.
const LATE_AFTER_MS: i64 = 2000;

/// What there is to show. Each heartbeat sends it again.
#[derive(Clone, Debug)]
pub(super) enum Sight {
    Live(Header, Arc<Frame>),
    /// The cause, and the last frame if there was one.
    Lost(String, Option<Arc<Frame>>),
}

impl Sight {
    pub fn last_frame(&self) -> Option<Arc<Frame>> {
        match self {
            Self::Live(_, frame) => Some(frame.clone()),
            Self::Lost(_, frame) => frame.clone(),
        }
    }
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
enum Said {
    Heartbeat { clock_ms: i64 },
    Status(Outline),
    Refused { reason: String },
}

pub(super) struct Remote {
    pub address: Address,
    pub sight: watch::Sender<Sight>,
    /// Comes before the sight that it describes.
    pub outline: watch::Sender<Outline>,
    pub inputs: mpsc::Receiver<Wish>,
    /// Whether a picture of another size than was asked for would be cut.
    pub needs_size: bool,
}

impl Remote {
    /// Ends only if the daemon refuses the token before it has shown anything.
    pub async fn follow(mut self) -> Result<Infallible, String> {
        let daemon = self.address.route("");
        let mut view = None;
        loop {
            let Outage { cause, is_refusal } = match self.attend(view.take()).await {
                Ok(next) => {
                    view = next;
                    continue;
                }
                Err(outage) => outage,
            };
            let before = self.sight.borrow().clone();
            if is_refusal && before.last_frame().is_none() {
                return Err(format!("{daemon} refuses: {cause}"));
            }
            if !matches!(&before, Sight::Lost(known, _) if *known == cause) {
                tracing::warn!("no link to {daemon}: {cause}");
                self.sight
                    .send_replace(Sight::Lost(cause, before.last_frame()));
            }
            sleep(RETRY_EVERY).await;
        }
    }

    /// Starts on `view` if there is one. Another size takes another connection, so it ends with the view for that.
    async fn attend(&mut self, view: Option<String>) -> Result<Option<String>, Outage> {
        let mut address = self.address.clone();
        address.view = view.clone().unwrap_or(address.view);
        let mut socket = connect::socket(&address).await?;
        let mut chosen = None;
        while let Ok(wish) = self.inputs.try_recv() {
            if let Wish::Size(grid, _) = wish {
                self.address.grid = grid;
            }
            if let Wish::View(view) | Wish::Size(_, Some(view)) = wish {
                chosen = Some(view);
            }
        }
        if self.address.grid != address.grid || chosen.is_some() {
            return Ok(chosen.or(view));
        }
        let (mut receiver, mut lag) = (Receiver::new(), Lag::default());
        let (started, mut heard) = (Instant::now(), Instant::now());
        let mut refusal = None;
        loop {
            let message = tokio::select! {
                biased;
                Some(input) = self.inputs.recv() => {
                    if let Wish::Size(grid, view) = &input
                        && std::mem::replace(&mut self.address.grid, *grid) != *grid
                    {
                        let shown = receiver.header().map(|_| self.outline.borrow().view.clone());
                        return Ok(view.clone().or(shown));
                    }
                    if let Some(message) = self.translate(input) {
                        say(&mut socket, message).await?;
                    }
                    continue;
                }
                message = socket.next() => message.ok_or_else(|| refusal.take().unwrap_or("the daemon hung up".to_owned()))??,
                () = sleep_until(heard + DEAD_AFTER) => return Err("the daemon is silent".into()),
            };
            match message {
                Message::Binary(bytes) => match receiver.apply(&bytes) {
                    Ok(header) => {
                        heard = Instant::now();
                        let before = self
                            .sight
                            .send_replace(Sight::Live(header, Arc::new(receiver.frame().clone())));
                        if matches!(before, Sight::Lost(..)) {
                            tracing::info!("showing {}", self.address.route(""));
                        }
                    }
                    // A new connection starts with a whole frame.
                    Err(error @ (wire::Error::WrongBase | wire::Error::Malformed)) => {
                        return Err(error.into());
                    }
                    Err(error @ wire::Error::Version(_)) => {
                        return Err(format!("{error}. Run the same release at both ends").into());
                    }
                },
                Message::Text(text) => match serde_json::from_str(&text) {
                    Ok(Said::Heartbeat { clock_ms }) if receiver.header().is_some() => {
                        if lag.is_late(clock_ms, started.elapsed().as_millis() as i64) {
                            return Err("its pictures arrive late".into());
                        }
                        heard = Instant::now();
                        self.sight.send_modify(|_| {});
                    }
                    Ok(Said::Status(Outline { size: None, .. }))
                        if self.needs_size && !address.grid.is_full() =>
                    {
                        return Err("the daemon is too old for a small panel. Update it".into());
                    }
                    Ok(Said::Status(outline)) => _ = self.outline.send_replace(outline),
                    Ok(Said::Refused { reason }) if receiver.header().is_none() => {
                        refusal = Some(printable(&reason))
                    }
                    _ => {}
                },
                _ => {}
            }
        }
    }

    /// The WebSocket message for an input, if it is one.
    fn translate(&self, wish: Wish) -> Option<Value> {
        let shows_alarms = self.outline.borrow().view == "alarms";
        let input = match wish {
            Wish::Input(input) => input,
            Wish::View(view) | Wish::Size(_, Some(view)) => {
                return Some(json!({ "type": "view", "view": view }));
            }
            Wish::Size(_, None) => return None,
            Wish::Pause(paused) => {
                return Some(json!({ "type": if paused { "pause" } else { "resume" } }));
            }
        };
        Some(match input {
            Input::Buttons(bits) => {
                let mut held = vec!["left", "right", "up", "fire", "back"];
                held.retain(|name| {
                    Buttons::from_name(name).is_some_and(|button| Buttons(bits).contains(button))
                });
                json!({ "type": "buttons", "held": held })
            }
            Input::Turn(by) => json!({ "type": "turn", "by": by }),
            Input::Back => {
                json!({ "type": "view", "view": if shows_alarms { self.address.view.as_str() } else { "alarms" } })
            }
            Input::Acknowledge(up_to) => {
                let address = self.address.clone();
                tokio::task::spawn_blocking(move || {
                    if let Err(cause) = connect::acknowledge(&address, up_to) {
                        tracing::warn!("cannot acknowledge: {cause}");
                    }
                });
                return None;
            }
        })
    }
}

async fn say(socket: &mut Socket, message: Value) -> Result<(), Outage> {
    let sending = socket.send(Message::text(message.to_string()));
    Ok(timeout(RETRY_EVERY, sending)
        .await
        .map_err(|_| "the daemon does not listen")??)
}

/// Compares each heartbeat's journey with the quickest so far.
#[derive(Default)]
struct Lag {
    least_offset: Option<i64>,
}

impl Lag {
    fn is_late(&mut self, their_ms: i64, our_ms: i64) -> bool {
        let offset = our_ms.saturating_sub(their_ms);
        // It may grow by a millisecond a heartbeat, which is more than two clocks drift.
        let least = self
            .least_offset
            .map_or(offset, |least| offset.min(least.saturating_add(1)));
        self.least_offset = Some(least);
        offset.saturating_sub(least) > LATE_AFTER_MS
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_growing_queue_is_late_and_a_drifting_clock_is_not() {
        let first_late = |our_second: i64| {
            let mut lag = Lag::default();
            (0..100_000).find(|beat| lag.is_late(77_000 + 1000 * beat, our_second * beat))
        };
        assert_eq!(first_late(1500), Some(5));
        assert_eq!(first_late(1001), None);
    }
}
