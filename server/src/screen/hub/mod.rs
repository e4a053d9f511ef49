//! The hub draws the views that viewers have subscribed to, and publishes their frames.
//!
//! One task draws each watched view once, however many viewers it has. Frames go out through `watch` channels, so a
//! slow viewer skips frames and never delays the others.

mod admission;
mod announcing;
mod games;
mod layouts;
mod overview;
mod painter;
mod picture;
mod player;
mod plots;
mod running_test;
mod sent_tiles;
mod streams;
mod subscription;
mod test_link;
mod wall;

use std::sync::Arc;
use std::time::{Duration, Instant};

use blockgauge_gauges::Grid;
use blockgauge_gauges::frame::Frame;
use parking_lot::{Mutex, MutexGuard};
use tokio::sync::{Notify, watch};

pub(crate) use admission::MAX_VIEWERS;
pub use admission::{MissingView, ViewError};
use games::BestScores;
pub use picture::Picture;
pub(crate) use picture::Status;
pub(crate) use sent_tiles::SentTiles;
pub use subscription::{Subscription, Update};
pub(crate) use wall::{WallPages, WallStatus};

use crate::base::clock::Moment;
use crate::base::view::Audience;
use crate::input::Sources;
use crate::model::bench::Span;
use crate::model::live::{Clock, Live};
use crate::output::Notifier;
use crate::screen::views::Look;
use painter::{Painter, ViewKey};
use streams::{Motion, Streams};

/// The shortest time between two frames, for 60 a second.
const FRAME: Duration = Duration::from_micros(16_667);
/// The redraw interval while bars and peak marks move. It is every other frame, so that a new sample can be drawn at
/// once in between.
const GLIDING_REDRAW: Duration = Duration::from_micros(33_334);
const STILL_REDRAW: Duration = Duration::from_millis(250);
const HEARTBEAT: Duration = Duration::from_secs(1);

/// Counters of the hub's load.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HubStats {
    /// The number of subscribed browsers, boards and terminals.
    pub viewers: usize,
    /// Games being played.
    pub games: usize,
    /// Frames published since the start, of all views.
    pub frames: u32,
}

/// Draws and publishes the views of one bench.
pub struct Hub {
    live: Arc<Live>,
    streams: Mutex<Streams>,
    started: Instant,
    heartbeats: watch::Sender<Duration>,
    /// Wakes the drawing task when a viewer subscribes.
    joined: Notify,
}

impl Hub {
    /// Creates a hub for `live` and its `sources`. Frames are published only while [`Self::run`] runs.
    pub fn new(live: Arc<Live>, sources: Arc<Sources>) -> Arc<Self> {
        Arc::new(Self {
            streams: Mutex::new(Streams::new(Painter::new(live.clone(), sources))),
            live,
            started: Instant::now(),
            heartbeats: watch::Sender::new(Duration::ZERO),
            joined: Notify::new(),
        })
    }

    /// Draws `view` once, as it is now, without subscribing to it.
    pub(crate) fn frame(
        &self,
        view: &str,
        span: Span,
        grid: Grid,
        audience: Audience,
    ) -> Result<Frame, ViewError> {
        let mut streams = self.refreshed();
        let view = streams.find(view, span, grid, MissingView::Refuse)?;
        let key = ViewKey::of(view, grid, audience);
        Ok(streams.painter.draw_view(&key).frame)
    }

    /// Changes the title, theme, font or labels. Never call it under the bench's lock.
    pub fn edit_look(&self, change: impl FnOnce(&mut Look)) {
        change(&mut self.streams.lock().painter.look);
        self.live.wake();
    }

    /// Returns why the bench file on disk is not the active one, if it is not.
    pub(crate) fn bench_error(&self) -> Option<String> {
        self.streams.lock().painter.look.bench_error.clone()
    }

    /// Sets the notifier whose failed deliveries the status line shows.
    pub(crate) fn set_notifier(&self, notifier: Option<Arc<Notifier>>) {
        self.streams.lock().painter.notifier = notifier;
    }

    /// Restores the high scores of an earlier run, and returns a channel with the scores to save from then on.
    pub(crate) fn keep_scores(&self, earlier: BestScores) -> watch::Receiver<BestScores> {
        let games = &mut self.streams.lock().painter.games;
        games.restore(earlier);
        games.kept.subscribe()
    }

    /// Passes on the high scores for saving, even those of games that are under way. Call it at shutdown.
    pub(crate) fn flush_scores(&self) {
        let games = &mut self.streams.lock().painter.games;
        games.keep_scores(false, self.clock());
    }

    /// Returns the numbers of viewers, games and frames.
    pub fn attendance(&self) -> HubStats {
        let streams = self.streams.lock();
        HubStats {
            viewers: streams.subscribers,
            games: streams.active_game_count(),
            frames: streams.frames(),
        }
    }

    /// Returns the time since the hub was created. Heartbeats carry it.
    pub fn uptime(&self) -> Duration {
        self.started.elapsed()
    }

    /// Draws frames and sends heartbeats forever.
    ///
    /// Run it as a spawned task. It then yields to the viewers that it has woken, and so draws no frame that would
    /// be replaced before it is sent.
    pub async fn run(&self) {
        let (mut next_heartbeat, mut frames_until) = (Moment::START, Moment::START);
        loop {
            let clock = self.clock();
            let motion = self.streams.lock().draw(clock);
            if clock >= next_heartbeat {
                self.heartbeats.send_replace(self.uptime());
                next_heartbeat = clock + HEARTBEAT;
            }
            // The frame rate limit allows a burst of one frame, so a new sample need not wait behind a redraw.
            let next_frame = frames_until.max(clock);
            frames_until = next_frame + FRAME;
            tokio::task::yield_now().await;

            let interval = match motion {
                Motion::Gliding => GLIDING_REDRAW,
                _ => STILL_REDRAW,
            };
            let redraw = next_heartbeat.min(clock + interval);
            match motion {
                Motion::Game => self.sleep_until(games::next_step(clock)).await,
                Motion::Unwatched => self.wait(self.joined.notified(), redraw).await,
                _ if next_frame > clock => {
                    self.sleep_until(next_frame).await;
                    self.wait(self.live.changed(), redraw).await;
                }
                _ => self.wait(self.live.changed(), redraw).await,
            }
        }
    }

    fn clock(&self) -> Moment {
        self.started.now()
    }

    async fn sleep_until(&self, moment: Moment) {
        tokio::time::sleep_until((self.started + (moment - Moment::START)).into()).await;
    }

    async fn wait(&self, event: impl Future<Output = ()>, at_most_until: Moment) {
        tokio::select! {
            biased;
            () = event => {}
            () = self.sleep_until(at_most_until) => {}
        }
    }

    /// Locks the streams, after reading the bench's present state into their painter.
    fn refreshed(&self) -> MutexGuard<'_, Streams> {
        let mut streams = self.streams.lock();
        streams.painter.refresh(self.clock());
        streams
    }
}
