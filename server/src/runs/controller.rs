//! The life cycle of a run: start, resume after a restart, stop, judge, and announce the verdict.
//!
//! Nothing here knows about HTTP, so any part of the daemon can drive a run.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::{Duration, Instant};

use jiff::Timestamp;
use parking_lot::Mutex;
use tokio::sync::RwLock;
use tokio::task::{JoinHandle, spawn_blocking};

use super::follower::Followers;
use super::index::Index;
use super::run::RecordedRun;
use crate::base::clock::Moment;
use crate::base::threads::spawn;
use crate::input::Sources;
use crate::model::bench::{AlarmEvent, Bench, EventKind, Level};
use crate::model::live::Live;
use crate::model::verdict_kind::VerdictKind;
use crate::recording::files::SegmentFiles;
use crate::recording::format::{ALARM_NAME, Ruling};
use crate::recording::{Recorder, RunSpec, StartReason};
use crate::screen::views::Announcement;
use crate::setup::ActiveConfig;

/// Enough for the content of a large QR code.
const MAX_NAME_BYTES: usize = 4096;
/// How long the screen says SAVED after a run that had no limits.
const SAVED_SHOWN: Duration = Duration::from_secs(4);
/// A time-out is checked at least this often, since tokio's timers stand still while the computer sleeps.
const DEADLINE_INTERVAL: Duration = Duration::from_secs(1);
/// How long a stop may be put off for a channel's first sample.
const FIRST_SAMPLE_PATIENCE: Duration = Duration::from_secs(5);
/// How often a request that waits for a sample, or for past runs to be judged, looks again.
const POLL_INTERVAL: Duration = Duration::from_millis(10);

/// Checks the length of a run's name, or of its test's.
pub(crate) fn parse_name(name: &str) -> Result<String, String> {
    match name.len() {
        ..=MAX_NAME_BYTES => Ok(name.to_owned()),
        _ => Err(format!("a name has {MAX_NAME_BYTES} bytes at most")),
    }
}

/// The result of stopping a run.
pub(crate) struct StoppedRun {
    pub name: Option<String>,
    pub verdict: VerdictKind,
    pub reason: String,
    /// `None` if the run's files were never written or are gone.
    pub recorded: Option<RecordedRun>,
}

/// Starts, stops and lists the runs of one daemon.
pub(crate) struct RunController {
    live: Arc<Live>,
    setup: Arc<ActiveConfig>,
    pub recorder: Recorder,
    /// Shows a verdict on the screens, or removes it.
    show_verdict: Box<dyn Fn(Option<Announcement>) + Send + Sync>,
    /// Counts the announcements, so that a slow verdict can tell that a later run has overtaken it.
    announcements: AtomicU64,
    /// The number of the last alarm event before the latest run.
    event_before_run: AtomicU64,
    index: Mutex<Index>,
    followers: Arc<Followers>,
    /// Each stop in progress holds a read lock. Its segment would look cut off, so [`Self::list`] starts no
    /// judging meanwhile.
    stopping: RwLock<()>,
    is_catching_up: AtomicBool,
}

impl RunController {
    pub fn new(
        live: Arc<Live>,
        setup: Arc<ActiveConfig>,
        sources: Arc<Sources>,
        show_verdict: impl Fn(Option<Announcement>) + Send + Sync + 'static,
    ) -> Arc<Self> {
        let followers = Arc::<Followers>::default();
        let own = followers.clone();
        Arc::new(Self {
            recorder: Recorder::new(live.clone(), setup.clone(), sources, move |growth| {
                own.start(growth)
            }),
            followers,
            live,
            setup,
            show_verdict: Box::new(show_verdict),
            announcements: AtomicU64::new(0),
            event_before_run: AtomicU64::new(0),
            index: Mutex::default(),
            stopping: RwLock::default(),
            is_catching_up: AtomicBool::new(false),
        })
    }

