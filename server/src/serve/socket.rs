//! One viewer's WebSocket: frames, statuses and heartbeats go out, and [`ViewerMessage`]s come in.
//!
//! Pings provide backpressure. A viewer whose pong is late gets no frames until it has caught up, so stale frames do
//! not pile up in network buffers.

use std::sync::Arc;
use std::task::Poll;
use std::time::{Duration, Instant};

use axum::Extension;
use axum::extract::State;
use axum::extract::ws::rejection::WebSocketUpgradeRejection;
use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::response::Response;
use blockgauge_gauges::Grid;
use blockgauge_gauges::games::{Buttons, Keys};
use bytes::Bytes;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::access::Grant;
use super::error::{ApiError, QueryParams};
use super::inbox::Inbox;
use super::limits::MAX_MESSAGE_BYTES;
use super::screen::ViewQuery;
use super::state::{AppState, SharedState};
use crate::base::view::WALL;
use crate::model::bench::Span;
use crate::screen::hub::{
    MissingView, Picture, SentTiles, Status, Subscription, Update, ViewError, WallPages, WallStatus,
};

/// A viewer's messages are small, and the library's default would cost each viewer 128 KiB.
const READ_BUFFER_BYTES: usize = 512;
/// A viewer whose pong takes longer than this is behind. Just under the time between heartbeats.
const BEHIND_AFTER: Duration = Duration::from_millis(900);
/// A viewer that has been behind for this long is disconnected.
const GONE_AFTER: Duration = Duration::from_secs(120);

/// A JSON message from a viewer.
#[derive(Debug, Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum ViewerMessage {
    /// Shows another view.
    View {
        /// The view's name.
        view: String,
        /// How far back a trend reaches.
        #[serde(default)]
        span: Span,
    },
    /// Narrows the views that have a narrow layout.
    Columns {
        /// The cells across.
        columns: usize,
    },
    /// Turns pages.
    Turn {
        /// The number of pages, negative for backwards.
        by: i32,
    },
    /// Sets the game buttons that are held down.
    Buttons {
        /// The buttons' names. Unknown ones are ignored.
        held: Vec<String>,
    },
    /// Asks for a whole frame instead of a difference.
    Whole,
    /// Pauses the viewer's game.
    Pause,
    /// Resumes the viewer's game.
    Resume,
    /// Chooses the controls that a game's hints name.
    Keys {
        /// `buttons`, `keyboard`, `fullscreen` or `gamepad`.
        keys: String,
    },
}

/// Why a viewer's message had no effect.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum MessageError {
    /// The message names no known set of controls.
    #[error("keys are buttons, keyboard, fullscreen or gamepad")]
    UnknownKeys,
    /// The message names a width that no screen has.
    #[error("columns are from 16 to 40")]
    Columns,
    /// The hub refused the view or the game.
    #[error(transparent)]
    Denied(#[from] ViewError),
}

impl ViewerMessage {
    /// Applies the message to the viewer's subscription.
    pub fn apply(self, subscription: &mut Subscription) -> Result<(), MessageError> {
        match self {
            Self::View { view, .. } if view == WALL => subscription.show_wall(),
            Self::Columns { columns } => subscription.set_narrow(narrow_grid(columns)?),
            Self::View { view, span } => {
                if view.starts_with("page/") || view.starts_with("channel/") {
                    subscription.skip_verdict();
                }
                subscription.show(&view, span)?;
            }
            Self::Buttons { held } => {
                let held = held.iter().filter_map(|name| Buttons::from_name(name));
                subscription.press(held.fold(Buttons::NONE, |all, button| all | button))?;
            }
            Self::Turn { by } => subscription.turn(by),
            Self::Whole => subscription.repeat(),
            Self::Pause => subscription.pause(true),
            Self::Resume => subscription.pause(false),
            Self::Keys { keys } => subscription.set_keys(parse_keys(&keys)?),
        }
        Ok(())
    }
}

