//! Sends one server the samples of the history that it does not have yet.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::cursors::Cursors;
use super::lines::{self, LineEncoder};
use crate::history::{History, Listed, Micros};
use crate::model::live::Live;
use crate::output::client::{HttpClient, PostError};
use crate::setup::Forward;

const PAGE_SAMPLES: usize = 4096;
/// A post is sent once its body has reached this size.
const BODY_BYTES: usize = 256 << 10;
/// How long after its end an interval is sent if its channel has fallen silent.
const GRACE: Micros = 5_000_000;
/// How often the cursors are saved. After `kill -9`, this much may be sent twice.
const SAVE_EVERY: Duration = Duration::from_secs(10);
/// The statuses with which a server rejects the lines themselves, as when they are too old.
const REJECTION_STATUSES: [u16; 2] = [400, 422];

pub(super) struct Forwarder {
    pub forward: Forward,
    pub client: HttpClient,
    pub history: Arc<History>,
    pub live: Arc<Live>,
    pub cursors: Arc<Mutex<Cursors>>,
    pub saved: Instant,
}

/// A body of lines, and the cursors to store once it is delivered.
#[derive(Default)]
struct PendingPost {
    body: String,
    cursors: Vec<(Arc<str>, Micros)>,
    /// Why the server rejected some of this round's lines, which are not sent again.
    refusal: Option<String>,
}

impl Forwarder {
    /// Sends everything up to the present, stopping early if `is_wanted` turns false. Returns the
    /// server's reason if it rejected lines permanently.
    pub fn round(&mut self, is_wanted: impl Fn() -> bool) -> Result<Option<String>, PostError> {
        let unreadable = |error| format!("cannot read the history: {error}");
        let (now, title) = self
            .live
            .visit(|bench, now| (bench.time(now), bench.config().title.clone()));
        self.history.gather();
        let channels = self.history.channels(None).map_err(unreadable)?;
        self.cursors.lock().keep_only(&channels);
        let every = self.forward.every.map(|every| every.as_micros() as Micros);
        let mut post = PendingPost::default();
        for Listed {
            name,
            description,
            last,
            ..
        } in channels
        {
            let mut from = self.cursors.lock().of(&name);
            // A channel's samples come in order, so an interval is whole once a later one has begun.
            let end = every.map_or(last + 1, |every| {
                let end = last.max(now.as_microsecond() - GRACE);
                end - end.rem_euclid(every)
            });
            if from > last || from >= end {
                continue;
            }
            let series = lines::series(title.as_deref(), &name, description.unit.as_deref());
            let mut lines = LineEncoder::new(series, every, from);
            while from < end && is_wanted() {
                let page = self
                    .history
                    .page(&name, &(from..end), PAGE_SAMPLES)
                    .map_err(unreadable)?;
                page.series
                    .points()
                    .for_each(|point| lines.add(point, &mut post.body));
                lines.advance_to(page.end, &mut post.body);
                from = page.end;
                // A late sample of a silent channel is still to be sent.
                post.cursors
                    .push((name.clone(), lines.done_until.min(last + 1)));
                if post.body.len() >= BODY_BYTES {
                    self.deliver(&mut post)?;
                }
            }
        }
        self.deliver(&mut post).map(|()| post.refusal)
    }

    fn deliver(&mut self, post: &mut PendingPost) -> Result<(), PostError> {
        if !post.body.is_empty() {
            let login = self
                .forward
                .token
                .as_ref()
                .map(|token| format!("Token {token}"));
            let mut headers = vec![("content-type", "text/plain; charset=utf-8")];
            headers.extend(login.as_deref().map(|login| ("authorization", login)));
            match self.client.post(&headers, std::mem::take(&mut post.body)) {
                Err(failure) if rejects_the_lines(&failure) => {
                    post.refusal = Some(failure.full_text())
                }
                outcome => outcome?,
            }
        }
        let mut cursors = self.cursors.lock();
        post.cursors
            .drain(..)
            .for_each(|(name, time)| cursors.set(name, time));
        if self.saved.elapsed() >= SAVE_EVERY {
            cursors.save();
            self.saved = Instant::now();
        }
        Ok(())
    }
}

/// Returns whether the server rejected the lines themselves. The status alone is not enough: a
/// wrong path or a missing database is a 400 too, and must lose nothing.
fn rejects_the_lines(failure: &PostError) -> bool {
    failure
        .status
        .is_some_and(|status| REJECTION_STATUSES.contains(&status))
        && failure.answer.contains("partial write")
}
