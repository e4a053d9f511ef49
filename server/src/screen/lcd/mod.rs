//! LCD boards on serial ports, each a viewer with its own view.

mod link;
mod port;
mod viewer;

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::runtime::Handle;
use tokio::sync::watch;

pub(crate) use link::{Link, Report};

use crate::model::live::Live;
use crate::screen::hub::Hub;
use crate::setup::Lcd;
use viewer::Viewer;

/// The daemon's boards. They stop when this is dropped.
pub(crate) struct Lcds {
    hub: Arc<Hub>,
    live: Arc<Live>,
    runtime: Handle,
    troubles: Arc<Mutex<Troubles>>,
    running: Mutex<Vec<watch::Sender<Lcd>>>,
}

impl Lcds {
    /// Starts with no board. It must be called on the runtime.
    pub fn new(hub: Arc<Hub>, live: Arc<Live>) -> Self {
        Self {
            hub,
            live,
            runtime: Handle::current(),
            troubles: Arc::default(),
            running: Mutex::default(),
        }
    }

    /// Starts, changes and stops what differs. A port that keeps its speed stays open.
    pub fn apply(&self, wanted: &[Lcd]) -> Result<(), String> {
        let same_port = |old: &watch::Sender<Lcd>, new: &Lcd| {
            let old = old.borrow();
            (&old.path, old.baud) == (&new.path, new.baud)
        };
        let mut running = self.running.lock();
        running.retain(|old| wanted.iter().any(|new| same_port(old, new)));
        for lcd in wanted {
            match running.iter().find(|old| same_port(old, lcd)) {
                Some(settings) => {
                    _ = settings.send_if_modified(|old| std::mem::replace(old, lcd.clone()) != *lcd)
                }
                None => running.push(self.start(lcd)?),
            }
        }
        Ok(())
    }

    fn start(&self, lcd: &Lcd) -> Result<watch::Sender<Lcd>, String> {
        let link = Link::start(&lcd.path, lcd.baud)?;
        let settings = watch::Sender::new(lcd.clone());
        let mut troubles = self.troubles.lock();
        troubles.boards_started += 1;
        let trouble = Trouble {
            live: self.live.clone(),
            all: self.troubles.clone(),
            board: troubles.boards_started,
        };
        let viewer = Viewer::new(
            self.hub.clone(),
            self.live.clone(),
            settings.subscribe(),
            trouble,
        );
        self.runtime.spawn(viewer.attend(link));
        Ok(settings)
    }
}

#[derive(Default)]
struct Troubles {
    boards_started: u64,
    by_board: BTreeMap<u64, String>,
}

/// One board's claim on the bottom row, which names the trouble of the first board that has one.
struct Trouble {
    live: Arc<Live>,
    all: Arc<Mutex<Troubles>>,
    board: u64,
}

impl Trouble {
    fn set(&self, trouble: Option<String>) {
        let by_board = &mut self.all.lock().by_board;
        match trouble {
            Some(trouble) => by_board.insert(self.board, format!("LCD {trouble}")),
            None => by_board.remove(&self.board),
        };
        self.live
            .set_failure("lcd", by_board.values().next().cloned());
    }
}

impl Drop for Trouble {
    fn drop(&mut self) {
        self.set(None);
    }
}
