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
use crate::screen::terminal::{ViewRequest, ViewStatus};
use crate::screen::test_input::TestRequest;

const RETRY_EVERY: Duration = Duration::from_secs(1);
const DEAD_AFTER: Duration = Duration::from_millis(DEAD_AFTER_MS);
/// Frames that have waited this long in network buffers are stale, so the link counts as lost.
const LATE_AFTER_MS: i64 = 2000;

/// The remote screen's latest state. Each heartbeat publishes it again, which keeps a board's link alive.
#[derive(Clone, Debug)]
pub(super) enum RemoteScreen {
    Live(Header, Arc<Frame>),
    /// The cause, and the last frame if there was one.
    Lost(String, Option<Arc<Frame>>),
}

impl RemoteScreen {
    pub fn last_frame(&self) -> Option<Arc<Frame>> {
        match self {
            Self::Live(_, frame) => Some(frame.clone()),
            Self::Lost(_, frame) => frame.clone(),
        }
    }
}

/// The daemon's text messages that a display uses.
#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
enum DaemonMessage {
    Heartbeat { clock_ms: i64 },
    Status(ViewStatus),
    Refused { reason: String },
}

/// The wait, before a connection is closed for a change of size, for the requests sent on it to take effect.
///
/// Only the daemon knows which view they lead to. It answers a ping after it has handled all earlier messages, so the
/// status of the first frame after the pong names that view.
#[derive(PartialEq)]
enum Drain {
    AwaitingPong,
    AwaitingFrame,
}

/// The connection to the daemon, with the channels that join it to the output.
pub(super) struct Remote {
    pub address: Address,
    pub screen: watch::Sender<RemoteScreen>,
    /// Published before the frame that it describes.
    pub status: watch::Sender<ViewStatus>,
    pub inputs: mpsc::Receiver<ViewRequest>,
    /// Whether the output would crop a frame of another size. A terminal can adapt, and a panel cannot.
    pub needs_size: bool,
}

impl Remote {
    /// Connects, and reconnects after each outage. It ends only if the daemon refuses the token before it has shown anything.
    pub async fn follow(mut self) -> Result<Infallible, String> {
        let daemon = self.address.route("");
        let (mut view, mut queued, mut was_down) = (None, Vec::new(), true);
        loop {
            let Outage { cause, is_refusal } = match self
                .run_connection(view.take(), &mut queued, was_down)
                .await
            {
                Ok(next) => {
                    (view, was_down) = (next, false);
                    continue;
                }
                Err(outage) => outage,
            };
            was_down = true;
            let before = self.screen.borrow().clone();
            if is_refusal && before.last_frame().is_none() {
                return Err(format!("{daemon} refuses: {cause}"));
            }
            if !matches!(&before, RemoteScreen::Lost(known, _) if *known == cause) {
                tracing::warn!("no link to {daemon}: {cause}");
                self.screen
                    .send_replace(RemoteScreen::Lost(cause, before.last_frame()));
            }
            sleep(RETRY_EVERY).await;
        }
    }

