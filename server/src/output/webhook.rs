//! Posts to one URL from a thread of its own, so that a slow server delays nothing else.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};
use ureq::http::Uri;

use super::body::Body;
use super::outbox::{Outbox, Post};
use crate::base::threads::spawn;
use crate::base::tls;
use crate::model::config::Notify;
use crate::model::live::Live;

/// For a whole attempt, from finding the host to the answer's status.
const TIMEOUT: Duration = Duration::from_secs(5);

/// A webhook that is being served. Dropping it gives up what is not yet delivered.
pub(super) struct Webhook {
    shared: Arc<Shared>,
}

struct Shared {
    url: String,
    /// All that is shown of the URL, whose path is often a secret.
    host: String,
    state: Mutex<State>,
    changed: Condvar,
}

struct State {
    outbox: Outbox,
    failure: Option<String>,
    is_wanted: bool,
}

impl Webhook {
    pub fn start(notify: &Notify, live: Arc<Live>) -> Result<Self, String> {
        let uri = notify
            .url
            .parse::<Uri>()
            .map_err(|error| format!("a notify url is wrong: {error}"))?;
        let shared = Arc::new(Shared {
            url: notify.url.clone(),
            host: uri.host().unwrap_or_default().to_owned(),
            state: Mutex::new(State {
                outbox: Outbox::new(notify.heartbeat, live.now()),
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

    pub fn url(&self) -> &str {
        &self.shared.url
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
        let run = fastrand::u32(..);
        while let Some(post) = self.next_post(live) {
            let body = live.read(|bench, now| Body::new(&post, run, bench, now));
            let failure = self.post(&body).err();
            let failure = failure.map(|cause| format!("webhook failed: {cause} ({})", self.host));
            let mut state = self.state.lock();
            match &failure {
                Some(_) => state.outbox.failed(live.now()),
                None => state.outbox.delivered(),
            }
            let is_news = std::mem::replace(&mut state.failure, failure.clone()) != failure;
            drop(state);
            if is_news {
                live.wake();
                match failure {
                    Some(failure) => tracing::warn!("{failure}; trying again"),
                    None => tracing::info!("the webhook at {} works again", self.host),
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

    fn post(&self, body: &Body<'_>) -> Result<(), String> {
        let body = serde_json::to_vec(body).map_err(|error| error.to_string())?;
        let request = tls::agent(&self.url, TIMEOUT)?
            .post(&self.url)
            .content_type("application/json");
        match request.send(body) {
            Ok(answer) if answer.status().is_success() => Ok(()),
            Ok(answer) => Err(format!("HTTP {}", answer.status().as_u16())),
            Err(ureq::Error::Timeout(_)) => Err("no answer".to_owned()),
            Err(ureq::Error::Io(error)) => Err(error.to_string()),
            Err(ureq::Error::BadUri(_)) => Err("the url is wrong".to_owned()),
            Err(error) => Err(error.to_string()),
        }
    }
}
