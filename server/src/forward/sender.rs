//! Sends one server what the history has and it has not.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::lines::{self, Lines};
use super::marks::Marks;
use crate::history::{History, Listed, Micros};
use crate::model::live::Live;
use crate::output::client::{HttpClient, Undelivered};
use crate::setup::Forward;

const PAGE_SAMPLES: usize = 4096;
/// A post goes once its body has this size.
const BODY_BYTES: usize = 256 << 10;
/// How long an interval waits for a channel that has fallen silent.
const GRACE: Micros = 5_000_000;
/// What may go twice after `kill -9`.
const SAVE_EVERY: Duration = Duration::from_secs(10);
/// The statuses that say that the lines themselves are not wanted, as when they are too old.
const UNWANTED: [u16; 2] = [400, 422];

pub(super) struct Sender {
    pub forward: Forward,
    pub client: HttpClient,
    pub history: Arc<History>,
    pub live: Arc<Live>,
    pub marks: Arc<Mutex<Marks>>,
    pub saved: Instant,
}

/// Lines, and the marks that hold once they are delivered.
#[derive(Default)]
struct Post {
    body: String,
    marks: Vec<(Arc<str>, Micros)>,
    /// Why lines of this round were given up.
    refusal: Option<String>,
}

impl Sender {
    /// Catches up with the history, for as long as it `is_wanted`. Tells why, if the server refused lines for good.
    pub fn round(&mut self, is_wanted: impl Fn() -> bool) -> Result<Option<String>, Undelivered> {
        let unreadable = |error| format!("cannot read the history: {error}");
        let (now, title) = self
            .live
            .visit(|bench, now| (bench.time(now), bench.config().title.clone()));
        self.history.gather();
        let channels = self.history.channels(None).map_err(unreadable)?;
        self.marks.lock().keep_only(&channels);
        let every = self.forward.every.map(|every| every.as_micros() as Micros);
        let mut post = Post::default();
        for Listed {
            name,
            description,
            last,
            ..
        } in channels
        {
            let mut from = self.marks.lock().of(&name);
            // A channel's samples come in order, so an interval is whole once a later one has begun.
            let end = every.map_or(last + 1, |every| {
                let end = last.max(now.as_microsecond() - GRACE);
                end - end.rem_euclid(every)
            });
            if from > last || from >= end {
                continue;
            }
            let series = lines::series(title.as_deref(), &name, description.unit.as_deref());
            let mut lines = Lines::new(series, every, from);
            while from < end && is_wanted() {
                let page = self
                    .history
                    .page(&name, &(from..end), PAGE_SAMPLES)
                    .map_err(unreadable)?;
                page.series
                    .points()
                    .for_each(|point| lines.add(point, &mut post.body));
                lines.reach(page.end, &mut post.body);
                from = page.end;
                // A late sample of a silent channel is still to be sent.
                post.marks
                    .push((name.clone(), lines.done_until.min(last + 1)));
                if post.body.len() >= BODY_BYTES {
                    self.deliver(&mut post)?;
                }
            }
        }
        self.deliver(&mut post).map(|()| post.refusal)
    }

    fn deliver(&mut self, post: &mut Post) -> Result<(), Undelivered> {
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
                    post.refusal = Some(failure.in_full())
                }
                outcome => outcome?,
            }
        }
        let mut marks = self.marks.lock();
        post.marks
            .drain(..)
            .for_each(|(name, time)| marks.set(name, time));
        if self.saved.elapsed() >= SAVE_EVERY {
            marks.save();
            self.saved = Instant::now();
        }
        Ok(())
    }
}

/// A wrong path or a missing database is a 400 too, and must lose nothing.
fn rejects_the_lines(failure: &Undelivered) -> bool {
    failure
        .status
        .is_some_and(|status| UNWANTED.contains(&status))
        && failure.answer.contains("partial write")
}