    /// Runs one connection, starting on `view` if there is one.
    ///
    /// A change of size needs a new connection, so it returns the view to start that on. `queued` holds the requests
    /// that were made while connecting. Of those made while the link `was_down`, only a choice of view still applies.
    async fn run_connection(
        &mut self,
        view: Option<String>,
        queued: &mut Vec<ViewRequest>,
        was_down: bool,
    ) -> Result<Option<String>, Outage> {
        let mut address = self.address.clone();
        address.view = view.clone().unwrap_or(address.view);
        let mut socket = connect::socket(&address).await?;
        while let Ok(request) = self.inputs.try_recv() {
            if let ViewRequest::Size(grid, _) = request {
                self.address.grid = grid;
            }
            queued.push(request);
        }
        if was_down {
            queued.retain(|request| {
                matches!(
                    request,
                    ViewRequest::View(_) | ViewRequest::Size(_, Some(_))
                )
            });
        }
        if self.address.grid != address.grid {
            return Ok(view);
        }
        let mut has_sent = false;
        for message in queued
            .drain(..)
            .filter_map(|request| self.translate(request))
        {
            send_json(&mut socket, message).await?;
            has_sent = true;
        }
        let mut drain = None;
        let (mut receiver, mut lag) = (Receiver::new(), Lag::default());
        let (started, mut last_heard) = (Instant::now(), Instant::now());
        let mut refusal = None;
        loop {
            let message = tokio::select! {
                biased;
                Some(input) = self.inputs.recv(), if drain.is_none() => {
                    if let ViewRequest::Size(grid, chosen) = &input
                        && std::mem::replace(&mut self.address.grid, *grid) != *grid
                    {
                        if chosen.is_some() || !has_sent {
                            return Ok(chosen.clone().or(view));
                        }
                        send(&mut socket, Message::Ping(Default::default())).await?;
                        send_json(&mut socket, json!({ "type": "whole" })).await?;
                        drain = Some(Drain::AwaitingPong);
                    } else if let Some(message) = self.translate(input) {
                        send_json(&mut socket, message).await?;
                        has_sent = true;
                    }
                    continue;
                }
                message = socket.next() => message.ok_or_else(|| refusal.take().unwrap_or("the daemon hung up".to_owned()))??,
                () = sleep_until(last_heard + DEAD_AFTER) => return Err("the daemon is silent".into()),
            };
            match message {
                Message::Pong(_) if drain.is_some() => drain = Some(Drain::AwaitingFrame),
                Message::Binary(_) if drain == Some(Drain::AwaitingFrame) => {
                    return Ok(Some(self.status.borrow().view.clone()));
                }
                Message::Binary(bytes) => match receiver.apply(&bytes) {
                    Ok(header) => {
                        last_heard = Instant::now();
                        let before = self.screen.send_replace(RemoteScreen::Live(
                            header,
                            Arc::new(receiver.frame().clone()),
                        ));
                        if matches!(before, RemoteScreen::Lost(..)) {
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
                    Ok(DaemonMessage::Heartbeat { clock_ms }) if receiver.header().is_some() => {
                        if lag.is_late(clock_ms, started.elapsed().as_millis() as i64) {
                            return Err("its pictures arrive late".into());
                        }
                        last_heard = Instant::now();
                        self.screen.send_modify(|_| {});
                    }
                    Ok(DaemonMessage::Status(ViewStatus { size: None, .. }))
                        if self.needs_size && !address.grid.is_full() =>
                    {
                        return Err("the daemon is too old for a small panel. Update it".into());
                    }
                    Ok(DaemonMessage::Status(status)) => _ = self.status.send_replace(status),
                    Ok(DaemonMessage::Refused { reason }) if receiver.header().is_none() => {
                        refusal = Some(printable(&reason))
                    }
                    _ => {}
                },
                _ => {}
            }
        }
    }

    /// Returns the WebSocket message for a request, if it has one. One that needs the token is posted by HTTP instead.
    fn translate(&self, request: ViewRequest) -> Option<Value> {
        let shows_alarms = self.status.borrow().view == "alarms";
        let input = match request {
            ViewRequest::Input(input) => input,
            ViewRequest::View(view) | ViewRequest::Size(_, Some(view)) => {
                return Some(json!({ "type": "view", "view": view }));
            }
            ViewRequest::Size(_, None) => return None,
            ViewRequest::Test(request) => {
                match request {
                    TestRequest::Answer { question, yes } => self.post(
                        "answer",
                        "api/tests/answer",
                        json!({ "question": question, "yes": yes }),
                    ),
                    TestRequest::Abort => self.post("abort", "api/tests/abort", json!({})),
                }
                // The first presses of an abort may have opened the alarm list, which would hide the verdict.
                return (request == TestRequest::Abort && shows_alarms)
                    .then(|| json!({ "type": "view", "view": self.address.view }));
            }
            ViewRequest::Pause(paused) => {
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
                self.post("acknowledge", "api/alarms/ack", json!({ "up_to": up_to }));
                return None;
            }
        })
    }

    /// Posts `body` to `route` in the background. A failure is logged with the name of the `action`.
    fn post(&self, action: &'static str, route: &'static str, body: Value) {
        let address = self.address.clone();
        tokio::task::spawn_blocking(move || {
            if let Err(cause) = connect::post(&address, route, &body) {
                tracing::warn!("cannot {action}: {cause}");
            }
        });
    }
}

async fn send_json(socket: &mut Socket, message: Value) -> Result<(), Outage> {
    send(socket, Message::text(message.to_string())).await
}

async fn send(socket: &mut Socket, message: Message) -> Result<(), Outage> {
    Ok(timeout(RETRY_EVERY, socket.send(message))
        .await
        .map_err(|_| "the daemon does not listen")??)
}

/// Detects queueing delay without synchronised clocks, by comparing each heartbeat's one-way delay with the least so far.
#[derive(Default)]
struct Lag {
    least_offset: Option<i64>,
}

impl Lag {
    fn is_late(&mut self, their_ms: i64, our_ms: i64) -> bool {
        let offset = our_ms.saturating_sub(their_ms);
        // The minimum may rise by a millisecond per heartbeat, which is more than two clocks drift apart.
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