    /// Resumes the run that was active when the daemon last ended. If there was none, starts one when
    /// `must_record`, or when it has a `name` and a folder is configured. Call it once, at start-up.
    pub fn resume_or_start(
        self: &Arc<Self>,
        must_record: bool,
        name: Option<String>,
    ) -> anyhow::Result<()> {
        let record = self.setup.get().record.clone();
        let (reason, run) = if let Some(run) = self.recorder.recover() {
            (
                StartReason::Resumed,
                run.header.map(RunSpec::from).unwrap_or_default(),
            )
        } else if must_record || (name.is_some() && record.is_some()) {
            (
                StartReason::Requested,
                RunSpec {
                    name,
                    ..RunSpec::default()
                },
            )
        } else {
            return Ok(());
        };
        self.begin(reason, run, Some(Moment::START)).map(drop)
    }

    /// Starts a run, unless one is active, and returns whether it did. It ends as incomplete if it is not stopped
    /// within `timeout`. Fails if the active run has another name, or if the folder is unusable.
    pub async fn start(
        self: &Arc<Self>,
        name: Option<String>,
        test: Option<String>,
        timeout: Option<Duration>,
    ) -> anyhow::Result<bool> {
        // Samples that were sent before the start do not belong to this run.
        self.live.backlogs.caught_up(self.live.now()).await;
        self.withdraw_verdict();
        let deadline =
            timeout.map(|timeout| self.live.visit(|bench, now| bench.time(now + timeout)));
        let (own, run) = (
            self.clone(),
            RunSpec {
                name,
                test,
                deadline,
            },
        );
        spawn_blocking(move || own.begin(StartReason::Requested, run, None)).await?
    }

    fn begin(
        self: &Arc<Self>,
        reason: StartReason,
        run: RunSpec,
        since: Option<Moment>,
    ) -> anyhow::Result<bool> {
        if !self.recorder.is_active() {
            let last_event = self.live.visit(|bench, _| bench.alarms().last_event());
            self.event_before_run.store(last_event, SeqCst);
        }
        let deadline = run.deadline;
        let is_new = self.recorder.start(reason, run, since)?;
        if let Some(deadline) = deadline {
            tokio::spawn(self.clone().end_at(deadline));
        }
        Ok(is_new)
    }

    /// Returns the ID of the run being recorded, which is the stem of its first segment.
    pub async fn active_id(self: &Arc<Self>) -> Option<String> {
        let segment = self.recorder.active_segment()?;
        if !self.recorder.continues_run() {
            return Some(segment.stem);
        }
        let own = self.clone();
        let listing = spawn_blocking(move || own.list(|run| *run.last() == segment));
        Some(listing.await.ok()?.first()?.id().to_owned())
    }

    /// Ends the run that has this `deadline` once it has passed, unless the run is stopped first.
    async fn end_at(self: Arc<Self>, deadline: Timestamp) {
        // The time left is counted on the monotonic clock, so that setting the computer's clock ends no run.
        let (began, time) = self.live.visit(|bench, now| (now, bench.time(now)));
        let end = began + Duration::try_from(deadline.duration_since(time)).unwrap_or_default();
        while self.recorder.deadline() == Some(deadline) {
            let now = self.live.now();
            if now < end {
                tokio::time::sleep((end - now).min(DEADLINE_INTERVAL)).await;
            } else {
                return self.abandon("it was not stopped within its timeout").await;
            }
        }
    }

    /// Ends the active run as incomplete, because whoever started it is gone.
    pub async fn abandon(self: Arc<Self>, reason: &str) {
        let ruling = Ruling {
            verdict: VerdictKind::Incomplete,
            reason: reason.to_owned(),
        };
        self.conclude(Some(ruling)).await;
    }

    /// Waits until the active run has a sample of each channel that it needs and that is being sent. Otherwise a run
    /// that is shorter than an instrument's interval would be incomplete at random.
    pub async fn await_first_samples(&self) {
        let give_up = self.live.now() + FIRST_SAMPLE_PATIENCE;
        let is_early = |bench: &mut Bench, now| now < give_up && bench.awaits_first_sample(now);
        while self.recorder.is_active() && self.live.visit(is_early) {
            tokio::time::sleep(POLL_INTERVAL).await;
        }
    }

