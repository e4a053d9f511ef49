//! Sends one server the samples of the history that it does not have yet.

use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::cursors::Cursors;
use super::delivery::Delivery;
use super::lines::{self, LineEncoder};
use crate::base::clock::Moment;
use crate::history::{History, Micros, Quantity};
use crate::model::live::Live;
use crate::output::client::PostError;
use crate::setup::Forward;

/// About the size of a line, by which a page of samples is fitted to a post.
const LINE_BYTES: usize = 64;
/// How late a sample may reach the history. An interval is sent this long after its end if its channel has fallen
/// silent.
const GRACE: Micros = 5_000_000;
/// How often the cursors are saved. After `kill -9`, this much may be sent twice.
const SAVE_EVERY: Duration = Duration::from_secs(10);

pub(super) struct Forwarder {
    pub forward: Forward,
    pub delivery: Delivery,
    pub history: Arc<History>,
    pub live: Arc<Live>,
    pub cursors: Arc<Mutex<Cursors>>,
    pub saved: Instant,
    /// When the last round began, and the time of [`Moment::START`] by the clock of that round.
    pub last_round: (Moment, Micros),
    /// How many of the delivered lines stand for samples that the history did not keep.
    pub thinned: u64,
}

/// A body of lines, and the cursors to store once it is delivered.
#[derive(Default)]
struct PendingPost {
    body: String,
    cursors: Vec<(Arc<str>, Micros)>,
    thinned: u64,
}

fn unreadable(error: anyhow::Error) -> PostError {
    format!("cannot read the history: {error}").into()
}

impl Forwarder {
    /// Sends everything up to the present, stopping early if `is_wanted` turns false. Returns the
    /// server's reason if it rejected lines permanently.
    pub fn round(&mut self, is_wanted: impl Fn() -> bool) -> Result<Option<String>, PostError> {
        let (began, start, title) = self.live.visit(|bench, now| {
            let start = bench.time(Moment::START).as_microsecond();
            (now, start, bench.config().title.clone())
        });
        let time = |moment: Moment| start.saturating_add_unsigned(moment.0);
        let (previous, previous_start) = std::mem::replace(&mut self.last_round, (began, start));
        if start < previous_start {
            self.cursors.lock().rewind(time(previous) - GRACE);
        }
        self.history.gather();
        let tracks = self.history.tracks(None).map_err(unreadable)?;
        let listed_at = time(self.live.now());
        self.cursors.lock().keep_only(&tracks);
        let settled = time(began) - GRACE;
        let mut post = PendingPost::default();
        for tracks in tracks.chunk_by(|one, other| one.name == other.name) {
            let name = &tracks[0].name;
            let last = tracks
                .iter()
                .map(|track| track.last)
                .fold(Micros::MIN, Micros::max);
            // Samples from a clock that was ahead wait for their time, or the cursor would skip the present.
            let last = if last > listed_at { settled } else { last };
            // A channel's samples come in order, so an interval is whole once a later one has begun.
            let end = self.every().map_or(last + 1, |every| {
                let end = last.max(settled);
                end - end.rem_euclid(every)
            });
            let mut from = self.cursors.lock().of(name);
            if from > last || from >= end {
                continue;
            }
            let mut quantities = Quantity::group(name, tracks, None);
            quantities.retain(|quantity| quantity.last >= from);
            let mut encoders = Vec::from_iter(quantities.iter().map(|quantity| {
                let series = lines::series(title.as_deref(), name, quantity.unit.as_deref());
                LineEncoder::new(series, self.every(), from)
            }));
            while from < end && is_wanted() {
                from = self.encode_page(&quantities, &mut encoders, from..end, &mut post)?;
                // A late sample of a silent channel is still to be sent.
                let done_until = encoders.iter().map(|lines| lines.done_until);
                post.cursors
                    .push((name.clone(), done_until.fold(last + 1, Micros::min)));
                if post.body.len() >= self.delivery.body_bytes {
                    self.deliver(&mut post)?;
                }
            }
        }
        self.deliver(&mut post)?;
        Ok(self.delivery.refusal.take())
    }

    fn every(&self) -> Option<Micros> {
        self.forward.every.map(|every| every.as_micros() as Micros)
    }

    /// Adds the first samples of one channel in `range` to `post`, and returns the time at which they end.
    fn encode_page(
        &self,
        quantities: &[Quantity],
        encoders: &mut [LineEncoder],
        mut range: Range<Micros>,
        post: &mut PendingPost,
    ) -> Result<Micros, PostError> {
        let mut pages = Vec::new();
        for quantity in quantities {
            let enough = self.delivery.body_bytes / LINE_BYTES;
            let page = self
                .history
                .page(quantity, &range, enough)
                .map_err(unreadable)?;
            range.end = page.end;
            pages.push(page);
        }
        for (mut page, lines) in pages.into_iter().zip(encoders) {
            page.end_at(range.end);
            for (point, is_thinned) in page.series.points().zip(page.series.thinned_flags()) {
                lines.add(point, is_thinned, &mut post.body);
            }
            lines.advance_to(range.end, &mut post.body);
            post.thinned += std::mem::take(&mut lines.thinned);
        }
        Ok(range.end)
    }

    fn deliver(&mut self, post: &mut PendingPost) -> Result<(), PostError> {
        let post = std::mem::take(post);
        self.delivery.send(&post.body)?;
        self.thinned += post.thinned;
        let mut cursors = self.cursors.lock();
        for (name, time) in post.cursors {
            cursors.set(name, time);
        }
        if self.saved.elapsed() >= SAVE_EVERY {
            cursors.save();
            self.saved = Instant::now();
        }
        Ok(())
    }
}
