//! Draws spectrum and XY pages from the bench's samples, and keeps what is too costly to compute for each frame.
//! Nothing is computed for a page that nobody watches.

use std::sync::Arc;
use std::time::Duration;

use blockgauge_gauges::Grid;
use blockgauge_gauges::frame::Frame;
use foldhash::HashMap;

use crate::base::clock::Moment;
use crate::model::config::{PageKind, SpectrumPage, XyPage};
use crate::model::live::Live;
use crate::screen::views::{self, Analysis, Bars, PageContext, Path, Region};

/// A spectrum is computed this many times in the length of its window, within [`FASTEST`] and [`SLOWEST`].
const ANALYSES: u32 = 8;
const FASTEST: Duration = Duration::from_millis(30);
const SLOWEST: Duration = Duration::from_millis(250);
/// An XY picture is kept this long for each of its samples, up to [`SLOWEST`]. A few thousand are drawn at every frame.
const KEPT_FOR_A_SAMPLE: Duration = Duration::from_micros(3);
/// What was kept for a page is dropped when it has not been drawn for this long.
const FORGOTTEN_AFTER: Duration = Duration::from_secs(10);

type Drawn = (Frame, Vec<Region>);

struct WatchedSpectrum {
    settings: Arc<SpectrumPage>,
    analysis: Analysis,
    analysed: Moment,
    /// For each number of columns, the bars and the time of the analysis that they are gliding to.
    bars: HashMap<usize, (Bars, Option<Moment>)>,
}

#[derive(Default)]
pub(super) struct Plots {
    spectra: HashMap<String, WatchedSpectrum>,
    /// Each XY screen's picture by its name, its size and whether it is a tile, with the time until which that stands.
    pictures: HashMap<(String, Grid, bool), (Drawn, Moment)>,
}

impl Plots {
    /// Draws the page of `context`, if it is a spectrum or XY page.
    pub fn draw(&mut self, live: &Live, context: PageContext, clock: Moment) -> Option<Drawn> {
        let plan = &context.plans[context.index];
        let part = plan.plot.as_ref()?;
        self.spectra
            .retain(|_, it| clock - it.analysed < FORGOTTEN_AFTER);
        self.pictures.retain(|_, (_, until)| clock < *until);
        let config = live.visit(|bench, _| bench.config().clone());
        let page = config.pages.iter().find(|page| page.name == part.page)?;
        match &page.kind {
            PageKind::Spectrum(page) => Some(self.spectrum(live, context, &part.page, page, clock)),
            PageKind::Xy(page) => {
                let names = page.y.get(part.traces.clone())?;
                let key = (plan.name.clone(), context.grid, context.is_tile);
                let draw = || xy(live, context, page, names, clock);
                let (drawn, _) = self.pictures.entry(key).or_insert_with(draw);
                Some(drawn.clone())
            }
            _ => None,
        }
    }

    fn spectrum(
        &mut self,
        live: &Live,
        context: PageContext,
        name: &str,
        page: &Arc<SpectrumPage>,
        clock: Moment,
    ) -> Drawn {
        let interval = (page.span / ANALYSES).clamp(FASTEST, SLOWEST);
        let earlier = self.spectra.remove(name).filter(|it| it.settings == *page);
        let mut watched = match earlier {
            Some(recent) if clock - recent.analysed < interval => recent,
            earlier => {
                let samples =
                    live.visit(|bench, _| bench.plotted_samples(&page.channel, page.span));
                WatchedSpectrum {
                    settings: page.clone(),
                    analysis: Analysis::new(page, samples, earlier.as_ref().map(|it| &it.analysis)),
                    analysed: clock,
                    bars: earlier.map(|it| it.bars).unwrap_or_default(),
                }
            }
        };
        let (bars, aimed) = watched.bars.entry(context.grid.columns()).or_default();
        if aimed.replace(watched.analysed) != Some(watched.analysed) {
            bars.aim(&watched.analysis, context.grid.columns(), clock);
        }
        bars.glide(clock);
        let gauge = live.visit(|bench, now| bench.plotted_gauge(&page.channel, now));
        let drawn = views::spectrum_page(context, page, &gauge, &watched.analysis, bars);
        self.spectra.insert(name.to_owned(), watched);
        drawn
    }
}

/// Draws the channels `names` of an XY page, and returns the time until which the picture may stand.
fn xy(
    live: &Live,
    context: PageContext,
    page: &XyPage,
    names: &[String],
    clock: Moment,
) -> (Drawn, Moment) {
    let ((x, across), channels) = live.visit(|bench, now| {
        let copy = |name: &String| {
            (
                bench.plotted_gauge(name, now),
                bench.plotted_samples(name, page.span),
            )
        };
        (copy(&page.x), Vec::from_iter(names.iter().map(copy)))
    });
    let counts = channels
        .iter()
        .map(|(_, up)| up.samples().len().max(across.samples().len()));
    let kept = (KEPT_FOR_A_SAMPLE * counts.sum::<usize>() as u32).min(SLOWEST);
    let paths = channels
        .into_iter()
        .map(|(gauge, up)| Path::new((&x, &across), (gauge, &up)));
    let drawn = views::xy_page(context, &x, &Vec::from_iter(paths));
    (drawn, clock + kept)
}
