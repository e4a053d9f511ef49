//! Draws the views that are watched, and hands their frames to viewers without waiting for any.

mod announcing;
mod games;
mod layouts;
mod overview;
mod picture;
mod player;
mod scene;
mod seat;
mod stage;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use blockgauge_gauges::Grid;
use blockgauge_gauges::frame::Frame;
use parking_lot::{Mutex, MutexGuard};
use tokio::sync::{Notify, watch};

use games::BestScores;
pub use picture::Picture;
pub(crate) use picture::Status;
pub(crate) use seat::Absent;
pub use seat::{Subscription, Update};

use crate::base::clock::Moment;
use crate::input::Sources;
use crate::model::bench::Span;
use crate::model::live::{Clock, Live};
use crate::output::Notifier;
use crate::screen::views::Look;
use scene::Painter;
use stage::{Choice, Motion, Stage};

pub(crate) const MAX_VIEWERS: usize = 2000;
const MAX_PLAYERS: usize = 64;

const FRAME: Duration = Duration::from_micros(16_667);
/// Every other frame, which leaves room for a lone sample to be drawn at once.
const GLIDING_REDRAW: Duration = Duration::from_micros(33_334);
const STILL_REDRAW: Duration = Duration::from_millis(250);
const HEARTBEAT: Duration = Duration::from_secs(1);

/// Why a viewer does not get what they asked for.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Denial {
    /// No view has that name.
    #[error("there is no view {name:?}: choose from {}", views.join(", "))]
    UnknownView {
        /// What was asked for.
        name: String,
        /// What there is.
        views: Vec<String>,
    },
    /// Every seat is taken.
    #[error("the daemon already has {MAX_VIEWERS} viewers: try again later")]
    TooManyViewers,
    /// Every game is taken.
    #[error("{MAX_PLAYERS} games are already being played: try again later")]
    TooManyGames,
}

/// How busy the hub is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Attendance {
    /// Browsers and boards.
    pub viewers: usize,
    /// Games being played.
    pub games: usize,
    /// Frames published since the start, of all views.
    pub frames: u32,
}

/// The screens of one bench.
pub struct Hub {
    live: Arc<Live>,
    stage: Mutex<Stage>,
    started: Instant,
    heartbeats: watch::Sender<Duration>,
    joined: Notify,
    seats_taken: AtomicU64,
}

impl Hub {
    /// Shows `live` and its `sources`, once [`Self::run`] is running.
    pub fn new(live: Arc<Live>, sources: Arc<Sources>) -> Arc<Self> {
        Arc::new(Self {
            stage: Mutex::new(Stage::new(Painter::new(live.clone(), sources))),
            live,
            started: Instant::now(),
            heartbeats: watch::Sender::new(Duration::ZERO),
            joined: Notify::new(),
            seats_taken: AtomicU64::new(0),
        })
    }

    /// Seats a viewer at `view`, whose pages turn every `rotate`.
    pub fn join(
        self: &Arc<Self>,
        view: &str,
        span: Span,
        rotate: Option<Duration>,
    ) -> Result<Subscription, Denial> {
        self.seat(view, span, Grid::FULL, rotate, Absent::Refused)
    }

    /// [`Self::join`], for a viewer of any size that may wait for its page or channel.
    pub(crate) fn seat(
        self: &Arc<Self>,
        view: &str,
        span: Span,
        grid: Grid,
        rotate: Option<Duration>,
        absent: Absent,
    ) -> Result<Subscription, Denial> {
        let mut stage = self.present();
        if stage.seats >= MAX_VIEWERS {
            return Err(Denial::TooManyViewers);
        }
        let view = stage.find(view, span, grid, absent)?;
        self.joined.notify_one();
        Ok(Subscription::new(
            self.clone(),
            self.seats_taken.fetch_add(1, Ordering::Relaxed),
            Choice::of(view, grid),
            rotate,
            absent,
            &mut stage,
        ))
    }

    /// Draws `view` once, as it is now.
    pub fn frame(&self, view: &str, span: Span) -> Result<Frame, Denial> {
        self.frame_in(view, span, Grid::FULL)
    }

    /// The same for a screen of any size.
    pub(crate) fn frame_in(&self, view: &str, span: Span, grid: Grid) -> Result<Frame, Denial> {
        let mut stage = self.present();
        let view = stage.find(view, span, grid, Absent::Refused)?;
        Ok(stage.painter.chosen(&Choice::of(view, grid)).frame)
    }

    /// Changes the title, theme, font or labels. Never call it under the bench's lock.
    pub fn edit_look(&self, change: impl FnOnce(&mut Look)) {
        change(&mut self.stage.lock().painter.look);
        self.live.wake();
    }

    /// Returns why the bench file on disk is not the active one, if it is not.
    pub(crate) fn bench_error(&self) -> Option<String> {
        self.stage.lock().painter.look.bench_error.clone()
    }

    /// Sets the notifier whose failed deliveries the status line shows.
    pub(crate) fn set_notifier(&self, notifier: Option<Arc<Notifier>>) {
        self.stage.lock().painter.notifier = notifier;
    }

    /// Takes the high scores of an earlier run, and gives those that are to be kept from now on.
    pub(crate) fn keep_scores(&self, earlier: BestScores) -> watch::Receiver<BestScores> {
        let games = &mut self.stage.lock().painter.games;
        games.restore(earlier);
        games.kept.subscribe()
    }

    /// How busy it is.
    pub fn attendance(&self) -> Attendance {
        let stage = self.stage.lock();
        Attendance {
            viewers: stage.seats,
            games: stage.games_played(),
            frames: stage.frames(),
        }
    }

    /// The time since it was made, which heartbeats carry.
    pub fn uptime(&self) -> Duration {
        self.started.elapsed()
    }

    /// Draws, and sends heartbeats, for ever.
    ///
    /// Spawn it: a task queues behind the viewers that it has woken, and so draws no frame that is never sent.
    pub async fn run(&self) {
        let (mut next_heartbeat, mut frames_until) = (Moment::START, Moment::START);
        loop {
            let clock = self.clock();
            let motion = self.stage.lock().draw(clock);
            if clock >= next_heartbeat {
                self.heartbeats.send_replace(self.uptime());
                next_heartbeat = clock + HEARTBEAT;
            }
            // One frame may be borrowed from the future, so a sample need not wait behind a redraw.
            let next_frame = frames_until.max(clock);
            frames_until = next_frame + FRAME;
            tokio::task::yield_now().await;

            let redraw = next_heartbeat.min(
                clock
                    + if motion == Motion::Gliding {
                        GLIDING_REDRAW
                    } else {
                        STILL_REDRAW
                    },
            );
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

    /// The stage, brought up to this moment.
    fn present(&self) -> MutexGuard<'_, Stage> {
        let mut stage = self.stage.lock();
        stage.painter.refresh(self.clock());
        stage
    }
}
