//! Posts to one URL from a thread of its own, so that a slow server delays nothing else.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};
use ureq::http::Uri;

use super::body::Body;
use super::client::HttpClient;
use super::outbox::{Outbox, Post};
use super::styles;
use crate::base::threads::spawn;
use crate::model::live::Live;
use crate::setup::{Hook, HookStyle};

/// A webhook that is being served. Dropping it gives up what is not yet delivered.
pub(super) struct Webhook {
    shared: Arc<Shared>,
}

struct Shared {
    url: String,
    /// Only its host is shown, since its path is often a secret.
    uri: Uri,
    state: Mutex<State>,
    changed: Condvar,
}

struct State {
    outbox: Outbox,
    style: HookStyle,
    failure: Option<String>,
    is_wanted: bool,
}

impl Webhook {
    pub fn start(
        Hook {
            url,
            heartbeat,
            style,
        }: &Hook,
        live: Arc<Live>,
    ) -> Result<Self, String> {
        let uri = url
            .parse::<Uri>()
            .map_err(|error| format!("a notify url is wrong: {error}"))?;
        let shared = Arc::new(Shared {
            url: url.clone(),
            uri,
            state: Mutex::new(State {
                outbox: Outbox::new(*heartbeat, live.now()),
                style: *style,
                failure: None,
                is_wanted: true,
            }),
            changed: Condvar::new(),
        });
        let webhook = Self {
            shared: shared.clone(),
        };
        spawn("webhook", move || shared.serve(&live))?;
        Ok(webhook)
    }

    pub fn serves(&self, hook: &Hook) -> bool {
        self.shared.url == hook.url
    }

    pub fn configure(&self, hook: &Hook) {
        self.shared.state.lock().style = hook.style;
        self.update(|outbox| outbox.set_heartbeat(hook.heartbeat));
    }

    /// Changes the outbox, and wakes the thread if that brings its next post forward.
    pub fn update(&self, change: impl FnOnce(&mut Outbox)) {
        let outbox = &mut self.shared.state.lock().outbox;
        let before = outbox.deadline();
        change(outbox);
        if outbox.deadline() != before {
            self.shared.changed.notify_one();
        }
    }

    /// Why the last attempt failed, until one succeeds.
    pub fn failure(&self) -> Option<String> {
        self.shared.state.lock().failure.clone()
    }
}

impl Drop for Webhook {
    fn drop(&mut self) {
        self.shared.state.lock().is_wanted = false;
        self.shared.changed.notify_one();
    }
}

impl Shared {
    fn serve(&self, live: &Live) {
        let (run, host) = (fastrand::u32(..), self.uri.host().unwrap_or_default());
        let mut client = HttpClient::new(self.uri.clone());
        while let Some(post) = self.next_post(live) {
            let body = live.read(|bench, now| Body::new(&post, run, bench, now));
            let style = self.state.lock().style;
            let message = styles::message(&body, style);
            let undelivered = client.post(&message.headers, message.body).err();
            let (mut state, now) = (self.state.lock(), live.now());
            match &undelivered {
                None => state.outbox.delivered(),
                Some(undelivered) if undelivered.is_refusal => state.outbox.refused(now),
                Some(_) => state.outbox.failed(now),
            }
            let failure = undelivered.map(|undelivered| {
                state.outbox.pause_until(now + undelivered.retry_after);
                format!("webhook failed: {} ({host})", undelivered.cause)
            });
            let is_news = std::mem::replace(&mut state.failure, failure.clone()) != failure;
            drop(state);
            if is_news {
                live.wake();
                match failure {
                    Some(failure) => tracing::warn!("{failure}"),
                    None => tracing::info!("the webhook at {host} works again"),
                }
            }
        }
    }

    fn next_post(&self, live: &Live) -> Option<Post> {
        let mut state = self.state.lock();
        while state.is_wanted {
            let now = live.now();
            if let Some(post) = state.outbox.due(now) {
                return Some(post);
            }
            let wait = state
                .outbox
                .deadline()
                .map_or(Duration::MAX, |deadline| deadline - now);
            self.changed.wait_for(&mut state, wait);
        }
        None
    }
}
