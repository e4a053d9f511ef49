//! Shows on standard error how far a long file has been read.

use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

/// No bar is shown for a file that is read in less time than this.
const BAR_AFTER: Duration = Duration::from_millis(300);
const LINE_EVERY: Duration = Duration::from_secs(2);

/// Shows a progress bar on a terminal. Otherwise it prints lines at growing intervals.
pub(crate) struct ReadProgress {
    /// Counts the bytes read.
    pub bar: ProgressBar,
    next_show: Option<Duration>,
}

impl ReadProgress {
    pub fn shown(doing: &'static str) -> Self {
        let style = ProgressStyle::with_template("{msg} {wide_bar} {percent}%, {eta} left");
        let bar = ProgressBar::hidden()
            .with_message(doing)
            .with_finish(ProgressFinish::AndClear);
        Self {
            bar: bar.with_style(style.expect("the template is a constant")),
            next_show: Some(if io::stderr().is_terminal() {
                BAR_AFTER
            } else {
                LINE_EVERY
            }),
        }
    }

    pub fn hidden() -> Self {
        Self {
            bar: ProgressBar::hidden(),
            next_show: None,
        }
    }

    /// Sets the progress of work that is not the reading of a log.
    pub fn advance_to(&mut self, done: u64, total: u64) {
        self.bar.set_length(total);
        self.bar.set_position(done);
        self.show_if_due();
    }

    pub(super) fn show_if_due(&mut self) {
        let Some(due) = self.next_show.filter(|&due| self.bar.elapsed() >= due) else {
            return;
        };
        if io::stderr().is_terminal() {
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
            self.next_show = None;
        } else {
            let megabytes = self.bar.position() / 1_000_000;
            let length = self.bar.length().filter(|&length| length > 0);
            let of = length.map(|length| format!(" of {}", length / 1_000_000));
            let _ = writeln!(
                io::stderr(),
                "{}: {megabytes}{} MB",
                self.bar.message(),
                of.unwrap_or_default()
            );
            self.next_show = Some(due + LINE_EVERY.max(due / 4));
        }
    }
}
