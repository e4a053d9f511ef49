//! One viewer's WebSocket. A viewer that falls behind gets nothing until it has caught up.

use std::sync::Arc;
use std::task::Poll;
use std::time::{Duration, Instant};

use axum::Extension;
use axum::extract::State;
use axum::extract::ws::rejection::WebSocketUpgradeRejection;
use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::response::Response;
use blockgauge_gauges::games::{Buttons, Keys};
use bytes::Bytes;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::access::Grant;
use super::error::{Asked, Failure};
use super::inbox::Inbox;
use super::limits::MAX_MESSAGE_BYTES;
use super::screen::Wanted;
use super::state::{AppState, Shared};
use crate::model::bench::Span;
use crate::screen::hub::{Absent, Denial, Picture, Status, Subscription, Update};

/// A viewer says little, and the library's default would cost each one 128 KiB.
const READ_BUFFER_BYTES: usize = 512;
/// A viewer whose pong takes longer than this is behind. Just under the time between heartbeats.
const BEHIND_AFTER: Duration = Duration::from_millis(900);
/// A viewer that has been behind this long has vanished, and gives up its seat.
const GONE_AFTER: Duration = Duration::from_secs(120);

/// What a viewer can say.
#[derive(Debug, Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum ViewerMessage {
    /// Show another view.
    View {
        /// Its name.
        view: String,
        /// How far back a trend reaches.
        #[serde(default)]
        span: Span,
    },
    /// Turn pages.
    Turn {
        /// How many, and which way.
        by: i32,
    },
    /// These buttons are down now.
    Buttons {
        /// Their names.
        held: Vec<String>,
    },
    /// Send a whole frame.
    Whole,
}

/// What a player can say besides.
#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
enum PlayerMessage {
    Pause,
    Resume,
    Keys { keys: String },
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "heartbeat")]
struct Heartbeat {
    clock_ms: u128,
}

/// The part of the query that concerns games.
#[derive(Deserialize)]
pub(super) struct Playing {
    player: Option<u64>,
    keys: Option<String>,
}

fn keys_called(name: &str) -> Result<Keys, String> {
    Keys::from_name(name)
        .ok_or_else(|| "keys are buttons, keyboard, fullscreen or gamepad".to_owned())
}

pub(super) async fn open(
    State(state): Shared,
    Extension(grant): Extension<Grant>,
    Asked(wanted): Asked<Wanted>,
    Asked(playing): Asked<Playing>,
    upgrade: Result<WebSocketUpgrade, WebSocketUpgradeRejection>,
) -> Result<Response, Failure> {
    let upgrade =
        upgrade.map_err(|rejection| Failure::new(rejection.status(), rejection.body_text()))?;
    let absent = if wanted.wait {
        Absent::Awaited
    } else {
        Absent::Refused
    };
    let keys = playing
        .keys
        .as_deref()
        .map(keys_called)
        .transpose()
        .map_err(Failure::bad_request)?;
    let mut seat = state.hub.seat(
        &wanted.view,
        wanted.span,
        wanted.size,
        wanted.rotate,
        absent,
    )?;
    seat.set_keys(keys.unwrap_or_default());
    if let Some(ticket) = playing.player {
        seat.claim(ticket);
    }
    let upgrade = upgrade
        .read_buffer_size(READ_BUFFER_BYTES)
        .write_buffer_size(0)
        .max_write_buffer_size(4 * MAX_MESSAGE_BYTES)
        .max_message_size(MAX_MESSAGE_BYTES)
        .max_frame_size(MAX_MESSAGE_BYTES);
    Ok(upgrade.on_upgrade(async move |socket| {
        let clock = state.hub.uptime();
        let mut viewer = Viewer {
            socket,
            seat,
            state,
            is_public: !grant.can_control,
            held: None,
            status: None,
            ping: None,
        };
        let Err(Gone) = viewer.attend(clock).await;
    }))
}

struct Gone;

struct Viewer {
    socket: WebSocket,
    seat: Subscription,
    state: Arc<AppState>,
    /// Whether only `public_view` lets it watch.
    is_public: bool,
    /// The picture that the viewer has, unless its next must be whole.
    held: Option<Arc<Picture>>,
    status: Option<Arc<Status>>,
    /// The ping that awaits its pong.
    ping: Option<Ping>,
}

struct Ping {
    payload: Bytes,
    sent: Instant,
}

impl Viewer {
    async fn attend(&mut self, clock: Duration) -> Result<std::convert::Infallible, Gone> {
        if let Update::Picture(first) = self.seat.next().await {
            self.show(first).await?;
        }
        self.beat(clock).await?;
        let inbox = Inbox::new().await;
        loop {
            tokio::select! {
                message = inbox.next(&mut self.socket) => {
                    self.hear(message.ok_or(Gone)?).await?;
                    // A flood of messages must leave time for the frames.
                    tokio::task::yield_now().await;
                }
                update = self.seat.next() => match (update, self.waited_for_pong()) {
                    (_, waited) if waited > GONE_AFTER => return Err(Gone),
                    (_, waited) if waited > BEHIND_AFTER => self.fall_behind(),
                    (Update::Picture(picture), _) => self.show(picture).await?,
                    (Update::Heartbeat(clock), _) => self.beat(clock).await?,
                },
            }
        }
    }