    /// Stops the active run, judges it and announces its verdict. A `ruling` can only make the verdict worse.
    /// Fails if `name` is another run's.
    ///
    /// Judging a long run takes time, so it is a task that finishes even if its handle is dropped. The task
    /// gives `None` if no run was active.
    pub async fn stop(
        self: &Arc<Self>,
        name: Option<&str>,
        ruling: Option<Ruling>,
    ) -> anyhow::Result<JoinHandle<Option<StoppedRun>>> {
        // Samples that were sent before the stop belong to this run.
        self.live.backlogs.caught_up(self.live.now()).await;
        self.recorder.check_name(name)?;
        Ok(tokio::spawn(self.clone().conclude(ruling)))
    }

    async fn conclude(self: Arc<Self>, ruling: Option<Ruling>) -> Option<StoppedRun> {
        let _stopping = self.stopping.read().await;
        let (name, announcements) = (self.recorder.name(), self.announcements.load(SeqCst));
        if let Some(ruling) = &ruling {
            self.recorder.add_ruling(ruling.clone());
        }
        let trip = self.live_trip();
        let status = self.recorder.stop().await?;
        let time = self.live.visit(|bench, now| bench.time(now));
        let own = self.clone();
        let judging = spawn_blocking(move || own.judge_ending_with(&status.segment?));
        let recorded = judging.await.ok().flatten();
        let (verdict, reason) = match recorded.as_ref().and_then(|run| run.outcome.as_ref()) {
            Some(outcome) => (outcome.verdict, outcome.reason.clone()),
            None => {
                let cause = status.error.as_deref().unwrap_or("its files are gone");
                let failure = ruling.filter(|it| it.verdict == VerdictKind::Fail);
                match failure.map(|it| it.reason).or(trip) {
                    Some(failure) => (
                        VerdictKind::Fail,
                        format!("{failure}; it was not recorded: {cause}"),
                    ),
                    None => (
                        VerdictKind::Incomplete,
                        format!("it was not recorded: {cause}"),
                    ),
                }
            }
        };
        // If the next unit's run has started meanwhile, it must not be shown this verdict.
        let is_latest = self.announcements.load(SeqCst) == announcements;
        if let Some(name) = name.clone().filter(|_| is_latest) {
            self.announce(Some(Announcement {
                verdict,
                name,
                reason: reason.clone(),
                time,
            }));
            if verdict == VerdictKind::Unjudged {
                tokio::spawn(self.clone().withdraw_later(announcements + 1));
            }
        }
        Some(StoppedRun {
            name,
            verdict,
            reason,
            recorded,
        })
    }

    /// Describes an alarm that has tripped during the run, for a run whose files cannot show it.
    fn live_trip(&self) -> Option<String> {
        let is_trip = |event: &&AlarmEvent| {
            event.number > self.event_before_run.load(SeqCst)
                && (event.kind, event.level) == (EventKind::Trip, Some(Level::Alarm))
                && &*event.channel != ALARM_NAME
        };
        let channel = self
            .live
            .visit(|bench, _| Some(bench.alarms().events().find(is_trip)?.channel.clone()));
        channel.map(|channel| format!("{channel}: an alarm tripped"))
    }

    /// Takes announcement `number` off the screens after a few seconds, unless another has replaced it.
    async fn withdraw_later(self: Arc<Self>, number: u64) {
        tokio::time::sleep(SAVED_SHOWN).await;
        if self.announcements.load(SeqCst) == number {
            (self.show_verdict)(None);
        }
    }

    /// Takes the last verdict off the screens. Even a start that fails must, or the last PASS would be taken for the
    /// new unit's.
    pub fn withdraw_verdict(&self) {
        self.announce(None);
    }

    fn announce(&self, announcement: Option<Announcement>) {
        self.announcements.fetch_add(1, SeqCst);
        (self.show_verdict)(announcement);
    }

    /// Reads the list of runs in the background, so that the first summary or verdict need not wait for it.
    pub fn preload(self: &Arc<Self>) {
        if let Some(record) = self.setup.get().record.clone() {
            let own = self.clone();
            // Without the thread, the first request reads the list.
            spawn("runs", move || _ = own.index.lock().refreshed(&record.dir)).ok();
        }
    }

