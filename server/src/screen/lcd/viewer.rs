//! A board as one of the hub's viewers. It is subscribed only while it answers.

use std::sync::Arc;

use blockgauge_gauges::Grid;
use blockgauge_gauges::link::Input;
use tokio::sync::watch;

use super::failure::FailureSlot;
use super::link::{Link, LinkEvent};
use crate::base::view::Audience;
use crate::model::bench::Span;
use crate::screen::hub::{Hub, MissingView, Subscription, Update};
use crate::screen::test_input::TestRequest;
use crate::setup::Lcd;

pub(super) struct Viewer {
    hub: Arc<Hub>,
    settings: watch::Receiver<Lcd>,
    failure: FailureSlot,
    subscription: Option<Subscription>,
    /// The size that the board has asked for.
    grid: Grid,
    /// Set while `auto` stands in for a view that does not exist yet, such as a channel that has sent nothing.
    awaits_view: bool,
    /// The board's ID at the hub, so that its game survives a loose cable.
    player_id: u64,
}

impl Viewer {
    pub fn new(hub: Arc<Hub>, settings: watch::Receiver<Lcd>, failure: FailureSlot) -> Self {
        Self {
            hub,
            settings,
            failure,
            subscription: None,
            grid: Grid::FULL,
            awaits_view: false,
            player_id: fastrand::u64(..),
        }
    }

    /// Runs until the settings' sender is dropped.
    pub async fn run(mut self, mut link: impl Link) {
        let mut is_linked = false;
        loop {
            tokio::select! {
                changed = self.settings.changed() => match changed {
                    Ok(()) if is_linked => self.subscribe(),
                    Ok(()) => {}
                    Err(_) => return,
                },
                report = link.next() => match report {
                    LinkEvent::Linked => {
                        is_linked = true;
                        self.subscribe();
                    }
                    LinkEvent::Down(cause) => {
                        (is_linked, self.subscription) = (false, None);
                        // The next board may be one that does not ask.
                        self.resize(Grid::FULL);
                        self.failure.set(Some(cause));
                    }
                    LinkEvent::Size(grid) => self.resize(grid),
                    LinkEvent::Input(input) => self.handle(input),
                    LinkEvent::Test(request) => {
                        // The first presses of an abort may have opened the alarm list, which would hide the verdict.
                        if request == TestRequest::Abort {
                            self.leave_alarm_list();
                        }
                        self.hub.request_of_test(request);
                    }
                },
                update = next(&mut self.subscription, is_linked) => match update {
                    Some(Update::Picture(picture)) => {
                        link.show(picture.header, &picture.frame, picture.status.test);
                    }
                    Some(Update::Heartbeat(_)) => {
                        link.heartbeat();
                        if self.awaits_view {
                            self.show_configured_view();
                        }
                    }
                    None => self.subscribe(),
                },
            }
        }
    }

    fn subscribe(&mut self) {
        self.subscription = None;
        let rotate = self.settings.borrow().rotate;
        match self.hub.subscribe(
            "auto",
            Span::default(),
            self.grid,
            rotate,
            MissingView::Refuse,
            Audience::Owner,
        ) {
            Ok(subscription) => {
                self.subscription = Some(subscription);
                self.show_configured_view();
                if let Some(subscription) = &mut self.subscription {
                    subscription.identify(self.player_id);
                }
            }
            Err(error) => self.failure.set(Some(error.to_string())),
        }
    }

    /// Changes the size and chooses the configured view again, since that may be a page that only this size has.
    fn resize(&mut self, grid: Grid) {
        if std::mem::replace(&mut self.grid, grid) != grid
            && let Some(subscription) = &mut self.subscription
        {
            subscription.resize(grid);
            self.show_configured_view();
        }
    }

    fn show_configured_view(&mut self) {
        let Some(subscription) = &mut self.subscription else {
            return;
        };
        let view = self.settings.borrow().view.clone();
        self.awaits_view = subscription.show(&view, Span::default()).is_err();
        self.failure.set(
            self.awaits_view
                .then(|| format!("has no view {view:?} to show")),
        );
    }

    fn handle(&mut self, input: Input) {
        let Some(subscription) = &mut self.subscription else {
            return;
        };
        if subscription.shows_verdict() && input != Input::Buttons(0) {
            self.hub.dismiss();
            if !matches!(input, Input::Acknowledge(_)) {
                return;
            }
        }
        if input == Input::Back && subscription.is_on_alarm_list() {
            self.leave_alarm_list();
        } else {
            // At the limit on games this fails, and the demo goes on.
            let _ = subscription.input(input);
        }
    }

    fn leave_alarm_list(&mut self) {
        if let Some(subscription) = &mut self.subscription
            && subscription.is_on_alarm_list()
        {
            let _ = subscription.show("auto", Span::default());
            self.show_configured_view();
        }
    }
}

/// Returns the subscription's next update, or `None` when it is time to retry a refused subscription.
async fn next(subscription: &mut Option<Subscription>, is_wanted: bool) -> Option<Update> {
    match subscription {
        Some(subscription) => Some(subscription.next().await),
        None if is_wanted => {
            tokio::time::sleep(std::time::Duration::from_secs(1)).await;
            None
        }
        None => std::future::pending().await,
    }
}
