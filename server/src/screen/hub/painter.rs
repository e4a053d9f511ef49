//! Draws one view: decides what it shows at present, passes the data to `views`, and adds the status line and the
//! frame's header.

use std::sync::Arc;

use blockgauge_gauges::Grid;
use blockgauge_gauges::arcade::Activity;
use blockgauge_gauges::frame::Frame;
use blockgauge_gauges::games::{Keys, Kind, Sounds};
use blockgauge_gauges::testcard;
use blockgauge_gauges::wire::Header;

use super::games::Games;
use super::overview::Overview;
use super::picture::{AlarmStatus, GameStatus, SHOWING_VERDICT, SHOWING_WELCOME, Status};
use super::player::Player;
use super::plots::Plots;
use super::running_test::ShownTest;
use crate::base::clock::Moment;
use crate::base::view::{Audience, View};
use crate::input::{SourceReport, Sources};
use crate::model::bench::{Alarm, Span};
use crate::model::live::Live;
use crate::model::status::StatusLine;
use crate::output::Notifier;
use crate::screen::views::{
    self, Announcement, GameState, Look, Notices, PageContext, Region, TestPanel,
};

/// Everything that determines a viewer's frames. Viewers with equal keys share one stream.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct ViewKey {
    pub view: View,
    pub grid: Grid,
    /// Whether the viewer only prefers `grid`, and can show the idle demo at the full size.
    pub may_widen: bool,
    pub audience: Audience,
    /// How many pages the automatic rotation has advanced.
    pub turns: usize,
    /// The controls that a demo's or a test's hints name. Other pictures use the default, so that all viewers share them.
    pub keys: Keys,
    /// The number of the verdict that the viewer has skipped.
    pub skipped_verdict: u64,
}

impl ViewKey {
    pub fn of(view: View, grid: Grid, audience: Audience) -> Self {
        Self {
            view,
            grid,
            may_widen: false,
            audience,
            turns: 0,
            keys: Keys::default(),
            skipped_verdict: 0,
        }
    }
}

/// A finished frame that has no number yet.
pub(super) struct Drawing {
    pub header: Header,
    pub frame: Frame,
    pub status: Status,
}

/// A view's frame before the status line is added.
struct Scene {
    frame: Frame,
    showing: String,
    gauges: Vec<Region>,
    game: Option<(GameStatus, GameState)>,
    /// The text that says how to start or resume the game.
    prompt: String,
    sounds: Sounds,
}

impl Scene {
    fn new(showing: impl ToString, frame: Frame) -> Self {
        Self {
            frame,
            showing: showing.to_string(),
            gauges: Vec::new(),
            game: None,
            prompt: String::new(),
            sounds: Sounds::NONE,
        }
    }
}

/// Returns whether `view` has glyphs and colours of its own, so that no test's panel can be drawn beside it.
fn needs_whole_screen(view: &View, grid: Grid) -> bool {
    *view == View::Testcard || matches!(view, View::Game(_)) && grid.is_full()
}

/// Draws any view of one bench.
pub(super) struct Painter {
    pub live: Arc<Live>,
    sources: Arc<Sources>,
    pub overview: Overview,
    pub look: Look,
    /// Reports whether the delivery of an alarm has failed.
    pub notifier: Option<Arc<Notifier>>,
    status_line: StatusLine,
    pub games: Games,
    plots: Plots,
    pub announcement: Option<Announcement>,
    /// The number of announcements so far, which identifies the current one.
    pub announcements: u64,
    pub test: Option<Arc<ShownTest>>,
    /// Real time, which goes on while a replay is paused.
    pub clock: Moment,
}

impl Painter {
    pub fn new(live: Arc<Live>, sources: Arc<Sources>) -> Self {
        Self {
            live,
            sources,
            overview: Overview::new(),
            look: Look::default(),
            notifier: None,
            status_line: StatusLine::default(),
            games: Games::default(),
            plots: Plots::default(),
            announcement: None,
            announcements: 0,
            test: None,
            clock: Moment::START,
        }
    }

