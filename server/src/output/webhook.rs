//! Posts to one URL from a thread of its own, so that a slow server delays nothing else.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};
use ureq::http::Uri;

use super::body::WebhookBody;
use super::client::HttpClient;
use super::outbox::{Outbox, Post};
use super::styles;
use crate::base::threads::spawn;
use crate::model::live::Live;
use crate::setup::{Hook, HookStyle};

/// A running webhook. Dropping it discards what is not yet delivered.
pub(super) struct Webhook {
    shared: Arc<Shared>,
}

struct Shared {
    url: String,
    /// Only its host is shown, since its path is often a secret.
    uri: Uri,
    state: Mutex<WebhookState>,
    changed: Condvar,
}

struct WebhookState {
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
            state: Mutex::new(WebhookState {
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

    /// Returns whether `hook` has this webhook's URL.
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

    /// Returns why the last attempt failed, until one succeeds.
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
    /// The thread's loop: sends each post, and reports its outcome to the outbox.
    fn serve(&self, live: &Live) {
        let (run, host) = (fastrand::u32(..), self.uri.host().unwrap_or_default());
        let mut client = HttpClient::new(self.uri.clone());
        while let Some(post) = self.next_post(live) {
            let body = live.read(|bench, now| WebhookBody::new(&post, run, bench, now));
            let style = self.state.lock().style;
            let message = styles::message(&body, style);
            let error = client.post(&message.headers, message.body).err();
            let (mut state, now) = (self.state.lock(), live.now());
            match &error {
                None => state.outbox.delivered(),
                Some(error) if error.is_refusal => state.outbox.refused(now),
                Some(_) => state.outbox.failed(now),
            }
            let failure = error.map(|error| {
                state.outbox.pause_until(now + error.retry_after);
                format!("webhook failed: {} ({host})", error.cause)
            });
            let has_changed = std::mem::replace(&mut state.failure, failure.clone()) != failure;
            drop(state);
            if has_changed {
                live.wake();
                match failure {
                    Some(failure) => tracing::warn!("{failure}"),
                    None => tracing::info!("the webhook at {host} works again"),
                }
            }
        }
    }

    /// Blocks until a post is ready. Returns `None` once the webhook has been dropped.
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
