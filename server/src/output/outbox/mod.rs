//! Decides what one webhook posts, and when. It does no I/O and reads no clock.
//!
//! A token bucket limits the rate of posts about alarms, and events beyond the rate are merged into
//! a summary, so none is lost. A failed post is retried with exponential backoff.

#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::mem;
use std::time::Duration;

use super::digest::Digest;
use crate::base::clock::Moment;
use crate::model::bench::AlarmEvent;

/// The token bucket's capacity: how many posts about alarms may go in a row. It is also the length
/// of the queue.
const BURST: u32 = 10;
/// The time in which the bucket gains one token.
const PACE: Duration = Duration::from_secs(5);
/// The wait after a first failure. It doubles up to [`MAX_RETRY_WAIT`].
const FIRST_RETRY_WAIT: Duration = Duration::from_secs(1);
const MAX_RETRY_WAIT: Duration = Duration::from_secs(30);
/// How often a server may refuse a post before it is set aside.
const REFUSALS: u32 = 3;

/// What a post says.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum PostContent {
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
    pub content: PostContent,
}

/// Holds events until they are delivered. Those beyond the queue's length or the rate limit are
/// summarized.
#[derive(Debug)]
pub(super) struct Outbox {
    /// The post that is being sent, or waits to be retried.
    current: Option<Post>,
    posts: u64,
    retry_at: Moment,
    retry_wait: Duration,
    /// How often `current` has been refused.
    refusals: u32,
    /// The events of refused posts. They go after all others, and not before `refused_due`.
    refused: Digest,
    refused_due: Moment,
    /// A summary of the events that did not fit `queue`. All are older than those in it.
    overflow: Digest,
    queue: VecDeque<AlarmEvent>,
    /// When the token bucket will be full again. This one time is the bucket's whole state.
    bucket_full_at: Moment,
    heartbeat: Option<Duration>,
    last_heartbeat: Moment,
}

impl Outbox {
    /// Creates an outbox whose first post announces the start.
    pub fn new(heartbeat: Option<Duration>, now: Moment) -> Self {
        Self {
            current: Some(Post {
                number: 1,
                content: PostContent::Start,
            }),
            posts: 1,
            retry_at: now,
            retry_wait: FIRST_RETRY_WAIT,
            refusals: 0,
            refused: Digest::default(),
            refused_due: now,
            overflow: Digest::default(),
            queue: VecDeque::new(),
            bucket_full_at: now,
            heartbeat,
            last_heartbeat: now,
        }
    }

    pub fn set_heartbeat(&mut self, heartbeat: Option<Duration>) {
        self.heartbeat = heartbeat;
    }

    /// Queues a trip or a clear.
    pub fn push(&mut self, event: AlarmEvent) {
        if self.queue.len() == BURST as usize {
            self.summarize_queue();
        }
        self.queue.push_back(event);
    }

    /// Counts events that were lost before they reached the outbox.
    pub fn miss(&mut self, events: u64) {
        self.overflow.other_events += events;
    }

    /// Whether any event waits for its post.
    pub fn has_events(&self) -> bool {
        !self.queue.is_empty() || !self.overflow.is_empty()
    }

    /// Returns when [`Self::due`] next has a post, unless an event comes first.
    pub fn deadline(&self) -> Option<Moment> {
        if self.current.is_some() {
            return Some(self.retry_at);
        }
        let events = self.has_events().then(|| self.allowed_at(1));
        let all = [events, self.refused_at(), self.heartbeat_at()];
        Some(all.into_iter().flatten().min()?.max(self.retry_at))
    }

    /// Returns the post to send now, if any. Call `delivered`, `failed` or `refused` before asking
    /// again.
    pub fn due(&mut self, now: Moment) -> Option<Post> {
        if self.deadline()? > now {
            return None;
        }
        if self.current.is_none() {
            self.posts += 1;
            self.current = Some(Post {
                number: self.posts,
                content: self.next_content(now),
            });
        }
        self.current.clone()
    }

    pub fn delivered(&mut self) {
        self.current = None;
        self.refusals = 0;
        self.retry_wait = FIRST_RETRY_WAIT;
    }

    /// Schedules a retry of the current post, and doubles the wait for the next.
    pub fn failed(&mut self, now: Moment) {
        self.retry_at = now + self.retry_wait;
        self.retry_wait = (self.retry_wait * 2).min(MAX_RETRY_WAIT);
    }

    /// Notes that the server rejected the current post. After a few tries its events are set aside
    /// for a later summary, so that it cannot block posts that the server would accept.
    pub fn refused(&mut self, now: Moment) {
        self.refusals += 1;
        if self.refusals < REFUSALS {
            return self.failed(now);
        }
        match self.current.take().map(|post| post.content) {
            Some(PostContent::Event(event)) => self.refused.add(&event),
            Some(PostContent::Summary(digest)) => {
                self.refused.absorb(digest);
                self.refused_due = now + MAX_RETRY_WAIT;
            }
            Some(PostContent::Start | PostContent::Heartbeat) | None => {}
        }
        self.delivered();
    }

    /// Sends nothing before `moment`.
    pub fn pause_until(&mut self, moment: Moment) {
        self.retry_at = self.retry_at.max(moment);
    }

    fn next_content(&mut self, now: Moment) -> PostContent {
        if !self.has_events() && self.refused_at().is_some_and(|due| due <= now) {
            self.bucket_full_at = self.bucket_full_at.max(now) + PACE;
            return PostContent::Summary(mem::take(&mut self.refused));
        }
        if !self.has_events() || self.allowed_at(1) > now {
            self.last_heartbeat = now;
            return PostContent::Heartbeat;
        }
        let all_may_go =
            self.overflow.is_empty() && self.allowed_at(self.queue.len() as u32) <= now;
        self.bucket_full_at = self.bucket_full_at.max(now) + PACE;
        match self.queue.pop_front_if(|_| all_may_go) {
            Some(event) => PostContent::Event(event),
            None => {
                self.summarize_queue();
                PostContent::Summary(mem::take(&mut self.overflow))
            }
        }
    }

    fn summarize_queue(&mut self) {
        for event in self.queue.drain(..) {
            self.overflow.add(&event);
        }
    }

    /// Returns when the bucket holds enough tokens for this many posts in a row.
    fn allowed_at(&self, posts: u32) -> Moment {
        Moment::START + (self.bucket_full_at - (Moment::START + PACE * (BURST - posts)))
    }

    fn refused_at(&self) -> Option<Moment> {
        (!self.refused.is_empty()).then(|| self.refused_due.max(self.allowed_at(1)))
    }

    fn heartbeat_at(&self) -> Option<Moment> {
        self.heartbeat.map(|every| self.last_heartbeat + every)
    }
}