    fn waited_for_pong(&self) -> Duration {
        self.ping
            .as_ref()
            .map_or(Duration::ZERO, |ping| ping.sent.elapsed())
    }

    fn fall_behind(&mut self) {
        self.held = None;
        // Releasing buttons starts no game, so it is never denied.
        let _ = self.seat.press(Buttons::NONE);
        self.seat.pause(true);
    }

    async fn show(&mut self, picture: Arc<Picture>) -> Result<(), Gone> {
        if !self
            .status
            .replace(picture.status.clone())
            .is_some_and(|sent| Arc::ptr_eq(&sent, &picture.status))
        {
            self.say(&picture.status).await?;
        }
        let message = picture.message(self.held.replace(picture.clone()).as_deref());
        self.send(Message::Binary(message)).await
    }

    async fn beat(&mut self, clock: Duration) -> Result<(), Gone> {
        let clock_ms = clock.as_millis();
        self.say(&Heartbeat { clock_ms }).await?;
        if self.ping.is_none() {
            let payload = Bytes::copy_from_slice(&clock.subsec_nanos().to_le_bytes());
            self.ping = Some(Ping {
                payload: payload.clone(),
                sent: Instant::now(),
            });
            self.send(Message::Ping(payload)).await?;
        }
        Ok(())
    }

    async fn hear(&mut self, message: Result<Message, axum::Error>) -> Result<(), Gone> {
        let message = message.map_err(|error| {
            if let Some(tokio_tungstenite::tungstenite::Error::Capacity(_)) =
                error.into_inner().downcast_ref()
            {
                self.state.refusals.count("message_size");
            }
            Gone
        })?;
        let refusal = match message {
            Message::Text(text) => self.obey(&text).err(),
            Message::Binary(_) => Some("a viewer's messages are JSON text".to_owned()),
            Message::Pong(payload) => {
                if self.ping.take_if(|ping| ping.payload == payload).is_some()
                    && self.held.is_none()
                {
                    self.seat.repeat();
                }
                None
            }
            Message::Ping(_) | Message::Close(_) => None,
        };
        match refusal {
            Some(reason) => {
                self.say(&json!({ "type": "refused", "reason": reason }))
                    .await
            }
            None => Ok(()),
        }
    }

    fn obey(&mut self, text: &str) -> Result<(), String> {
        if let Ok(message) = serde_json::from_str(text) {
            match message {
                PlayerMessage::Pause => self.seat.pause(true),
                PlayerMessage::Resume => self.seat.pause(false),
                PlayerMessage::Keys { keys } => self.seat.set_keys(keys_called(&keys)?),
            }
            return Ok(());
        }
        let message = serde_json::from_str(text)
            .map_err(|error| format!("{:.200}", format!("the message is wrong: {error}")))?;
        let done = match message {
            ViewerMessage::View { view, span } => {
                if view.starts_with("page/") || view.starts_with("channel/") {
                    self.seat.look_past_verdict();
                }
                self.seat.show(&view, span)
            }
            ViewerMessage::Buttons { held } => {
                let held = held.iter().filter_map(|name| Buttons::from_name(name));
                self.seat
                    .press(held.fold(Buttons::NONE, |all, button| all | button))
            }
            ViewerMessage::Turn { by } => {
                self.seat.turn(by);
                Ok(())
            }
            ViewerMessage::Whole => {
                self.held = None;
                self.seat.repeat();
                Ok(())
            }
        };
        if done == Err(Denial::TooManyGames) {
            self.state.refusals.count("games");
        }
        done.map_err(|denial| denial.to_string())
    }

    async fn say(&mut self, message: &impl Serialize) -> Result<(), Gone> {
        self.send(Message::text(
            serde_json::to_string(message).map_err(|_| Gone)?,
        ))
        .await
    }

    /// Nothing goes to a viewer whose access has been withdrawn. A write that has to wait is followed by a whole frame.
    async fn send(&mut self, message: Message) -> Result<(), Gone> {
        if self.is_public && !self.state.setup.get().public_view {
            return Err(Gone);
        }
        let mut sending = std::pin::pin!(tokio::task::unconstrained(self.socket.send(message)));
        if let Poll::Ready(sent) =
            std::future::poll_fn(|context| Poll::Ready(sending.as_mut().poll(context))).await
        {
            return sent.map_err(|_| Gone);
        }
        self.held = None;
        let _ = self.seat.press(Buttons::NONE);
        self.seat.repeat();
        tokio::time::timeout(GONE_AFTER, sending)
            .await
            .map_err(|_| Gone)?
            .map_err(|_| Gone)
    }
}
