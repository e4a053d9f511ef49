//! The hub's link to the sequencer: progress goes to the screens, and the answers and aborts of boards and terminals
//! come back.

use std::sync::Arc;

use super::Hub;
use super::running_test::ShownTest;
use crate::screen::test_input::TestRequest;
use crate::screen::views::TestProgress;

impl Hub {
    /// Shows a running test on every screen, or `None` once it has ended. Never call it under the bench's lock.
    pub(crate) fn show_test(&self, progress: Option<TestProgress>) {
        let shown = &mut self.streams.lock().painter.test;
        let next = |progress| ShownTest::after(shown.as_deref(), progress, self.clock());
        *shown = progress.map(next).map(Arc::new);
        self.live.wake();
    }

    /// Sets what is called when a local board or the daemon's own terminal answers or aborts. It must not block.
    pub(crate) fn on_test_request(&self, handler: impl Fn(TestRequest) + Send + Sync + 'static) {
        self.streams.lock().test_handler = Some(Arc::new(handler));
    }

    /// Passes on a request from someone at the bench.
    pub(crate) fn request_of_test(&self, request: TestRequest) {
        let handler = self.streams.lock().test_handler.clone();
        if let Some(handler) = handler {
            handler(request);
        }
    }
}