    /// Reads the present state of the bench, the sources and the status line.
    pub fn refresh(&mut self, clock: Moment) {
        self.clock = clock;
        self.status_line = self.live.status();
        self.overview.sources = self.sources.summary();
        self.live
            .read(|bench, now| self.overview.refresh(bench, now));
        self.games.set_date(
            self.overview
                .local
                .zone
                .to_datetime(self.overview.local.now)
                .date(),
        );
    }

    /// Draws the chosen view, or a verdict in place of gauges if its viewers have not skipped it. A running test gets
    /// some of the view's rows.
    pub fn draw_view(&mut self, key: &ViewKey) -> Drawing {
        let (grid, turns, keys) = (key.grid, key.turns, key.keys);
        let successor = match &key.view {
            View::Page(name) => self.overview.layouts.successor(name, grid).map(View::Page),
            _ => None,
        };
        let view = successor.as_ref().unwrap_or(&key.view);
        let test = (self.test.clone()).filter(|_| !matches!(view, View::Tile(_)));
        let panel = test.as_ref().map(|test| TestPanel {
            test: &test.progress,
            bar: test.bar(self.clock),
            audience: key.audience,
            keys,
            is_under_alarms: *view == View::Alarms,
        });
        let mut room = grid;
        if let Some(panel) = &panel {
            let Some(left) = self.room_beside(panel, view, grid, turns) else {
                let frame = panel.whole_question(&self.look, grid, self.clock);
                return self.finish(view, grid, Scene::new("question", frame));
            };
            room = left;
        } else if let Some(announcement) = &self.announcement
            && key.skipped_verdict != self.announcements
            && matches!(
                view,
                View::Auto | View::Page(_) | View::Channel(..) | View::Wall
            )
        {
            let mut announcement = announcement.clone();
            if key.audience == Audience::Public {
                announcement.name.clear();
            }
            let frame = views::verdict(&self.look, grid, &announcement, &self.overview.local);
            return self.finish(view, grid, Scene::new(SHOWING_VERDICT, frame));
        }
        let widens = key.may_widen && *view == View::Auto && self.shows_demo();
        let grid = if widens { Grid::FULL } else { grid };
        let chosen = match view {
            View::Auto => Some(self.auto(grid, room, turns, keys, key.audience)),
            View::Page(name) => {
                let index = self.overview.layouts.of(grid).index_of(name);
                index.map(|index| self.page(grid, room, index + turns, false))
            }
            View::Tile(name) => self.tile(name),
            View::Wall if panel.is_some() => Some(self.alarms(room)),
            View::Wall if self.is_welcoming() => Some(self.welcome(grid, key.audience)),
            View::Wall => Some(Scene::new(view, views::blank(&self.look, grid))),
            View::Channel(name, span) => self.channel(room, name, *span),
            View::Alarms => Some(self.alarms(room)),
            View::Sources => {
                let frame = views::sources(&self.look, room, &self.source_reports(key.audience));
                Some(Scene::new(view, frame))
            }
            View::Game(_) if !grid.is_full() => {
                Some(Scene::new(view, views::no_games(&self.look, room)))
            }
            View::Game(kind) => Some(self.watched_game(Some(*kind), keys)),
            View::Testcard => {
                let mut frame = Frame::EMPTY;
                testcard::draw(&mut frame, grid);
                Some(Scene::new(view, frame))
            }
        };
        // A page or a channel may not exist yet, or may be removed while it is watched.
        let waiting = || Scene::new("waiting", views::waiting(&self.look, room, view));
        let mut scene = chosen.unwrap_or_else(waiting);
        if let Some(panel) = panel.filter(|_| !needs_whole_screen(view, grid)) {
            panel.draw(&mut scene.frame, grid, room);
        }
        self.finish(view, grid, scene)
    }

    /// Returns the part of the screen that a test's `panel` leaves for `view`, or `None` if its question needs it all.
    fn room_beside(
        &mut self,
        panel: &TestPanel,
        view: &View,
        grid: Grid,
        turns: usize,
    ) -> Option<Grid> {
        let layouts = &mut self.overview.layouts;
        let layout = layouts.of(grid);
        let first = match view {
            View::Auto => Some(0),
            View::Page(name) => layout.index_of(name),
            _ => None,
        };
        let plan = first.map(|first| &layout.plans[(first + turns) % layout.plans.len()]);
        panel.room(grid, |room| {
            !needs_whole_screen(view, grid)
                && plan.is_none_or(|plan| plan.fits(room, &layouts.styles))
        })
    }

