//! What the links to serial boards and to network panels have in common: their interface, and their events.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use blockgauge_gauges::Grid;
use blockgauge_gauges::frame::Frame;
use blockgauge_gauges::link::Input;
use blockgauge_gauges::wire::Header;

use crate::screen::test_input::{ButtonMeaning, TestInput, TestRequest, TestStatus};

/// A working board answers at least once a second.
pub(super) const SILENT_AFTER_MS: u64 = 5000;
/// The pause before a lost port or connection is opened again.
pub(super) const RETRY_EVERY: Duration = Duration::from_millis(500);

/// An event on the link to a board.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum LinkEvent {
    /// A board answers, and needs a picture.
    Linked,
    /// No board answers, for the given reason. The last picture is discarded.
    Down(String),
    /// The board asks for this screen size. Until it does, and again after `Down`, the size is the full one.
    Size(Grid),
    /// Someone used the board's buttons.
    Input(Input),
    /// Someone used them to answer or abort a test.
    Test(TestRequest),
}

/// The link to one board. It reconnects by itself, and never makes its caller wait for the board.
pub(crate) trait Link {
    /// Sets the picture that is sent next, and the test that it shows.
    fn show(&mut self, header: Header, frame: &Frame, test: Option<TestStatus>);

    /// Tells the board that the last picture is still current.
    fn heartbeat(&mut self);

    /// Runs the link until its next event. It is cancel safe.
    async fn next(&mut self) -> LinkEvent;
}

/// A link's queue of events. It reports and logs each change of state once.
pub(super) struct Reports {
    /// What the log calls the board.
    name: String,
    /// The last of `Linked` and `Down` that was reported.
    state: Option<LinkEvent>,
    grid: Grid,
    queue: VecDeque<LinkEvent>,
    /// Follows the pictures that have arrived, since a slow line can be seconds behind the newest.
    test_input: TestInput,
}

impl Reports {
    pub fn new(name: String) -> Self {
        Self {
            name,
            state: None,
            grid: Grid::FULL,
            queue: VecDeque::new(),
            test_input: TestInput::default(),
        }
    }

    pub fn pop(&mut self) -> Option<LinkEvent> {
        self.queue.pop_front()
    }

    pub fn grid(&self) -> Grid {
        self.grid
    }

    pub fn is_linked(&self) -> bool {
        self.state == Some(LinkEvent::Linked)
    }

    /// Notes that a board of this size has answered.
    pub fn linked(&mut self, grid: Grid) {
        if std::mem::replace(&mut self.grid, grid) != grid {
            self.queue.push_back(LinkEvent::Size(grid));
        }
        if self.enter(LinkEvent::Linked) {
            tracing::info!("LCD {} is linked", self.name);
        }
    }

    /// Notes why no board answers.
    pub fn down(&mut self, cause: String) {
        (self.grid, self.test_input) = (Grid::FULL, TestInput::default());
        if self.enter(LinkEvent::Down(cause.clone())) {
            tracing::warn!("LCD {cause}");
        }
    }

    /// Notes the test in the picture that the board now shows.
    pub fn shown(&mut self, test: Option<TestStatus>) {
        self.test_input.show(test, Instant::now());
    }

    /// Reports a use of the buttons, with the meaning that it has in the picture on show.
    pub fn input(&mut self, input: Input) {
        match self.test_input.press_button(input, Instant::now()) {
            ButtonMeaning::Usual => self.queue.push_back(LinkEvent::Input(input)),
            ButtonMeaning::Test(request) => self.queue.push_back(LinkEvent::Test(request)),
            ButtonMeaning::Ignored => {}
        }
    }

    /// Reports `state` if it is a change, and returns whether it is.
    fn enter(&mut self, state: LinkEvent) -> bool {
        let is_change = self.state.replace(state.clone()).as_ref() != Some(&state);
        if is_change {
            self.queue.push_back(state);
        }
        is_change
    }
}
