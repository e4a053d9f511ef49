//! Runs blocking work from async code, with one queue (a lane) for each port or file that it can
//! block on.
//!
//! A lane uses one thread at a time, so a port or a disk that hangs holds up only its own work and
//! cannot exhaust the thread pool.

use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;

/// How long work may wait in its queue. Starting it later would surprise whoever asked for it.
const MAX_WAIT: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(crate) struct Lanes(Mutex<HashMap<String, Weak<tokio::sync::Mutex<()>>>>);

impl Lanes {
    /// Runs `work` on a blocking thread, after the earlier work for `subject`. Fails without
    /// running it if that takes too long.
    pub async fn run<T: Send + 'static>(
        &self,
        subject: &str,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, String> {
        let turn = tokio::time::timeout(MAX_WAIT, self.lane(subject).lock_owned()).await;
        let turn = turn.map_err(|_| format!("{subject} is still busy with earlier requests"))?;
        let done = tokio::task::spawn_blocking(move || (work(), turn).0).await;
        done.map_err(|error| error.to_string())
    }

    fn lane(&self, subject: &str) -> Arc<tokio::sync::Mutex<()>> {
        let mut lanes = self.0.lock();
        lanes.retain(|_, lane| lane.strong_count() > 0);
        let lane = lanes.get(subject).and_then(Weak::upgrade);
        let lane = lane.unwrap_or_default();
        lanes.insert(subject.to_owned(), Arc::downgrade(&lane));
        lane
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;

    #[tokio::test]
    async fn hung_work_blocks_only_its_own_lane() {
        let lanes = Lanes::default();
        let (release, released) = mpsc::channel();
        let others = async {
            assert_eq!(lanes.run("esc", || "sent").await, Ok("sent"));
            let late = lanes.run("scale", || unreachable!()).await;
            assert_eq!(
                late,
                Err::<(), _>("scale is still busy with earlier requests".into())
            );
            release.send(()).unwrap();
        };
        let hanging = lanes.run("scale", move || released.recv());
        assert_eq!(tokio::join!(biased; hanging, others).0, Ok(Ok(())));
        assert_eq!(lanes.run("scale", || "sent").await, Ok("sent"));
    }
}