    /// Advances and draws a player's game.
    pub fn advance_and_draw_game(&mut self, player: &mut Player) -> Drawing {
        player.run(&self.overview.alarms, self.clock, &mut self.games.scores);
        let sounds = std::mem::take(&mut player.game.sounds);
        let (kind, session) = (player.game.kind(), &player.game.session);
        let (hints, keys) = (session.hints(self.clock.0), session.keys());
        let status = GameStatus {
            name: kind.name(),
            playing: true,
            paused: matches!(session.activity(), Activity::Paused | Activity::Interrupted),
            over: session.cabinet().is_over(),
            steer: hints.steer,
            fire: hints.fire,
            back: hints.back,
        };
        let scene = if session.activity() == Activity::Interrupted {
            Scene {
                game: Some((status, GameState::Paused)),
                prompt: if session.ignores_buttons(self.clock.0) {
                    "Game paused: let go of the buttons".to_owned()
                } else {
                    format!(
                        "Game paused: {} goes on, {} leaves",
                        keys.fire(),
                        keys.back()
                    )
                },
                ..self.alarms(Grid::FULL)
            }
        } else {
            Scene {
                game: Some((status, GameState::Playing)),
                sounds,
                ..Scene::new(View::Game(kind), player.game.frame(&self.games.scores))
            }
        };
        self.finish(&player.from, Grid::FULL, scene)
    }

    fn source_reports(&self, audience: Audience) -> Vec<SourceReport> {
        let reports = self.sources.reports().into_iter();
        reports.map(|report| report.shown_to(audience)).collect()
    }

    fn auto(
        &mut self,
        grid: Grid,
        room: Grid,
        turns: usize,
        keys: Keys,
        audience: Audience,
    ) -> Scene {
        if self.shows_demo() && grid.is_full() {
            self.watched_game(None, keys)
        } else if self.is_welcoming() {
            self.welcome(room, audience)
        } else {
            self.page(grid, room, turns, false)
        }
    }

    fn shows_demo(&self) -> bool {
        self.overview.is_idle() && self.test.is_none()
    }

    fn is_welcoming(&self) -> bool {
        self.overview.is_new() && self.status_line.replay.is_none()
    }

    fn welcome(&self, grid: Grid, audience: Audience) -> Scene {
        let (udp, reports) = (self.sources.udp_addresses(), self.source_reports(audience));
        let frame = views::welcome(&self.look, grid, &udp, &reports, self.clock);
        Scene::new(SHOWING_WELCOME, frame)
    }

    fn tile(&mut self, name: &str) -> Option<Scene> {
        let index = self.overview.layouts.of(Grid::FULL).index_of(name)?;
        Some(self.page(Grid::FULL, Grid::FULL, index, true))
    }

    /// Draws one of the pages of a `screen`, in the `grid` that is left of it.
    fn page(&mut self, screen: Grid, grid: Grid, index: usize, is_tile: bool) -> Scene {
        let layout = self.overview.layouts.of(screen);
        let index = index % layout.plans.len();
        let context = PageContext {
            look: &self.look,
            grid,
            plans: &layout.plans,
            index,
            blink: self.clock.blinks(),
            is_tile,
        };
        let chart = layout.plans[index].plot.as_ref().and_then(|part| {
            let mut chart = self
                .live
                .visit(|bench, now| bench.page_chart(&part.page, now))?;
            chart.traces.truncate(part.traces.end);
            chart
                .traces
                .drain(..part.traces.start.min(chart.traces.len()));
            Some(chart)
        });
        let (frame, gauges) = match chart {
            Some(chart) => views::trend_page(context, &chart, &self.overview.local),
            None if let Some(drawn) = self.plots.draw(&self.live, context, self.clock) => drawn,
            None if layout.plans[index].channels.is_empty() => {
                let awaited = self.overview.layouts.awaited_on(&layout.names[index]);
                (views::empty_page(context, awaited), Vec::new())
            }
            None => {
                let channels = layout.plans[index].channels.iter();
                let names = channels.map(|&channel| &self.overview.layouts.channels[channel]);
                let gauges: Vec<_> = self.live.visit(|bench, now| {
                    names
                        .filter_map(|name| bench.shown_gauge(name, now))
                        .collect()
                });
                views::page(context, &gauges)
            }
        };
        Scene {
            gauges,
            ..Scene::new(View::Page(layout.names[index].clone()), frame)
        }
    }

