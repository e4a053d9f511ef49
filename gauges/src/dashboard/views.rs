//! Draws a dashboard into a frame: its present page or its alarm list, and the bottom row.

use core::cell::RefCell;

use heapless::{String, Vec};

use super::Dashboard;
use super::tracker::Tracker;
use crate::frame::Frame;
use crate::host::{self, Tone};
use crate::measure::AlarmState;
use crate::page::{AlarmEntry, Canvas, Snapshot};
use crate::text::{self, Line};
use crate::widgets::readout::{Digits, Format};
use crate::widgets::{DigitSize, LargeFont, Scale};
use crate::{Grid, Level, Moment};

impl<const N: usize> Dashboard<N> {
    /// Replaces `frame` with the page or the alarm list. The bottom row shows the most urgent alarm, or that no data is
    /// arriving.
    pub fn draw(&mut self, frame: &mut Frame, grid: Grid, now: Moment) {
        let now = now.max(self.now);
        let mut canvas = Canvas::new(frame, grid, self.theme);
        canvas.blink = now.blinks();
        if self.shows_alarms {
            self.draw_alarms(&mut canvas, now);
        } else {
            // The cache is in a `RefCell` only while drawing, so that a dashboard stays `Sync`.
            let font = RefCell::new(self.font.take());
            self.draw_page(&mut canvas, &font, now);
            self.font = font.into_inner();
        }
        if !self.draw_alarm_row(frame, grid, now) && !self.any_fresh(now) {
            let message: Line = match self.last_sample() {
                Some(last) => text::format(format_args!("No data for {}", text::age(now - last))),
                None => text::format(format_args!("No data yet")),
            };
            host::draw(frame, grid, &message, Tone::Plain);
        }
    }

    /// Draws the most urgent alarm in the bottom row of any frame, such as a game's, and returns whether there is one.
    pub fn draw_alarm_row(&self, frame: &mut Frame, grid: Grid, now: Moment) -> bool {
        let Some((tracker, alarm)) = self.alarms().min_by_key(|(_, alarm)| alarm.urgency()) else {
            return false;
        };
        let (words, others) = (
            AlarmTexts::of(tracker, alarm, now),
            self.alarms().count() - 1,
        );
        let message = words.entry().headline(others, now.blinks(), grid.columns());
        // The row's colour follows the worst alarm, so a new warning does not make it look milder than an active alarm.
        let is_alarm = self.alarm() == Some(Level::Alarm);
        host::draw(
            frame,
            grid,
            &message,
            if is_alarm { Tone::Alarm } else { Tone::Warning },
        );
        true
    }

    fn draw_page(
        &self,
        canvas: &mut Canvas,
        kept: &RefCell<Option<(DigitSize, LargeFont)>>,
        now: Moment,
    ) {
        let count = self.page_count(canvas.grid);
        let (shown, mut name) = (self.page % count, "");
        let mut gauges: Vec<Snapshot, N> = Vec::new();
        self.paginate(canvas.grid, &mut |page, title, channel| {
            if page == shown {
                name = title;
                gauges.extend(channel.map(|index| self.trackers[index].snapshot(now)));
            }
        });
        canvas.page_title(self.title, name, shown, count);
        let font = |size| {
            let mut kept = kept.borrow_mut();
            kept.take_if(|(kept, _)| *kept != size);
            let (_, font) = kept.get_or_insert_with(|| (size, LargeFont::new(size)));
            font.clone()
        };
        canvas.page(&gauges, &font, &mut |_, _| {});
    }

    fn draw_alarms(&self, canvas: &mut Canvas, now: Moment) {
        let mut sorted: Vec<AlarmTexts, N> = Vec::new();
        for (tracker, alarm) in self.alarms() {
            let place = sorted.partition_point(|other| other.alarm.urgency() <= alarm.urgency());
            let _ = sorted.insert(place, AlarmTexts::of(tracker, alarm, now));
        }
        canvas.alarm_list(&sorted.iter().map(AlarmTexts::entry).collect::<Vec<_, N>>());
    }
}

/// The texts that an [`AlarmEntry`] borrows.
struct AlarmTexts<'a> {
    alarm: &'a AlarmState<Moment>,
    label: &'a str,
    unit: &'a str,
    extreme: Digits,
    /// The alarm's age, which is shown because a dashboard does not know the time of day.
    ago: String<20>,
}

impl<'a> AlarmTexts<'a> {
    const MOST_DIGITS: usize = 10;

    fn of(tracker: &'a Tracker, alarm: &'a AlarmState<Moment>, now: Moment) -> Self {
        let gauge = tracker.snapshot(now);
        let format = Format::choose(
            Scale::choose(gauge.wanted()),
            gauge.decimals,
            gauge.whole_numbers,
        );
        let extreme = alarm.extreme.filter(|_| alarm.cause.is_limit());
        let extreme = extreme.map(|it| format.write(it, Self::MOST_DIGITS));
        Self {
            alarm,
            label: gauge.label,
            unit: gauge.unit,
            extreme: extreme.unwrap_or_default(),
            ago: text::format(format_args!("{} ago", text::age(now - alarm.level_since()))),
        }
    }

    fn entry(&self) -> AlarmEntry<'_> {
        AlarmEntry {
            label: self.label,
            level: self.alarm.level,
            cause: self.alarm.cause,
            extreme: &self.extreme,
            unit: self.unit,
            time: [&self.ago; 2],
            active: self.alarm.active,
            unacknowledged: self.alarm.awaits_acknowledgement(),
        }
    }
}