/// A JSON message to a viewer. Frames are sent as binary messages.
#[derive(Serialize, TS)]
#[serde(tag = "type", rename_all = "lowercase")]
pub(super) enum ServerMessage<'a> {
    Status(&'a Status),
    Wall(&'a WallStatus),
    Heartbeat { clock_ms: u128 },
    Refused { reason: String },
}

/// The part of the query that only a WebSocket has.
#[derive(Deserialize)]
pub(super) struct SocketQuery {
    #[serde(default)]
    pages: String,
    columns: Option<usize>,
    player: Option<u64>,
    keys: Option<String>,
}

fn parse_keys(name: &str) -> Result<Keys, MessageError> {
    Keys::from_name(name).ok_or(MessageError::UnknownKeys)
}

fn narrow_grid(columns: usize) -> Result<Grid, MessageError> {
    Grid::new(columns, Grid::FULL.rows()).ok_or(MessageError::Columns)
}

pub(super) async fn open(
    State(state): SharedState,
    Extension(grant): Extension<Grant>,
    QueryParams(wanted): QueryParams<ViewQuery>,
    QueryParams(query): QueryParams<SocketQuery>,
    upgrade: Result<WebSocketUpgrade, WebSocketUpgradeRejection>,
) -> Result<Response, ApiError> {
    let upgrade =
        upgrade.map_err(|rejection| ApiError::new(rejection.status(), rejection.body_text()))?;
    let missing = if wanted.wait {
        MissingView::Await
    } else {
        MissingView::Refuse
    };
    let bad_request = |error: MessageError| ApiError::bad_request(error.to_string());
    let keys = query.keys.as_deref().map(parse_keys).transpose();
    let keys = keys.map_err(bad_request)?;
    let narrow = query.columns.map(narrow_grid).transpose();
    let narrow = narrow.map_err(bad_request)?;
    let wall_pages = WallPages::parse(&query.pages).map_err(ApiError::bad_request)?;
    let is_wall = wanted.view == WALL;
    let mut subscription = state.hub.subscribe(
        if is_wall { "alarms" } else { &wanted.view },
        wanted.span,
        wanted.size,
        wanted.rotate,
        missing,
        grant.audience(),
    )?;
    subscription.set_keys(keys.unwrap_or_default());
    subscription.set_wall_pages(wall_pages);
    if is_wall {
        subscription.show_wall();
    }
    if let Some(grid) = narrow {
        subscription.set_narrow(grid);
    }
    if let Some(player_id) = query.player {
        subscription.identify(player_id);
    }
    let upgrade = upgrade
        .read_buffer_size(READ_BUFFER_BYTES)
        .write_buffer_size(0)
        .max_write_buffer_size(8 * MAX_MESSAGE_BYTES)
        .max_message_size(MAX_MESSAGE_BYTES)
        .max_frame_size(MAX_MESSAGE_BYTES);
    Ok(upgrade.on_upgrade(async move |socket| {
        let clock = state.hub.uptime();
        let mut viewer = Viewer {
            socket,
            subscription,
            state,
            is_public: !grant.can_control,
            base: None,
            status: None,
            tiles: SentTiles::default(),
            ping: None,
        };
        let Err(Disconnected) = viewer.run(clock).await;
    }))
}

struct Disconnected;

struct Viewer {
    socket: WebSocket,
    subscription: Subscription,
    state: Arc<AppState>,
    /// Whether the viewer has no token, and may watch only while `public_view` is on.
    is_public: bool,
    /// The picture that the viewer has, from which the next difference is computed. `None` forces a whole frame.
    base: Option<Arc<Picture>>,
    status: Option<Arc<Status>>,
    tiles: SentTiles,
    /// The ping that awaits its pong.
    ping: Option<Ping>,
}

struct Ping {
    payload: Bytes,
    sent: Instant,
}

impl Viewer {
    async fn run(&mut self, clock: Duration) -> Result<std::convert::Infallible, Disconnected> {
        if let Update::Picture(first) = self.subscription.next().await {
            self.show(first).await?;
        }
        self.send_heartbeat(clock).await?;
        let inbox = Inbox::new().await;
        loop {
            tokio::select! {
                message = inbox.next(&mut self.socket) => {
                    self.receive(message.ok_or(Disconnected)?).await?;
                    // A flood of messages must leave time for the frames.
                    tokio::task::yield_now().await;
                }
                update = self.subscription.next() => match (update, self.waited_for_pong()) {
                    (_, waited) if waited > GONE_AFTER || self.has_lost_access() => return Err(Disconnected),
                    (_, waited) if waited > BEHIND_AFTER => self.fall_behind(),
                    (Update::Picture(picture), _) => self.show(picture).await?,
                    (Update::Heartbeat(clock), _) => self.send_heartbeat(clock).await?,
                },
            }
        }
    }

    fn has_lost_access(&self) -> bool {
        self.is_public && !self.state.setup.get().public_view
    }

    fn waited_for_pong(&self) -> Duration {
        self.ping
            .as_ref()
            .map_or(Duration::ZERO, |ping| ping.sent.elapsed())
    }

    fn fall_behind(&mut self) {
        self.base = None;
        // Releasing buttons starts no game, so it is never denied.
        let _ = self.subscription.press(Buttons::NONE);
        self.subscription.pause(true);
    }

    async fn show(&mut self, picture: Arc<Picture>) -> Result<(), Disconnected> {
        if !self
            .status
            .replace(picture.status.clone())
            .is_some_and(|sent| Arc::ptr_eq(&sent, &picture.status))
        {
            self.send_json(ServerMessage::Status(&picture.status))
                .await?;
        }
        let tiles = self.subscription.tiles(&picture);
        if self.base.is_none() || tiles.is_none() {
            self.tiles = SentTiles::default();
        }
        let held = self.base.replace(picture.clone());
        // The tiles go first, because a viewer takes the frame as the sign that its link is live.
        if let Some((status, pictures)) = tiles {
            let (status, frames) = self.tiles.update(status, pictures);
            if let Some(status) = status {
                self.send_json(ServerMessage::Wall(&status)).await?;
            }
            if let Some(frames) = frames {
                self.send(Message::Binary(frames)).await?;
            }
            if held
                .as_ref()
                .is_some_and(|held| Arc::ptr_eq(held, &picture))
            {
                return Ok(());
            }
        }
        self.send(Message::Binary(picture.message(held.as_deref())))
            .await
    }

    async fn send_heartbeat(&mut self, clock: Duration) -> Result<(), Disconnected> {
        let clock_ms = clock.as_millis();
        self.send_json(ServerMessage::Heartbeat { clock_ms })
            .await?;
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

    async fn receive(&mut self, message: Result<Message, axum::Error>) -> Result<(), Disconnected> {
        let message = message.map_err(|error| {
            if let Some(tokio_tungstenite::tungstenite::Error::Capacity(_)) =
                error.into_inner().downcast_ref()
            {
                self.state.refusals.count("message_size");
            }
            Disconnected
        })?;
        let refusal = match message {
            Message::Text(text) => self.handle(&text).err(),
            Message::Binary(_) => Some("a viewer's messages are JSON text".to_owned()),
            Message::Pong(payload) => {
                if self.ping.take_if(|ping| ping.payload == payload).is_some()
                    && self.base.is_none()
                {
                    self.subscription.repeat();
                }
                None
            }
            Message::Ping(_) | Message::Close(_) => None,
        };
        match refusal {
            Some(reason) => self.send_json(ServerMessage::Refused { reason }).await,
            None => Ok(()),
        }
    }

    fn handle(&mut self, text: &str) -> Result<(), String> {
        let message: ViewerMessage = serde_json::from_str(text)
            .map_err(|error| format!("{:.200}", format!("the message is wrong: {error}")))?;
        if matches!(message, ViewerMessage::Whole) {
            self.base = None;
        }
        let applied = message.apply(&mut self.subscription);
        if applied == Err(ViewError::TooManyGames.into()) {
            self.state.refusals.count("games");
        }
        applied.map_err(|error| error.to_string())
    }

    async fn send_json(&mut self, message: ServerMessage<'_>) -> Result<(), Disconnected> {
        self.send(Message::text(
            serde_json::to_string(&message).map_err(|_| Disconnected)?,
        ))
        .await
    }

    /// Sends a message, or disconnects a viewer whose access has been withdrawn. If the write blocks, the viewer's
    /// buttons are released and its next frame is a whole one.
    async fn send(&mut self, message: Message) -> Result<(), Disconnected> {
        if self.has_lost_access() {
            return Err(Disconnected);
        }
        let mut sending = std::pin::pin!(tokio::task::unconstrained(self.socket.send(message)));
        if let Poll::Ready(sent) =
            std::future::poll_fn(|context| Poll::Ready(sending.as_mut().poll(context))).await
        {
            return sent.map_err(|_| Disconnected);
        }
        self.base = None;
        let _ = self.subscription.press(Buttons::NONE);
        self.subscription.repeat();
        tokio::time::timeout(GONE_AFTER, sending)
            .await
            .map_err(|_| Disconnected)?
            .map_err(|_| Disconnected)
    }
}