    fn channel(&self, grid: Grid, name: &str, span: Span) -> Option<Scene> {
        let chart = self
            .live
            .visit(|bench, now| bench.channel_chart(name, span, now))?;
        let (trace, behind) = chart.traces.split_last()?;
        let (look, blink) = (&self.look, self.clock.blinks());
        let frame = views::channel(look, grid, trace, behind, span.duration(), blink);
        Some(Scene::new(View::Channel(name.to_owned(), span), frame))
    }

    fn alarms(&self, grid: Grid) -> Scene {
        let (look, overview) = (&self.look, &self.overview);
        let events: Vec<_> = self
            .live
            .read(|bench, _| bench.alarms().events().cloned().collect());
        let (alarms, shelves) = (&overview.alarms, &overview.shelves);
        let frame = views::alarms(look, grid, alarms, shelves, &events, &overview.local);
        Scene::new(View::Alarms, frame)
    }

    fn watched_game(&mut self, kind: Option<Kind>, keys: Keys) -> Scene {
        let (game, scores) = self.games.watch(kind, self.clock);
        let (showing, state) = match kind {
            Some(kind) => (View::Game(kind).to_string(), GameState::Autopilot),
            None => ("demo".to_owned(), GameState::Demo),
        };
        let status = GameStatus {
            name: game.kind().name(),
            fire: "play",
            ..GameStatus::default()
        };
        Scene {
            game: Some((status, state)),
            prompt: format!("Press {} to play", keys.fire()),
            sounds: game.sounds,
            ..Scene::new(showing, game.frame(scores))
        }
    }

    /// Adds the status line to `scene`, and builds its header and status.
    fn finish(&mut self, view: &View, grid: Grid, mut scene: Scene) -> Drawing {
        let pages = self.overview.layouts.of(grid).names.clone();
        let (overview, status_line) = (&self.overview, &self.status_line);
        let undelivered = self
            .notifier
            .as_ref()
            .and_then(|notifier| notifier.failure());
        let failures: Vec<_> = status_line
            .failures
            .values()
            .cloned()
            .chain(undelivered)
            .chain(overview.stall.clone())
            .chain(overview.unusable_samples.clone())
            .collect();
        let notices = Notices {
            now: overview.now,
            clock: self.clock,
            alarms: &overview.alarms,
            prompt: &scene.prompt,
            failures: &failures,
            sources: Some(&overview.sources),
            shared_name: overview.shared_name.as_deref(),
            refused_channels: overview.refuses_channels,
            shelves: &overview.shelves,
            silent_for: overview.silent_for,
            game: scene.game.map(|(_, state)| state),
            replay: status_line.replay,
            recording: status_line.recording,
        };
        views::draw_status_line(
            &mut scene.frame,
            &self.look,
            grid,
            &notices,
            &overview.local,
        );
        let game = scene.game.map(|(status, _)| status);
        let header = Header {
            number: 0,
            alarm: !overview.alarms.is_empty(),
            never_idle: overview.idle_after.is_none(),
            game: game.is_some(),
            playing: game.is_some_and(|game| game.playing),
            last_event: overview.last_event as u32,
            sounds: scene.sounds.0,
        };
        // A tile has only the alarms of its own page.
        let is_counted = |alarm: &&Alarm| {
            !matches!(view, View::Tile(_))
                || (scene.gauges.iter()).any(|gauge| gauge.channel == alarm.channel)
        };
        let alarms = AlarmStatus::of(overview.alarms.iter().filter(is_counted));
        let status = Status {
            view: view.to_string(),
            showing: scene.showing,
            span: view.span(),
            size: (!grid.is_full()).then(|| grid.to_string()),
            title: self.look.title.clone().unwrap_or_default(),
            pages,
            gauges: scene.gauges,
            game,
            alarms,
            test: self.test.as_ref().map(|test| test.status()),
        };
        Drawing {
            header,
            frame: scene.frame,
            status,
        }
    }
}
