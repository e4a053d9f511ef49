//! Judges a run while it is being recorded, so that its verdict is ready when it stops.
//!
//! A thread plays the run's files as they grow, by the same code as if they were finished. It shares no lock with the
//! live bench, and one that falls behind delays only the verdict. Whenever it cannot vouch for its result, such as after
//! a disk error, the run is judged from its files at the end.

use std::sync::{Arc, mpsc};
use std::time::Duration;

use parking_lot::Mutex;

use super::index::Index;
use super::run::{PlayedRun, RecordedRun};
use crate::base::threads::spawn;
use crate::import::{Following, LateEvent};
use crate::recording::files::{Parts, SegmentFiles};
use crate::recording::growth::Growth;

/// How far the follower stays behind the recorder: at first two of its batches, and more after each event that came
/// later than that, for which it begins again.
const LAGS: [Duration; 3] = [
    Duration::from_millis(200),
    Duration::from_secs(3),
    Duration::from_secs(60),
];
/// The next run can start before the verdict of the last is collected.
const MAX_FOLLOWERS: usize = 4;

/// A run as it was known when its last segment began, and the result of playing it to its end.
type Followed = (RecordedRun, PlayedRun);

/// The followers of the latest segments.
#[derive(Default)]
pub(super) struct Followers(Mutex<Vec<(Arc<Growth>, mpsc::Receiver<Followed>)>>);

impl Followers {
    /// Starts to follow a segment that has just begun.
    pub fn start(&self, growth: Arc<Growth>) {
        let (deliver, result) = mpsc::channel();
        let own = growth.clone();
        let started = spawn("verdict", move || {
            // There is no receiver if nobody asks for the verdict, as in a live `check`.
            if let Some(followed) = follow(&own) {
                deliver.send(followed).ok();
            }
        });
        if let Err(cause) = started {
            tracing::warn!("the run will be judged when it stops: {cause}");
        }
        let mut followers = self.0.lock();
        followers.push((growth, result));
        if followers.len() > MAX_FOLLOWERS {
            followers.remove(0);
        }
    }

    /// Waits for the follower of `run`, which has stopped. Returns its result if that is what the files give.
    pub fn finish(&self, run: &RecordedRun) -> Option<PlayedRun> {
        let has_ended_run = |growth: &Growth| {
            let extent = growth.extent().filter(|it| it.is_complete);
            extent.is_some_and(|it| it.segment.as_ref() == Some(run.last()))
        };
        let mut followers = self.0.lock();
        let position = followers.iter().position(|it| has_ended_run(&it.0))?;
        let (_, result) = followers.remove(position);
        drop(followers);
        let (followed, played) = result.recv().ok()?;
        let segments =
            |run: &RecordedRun| Vec::from_iter(run.segments.iter().map(|it| it.0.clone()));
        (segments(&followed) == segments(run) && played.files.are_unchanged()).then_some(played)
    }
}

pub(super) fn follow(growth: &Arc<Growth>) -> Option<Followed> {
    let segment = growth.wait(|it| it.segment.is_some()).ok()?.segment?;
    let run = run_ending_with(segment)?;
    for lag in LAGS {
        match run.play(Some(Following::new(growth.clone(), lag))) {
            Ok(played) => return Some((run, played)),
            Err(error) if error.is::<LateEvent>() => {}
            Err(_) => break,
        }
    }
    None
}

/// Returns the run that `segment` begins or continues. The sample files of `segment` are not listed.
fn run_ending_with(segment: SegmentFiles) -> Option<RecordedRun> {
    let header = segment.header()?;
    if !header.resumed {
        return Some(RecordedRun::beginning_with(header, segment, Parts::new()));
    }
    let mut index = Index::default();
    let mut runs = index.refreshed(&segment.folder).iter();
    let mut run = runs.rfind(|run| *run.last() == segment)?.clone();
    run.segments.last_mut()?.1.clear();
    Some(run)
}