    /// Returns the recorded runs that are `wanted`, newest first, and starts judging any that have no
    /// verdict in the background. Blocks on the disk.
    pub fn list(self: &Arc<Self>, wanted: impl Fn(&RecordedRun) -> bool) -> Vec<RecordedRun> {
        let Some(record) = self.setup.get().record.clone() else {
            return Vec::new();
        };
        let mut index = self.index.lock();
        let runs = index.refreshed(&record.dir);
        let active = self.recorder.active_segment();
        // While a segment is being opened or closed, it cannot be told from one that a crash left.
        let is_opening = active.is_none() && self.recorder.is_active();
        let is_settled = !is_opening && self.stopping.try_write().is_ok();
        let (mut unjudged, mut listed) = (Vec::new(), Vec::new());
        for run in runs.iter_mut().rev() {
            let is_final = run.outcome.as_ref().is_some_and(|it| it.is_saved);
            // The lock also shows the runs of other daemons that share the folder.
            run.is_recording =
                active.as_ref() == Some(run.last()) || (!is_final && run.last().is_locked());
            if run.is_recording {
                run.outcome = None;
            } else if run.is_pending() && is_settled {
                unjudged.push(run.clone());
            }
            if wanted(run) {
                listed.push(run.clone());
            }
        }
        drop(index);
        self.catch_up(unjudged);
        listed
    }

    /// Like [`Self::list`], but first waits up to `patience` for the results of runs that have none yet.
    pub fn list_patiently(
        self: &Arc<Self>,
        patience: Duration,
        wanted: impl Fn(&RecordedRun) -> bool,
    ) -> Vec<RecordedRun> {
        let deadline = Instant::now() + patience;
        loop {
            // A run that has no results yet may turn out to be wanted.
            let runs = self.list(|run| wanted(run) || run.is_pending());
            if Instant::now() >= deadline || !runs.iter().any(RecordedRun::is_pending) {
                return runs;
            }
            std::thread::sleep(POLL_INTERVAL);
            while self.is_catching_up.load(SeqCst) && Instant::now() < deadline {
                std::thread::sleep(POLL_INTERVAL);
            }
        }
    }

    /// Gives a run whose verdict an earlier release saved its results, without waiting for its turn.
    pub fn with_results(&self, mut run: RecordedRun) -> RecordedRun {
        if let Some(saved) = run.outcome.clone().filter(|it| it.results.is_none()) {
            run.outcome = Some(Arc::new(run.add_results(&saved)));
            self.index.lock().set_outcome(&run);
        }
        run
    }

    /// Judges, on one background thread, the runs that a crash, a `check` or an older Blockgauge left
    /// without a verdict or without results.
    fn catch_up(self: &Arc<Self>, unjudged: Vec<RecordedRun>) {
        if unjudged.is_empty() || self.is_catching_up.swap(true, SeqCst) {
            return;
        }
        let own = self.clone();
        let started = spawn("runs", move || {
            for run in unjudged {
                match run.outcome {
                    Some(_) => own.with_results(run),
                    None => own.judge(run),
                };
            }
            own.is_catching_up.store(false, SeqCst);
        });
        if let Err(cause) = started {
            tracing::warn!("cannot judge past runs: {cause}");
            self.is_catching_up.store(false, SeqCst);
        }
    }

    /// Judges the run whose last segment is `segment`. Returns `None` if its files are gone.
    fn judge_ending_with(&self, segment: &SegmentFiles) -> Option<RecordedRun> {
        let mut index = self.index.lock();
        index.invalidate();
        let mut runs = index.refreshed(&segment.folder).iter();
        let run = runs.rfind(|run| run.last() == segment)?.clone();
        drop(index);
        Some(self.judge(run))
    }

    fn judge(&self, mut run: RecordedRun) -> RecordedRun {
        let outcome = run.judge(self.followers.finish(&run));
        (run.outcome, run.is_recording) = (Some(Arc::new(outcome)), false);
        self.index.lock().set_outcome(&run);
        run
    }
}
