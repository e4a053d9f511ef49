//! What one webhook is to be told, and when. No I/O, and no clock.

#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::mem;
use std::time::Duration;

use super::digest::Digest;
use crate::base::clock::Moment;
use crate::model::bench::AlarmEvent;

/// The posts about alarms that may go in a row. It is also the length of the queue.
const BURST: u32 = 10;
/// The time between such posts after that.
const PACE: Duration = Duration::from_secs(5);
/// The wait after a first failure. It doubles up to [`MAX_RETRY_WAIT`].
const FIRST_RETRY_WAIT: Duration = Duration::from_secs(1);
const MAX_RETRY_WAIT: Duration = Duration::from_secs(30);
/// How often a server may refuse a post before it is set aside.
const REFUSALS: u32 = 3;

/// What a post says.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum News {
    Start,
    Heartbeat,
    /// A trip or a clear.
    Event(AlarmEvent),
    Summary(Digest),
}

/// One post, which keeps its number when it is tried again.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Post {
    pub number: u64,
    pub news: News,
}

/// Holds events until they are delivered. What does not fit the queue or the rate is summed up.
#[derive(Debug)]
pub(super) struct Outbox {
    /// The post that is out, or waits to be tried again.
    current: Option<Post>,
    posts: u64,
    retry_at: Moment,
    retry_wait: Duration,
    /// How often `current` has been refused.
    refusals: u32,
    /// The events of refused posts. They go after all others, and not before `refused_due`.
    refused: Digest,
    refused_due: Moment,
    /// Older than everything in `queue`.
    overflow: Digest,
    queue: VecDeque<AlarmEvent>,
    /// When the whole burst is allowed again.
    rested_at: Moment,
    heartbeat: Option<Duration>,
    last_heartbeat: Moment,
}

impl Outbox {
    /// An outbox whose first post is the start.
    pub fn new(heartbeat: Option<Duration>, now: Moment) -> Self {
        Self {
            current: Some(Post {
                number: 1,
                news: News::Start,
            }),
            posts: 1,
            retry_at: now,
            retry_wait: FIRST_RETRY_WAIT,
            refusals: 0,
            refused: Digest::default(),
            refused_due: now,
            overflow: Digest::default(),
            queue: VecDeque::new(),
            rested_at: now,
            heartbeat,
            last_heartbeat: now,
        }
    }

    pub fn set_heartbeat(&mut self, heartbeat: Option<Duration>) {
        self.heartbeat = heartbeat;
    }

    /// Takes a trip or a clear.
    pub fn push(&mut self, event: AlarmEvent) {
        if self.queue.len() == BURST as usize {
            self.sum_up();
        }
        self.queue.push_back(event);
    }

    /// Counts events that nobody could read in time.
    pub fn miss(&mut self, events: u64) {
        self.overflow.other_events += events;
    }

    /// Whether any event waits for its post.
    pub fn has_events(&self) -> bool {
        !self.queue.is_empty() || !self.overflow.is_empty()
    }

    /// When [`Self::due`] next has a post, unless an event comes first.
    pub fn deadline(&self) -> Option<Moment> {
        if self.current.is_some() {
            return Some(self.retry_at);
        }
        let events = self.has_events().then(|| self.allowed_at(1));
        let all = [events, self.refused_at(), self.heartbeat_at()];
        Some(all.into_iter().flatten().min()?.max(self.retry_at))
    }

    /// The post to try now. Its outcome must be told before the next is asked for.
    pub fn due(&mut self, now: Moment) -> Option<Post> {
        if self.deadline()? > now {
            return None;
        }
        if self.current.is_none() {
            self.posts += 1;
            self.current = Some(Post {
                number: self.posts,
                news: self.next_news(now),
            });
        }
        self.current.clone()
    }

    pub fn delivered(&mut self) {
        self.current = None;
        self.refusals = 0;
        self.retry_wait = FIRST_RETRY_WAIT;
    }

    pub fn failed(&mut self, now: Moment) {
        self.retry_at = now + self.retry_wait;
        self.retry_wait = (self.retry_wait * 2).min(MAX_RETRY_WAIT);
    }

    /// The server will not have this post. It must not block those that the server would have.
    pub fn refused(&mut self, now: Moment) {
        self.refusals += 1;
        if self.refusals < REFUSALS {
            return self.failed(now);
        }
        match self.current.take().map(|post| post.news) {
            Some(News::Event(event)) => self.refused.add(&event),
            Some(News::Summary(digest)) => {
                self.refused.absorb(digest);
                self.refused_due = now + MAX_RETRY_WAIT;
            }
            Some(News::Start | News::Heartbeat) | None => {}
        }
        self.delivered();
    }

    /// Sends nothing before `moment`.
    pub fn pause_until(&mut self, moment: Moment) {
        self.retry_at = self.retry_at.max(moment);
    }

    fn next_news(&mut self, now: Moment) -> News {
        if !self.has_events() && self.refused_at().is_some_and(|due| due <= now) {
            self.rested_at = self.rested_at.max(now) + PACE;
            return News::Summary(mem::take(&mut self.refused));
        }
        if !self.has_events() || self.allowed_at(1) > now {
            self.last_heartbeat = now;
            return News::Heartbeat;
        }
        let all_may_go =
            self.overflow.is_empty() && self.allowed_at(self.queue.len() as u32) <= now;
        self.rested_at = self.rested_at.max(now) + PACE;
        match self.queue.pop_front_if(|_| all_may_go) {
            Some(event) => News::Event(event),
            None => {
                self.sum_up();
                News::Summary(mem::take(&mut self.overflow))
            }
        }
    }

    fn sum_up(&mut self) {
        for event in self.queue.drain(..) {
            self.overflow.add(&event);
        }
    }

    /// When the rate limit lets this many posts go in a row.
    fn allowed_at(&self, posts: u32) -> Moment {
        Moment::START + (self.rested_at - (Moment::START + PACE * (BURST - posts)))
    }

    fn refused_at(&self) -> Option<Moment> {
        (!self.refused.is_empty()).then(|| self.refused_due.max(self.allowed_at(1)))
    }

    fn heartbeat_at(&self) -> Option<Moment> {
        self.heartbeat.map(|every| self.last_heartbeat + every)
    }
}
