//! Makes an envelope: surveys the chosen runs, and works out each channel's margin and slack.

use std::sync::Arc;

use anyhow::{Context, bail, ensure};
use serde::Serialize;
use ts_rs::TS;

use super::lead_in::LeadIn;
use super::shape::Overlay;
use super::spread::Spread;
use super::survey::{PlannedHold, Survey};
use crate::base::names::nearest;
use crate::base::number::rounded;
use crate::import::{MAX_BANDS, MAX_ENVELOPE_ROWS};
use crate::model::bench::Bench;
use crate::model::config::{Config, Test};
use crate::model::envelope::{Band, fingerprint};

const MAX_POINTS: usize = 1001;
const MARGIN_OF_RANGE: f64 = 0.05;
const MARGIN_IN_DEVIATIONS: f64 = 3.0;
/// In seconds.
const LEAST_SLACK: f64 = 0.02;

/// How far a band reaches beyond its runs.
#[derive(Clone, Copy)]
pub(crate) enum Margin {
    Default,
    /// In the channel's unit.
    Absolute(f64),
    /// Of the channel's range in the runs.
    Percent(f64),
}

/// What to make an envelope of.
pub(crate) struct Recipe<'a> {
    pub config: &'a Config,
    pub test: &'a Test,
    pub channels: Vec<(Arc<str>, Margin)>,
    /// In seconds.
    pub slack: Option<f64>,
}

/// The tolerances that a channel's bands were made with.
#[derive(Serialize, TS)]
pub(crate) struct ChannelTolerance {
    channel: Arc<str>,
    unit: Option<Arc<str>>,
    /// The widest, in the channel's unit. The default is narrower where the runs agree more closely.
    pub(super) margin: f64,
    /// The narrowest.
    pub(super) least_margin: f64,
    /// In seconds.
    pub(super) slack: f64,
}

pub(crate) struct MadeEnvelope {
    pub bands: Vec<Arc<Band>>,
    /// For each band, the seconds and the runs' mean along it.
    pub means: Vec<Vec<(f64, f64)>>,
    pub tolerances: Vec<ChannelTolerance>,
    pub warnings: Vec<String>,
}

/// Something that can be played into a bench: a run's recording, or a test's script.
pub(crate) trait Playable {
    /// Names it in a message.
    fn title(&self) -> String;

    /// Plays all of it into a new bench. `each` is called before the first event or record, and after each.
    fn play(&self, each: impl FnMut(&mut Bench)) -> anyhow::Result<Bench>;
}

pub(crate) fn make_envelope(
    recipe: &Recipe<'_>,
    runs: &[impl Playable],
) -> anyhow::Result<MadeEnvelope> {
    let names = Vec::from_iter(recipe.channels.iter().map(|(name, _)| name.clone()));
    let holds = Arc::<[_]>::from(PlannedHold::all_of(recipe.test, names.len()));
    let bands = holds.len() * names.len();
    ensure!(
        bands > 0,
        "the test has no step with a `hold`, which is all that an envelope judges"
    );
    ensure!(
        bands <= MAX_BANDS,
        "that would make {bands} bands, and the most is {MAX_BANDS}: choose fewer channels"
    );
    let mut overlays = vec![vec![Overlay::default(); holds.len()]; names.len()];
    let (mut spreads, mut units) = (vec![Spread::default(); names.len()], None);
    for run in runs {
        let lead_in = LeadIn::new(recipe.slack.unwrap_or(LEAST_SLACK), recipe.slack.is_none());
        let survey = Survey::new(holds.clone(), &names, spreads, lead_in);
        let surveyed = survey_run(run, survey, recipe.test, &names, &mut units);
        let survey = surveyed.with_context(|| run.title())?;
        for (overlay, course) in overlays
            .iter_mut()
            .flatten()
            .zip(survey.courses.into_iter().flatten())
        {
            overlay.add(course);
        }
        spreads = survey.spreads;
    }
    let mut made = MadeEnvelope {
        bands: Vec::new(),
        means: Vec::new(),
        tolerances: Vec::new(),
        warnings: Vec::new(),
    };
    let max_points = (MAX_ENVELOPE_ROWS / bands).min(MAX_POINTS);
    let measured = spreads.iter().zip(overlays).zip(units.unwrap_or_default());
    for ((name, margin), ((spread, overlays), unit)) in recipe.channels.iter().zip(measured) {
        let range = spread.range().unwrap_or_default();
        let resolution = spread.resolution(recipe.config.settings_for(name).decimals);
        let interval = rounded(spread.interval(), 2).parse().unwrap_or(0.0);
        let (slack, mut widest) = (recipe.slack.unwrap_or(LEAST_SLACK.max(interval)), 0.0_f64);
        let mut least_margin = f64::MAX;
        let mut margin = |deviation: f64| {
            let margin = match *margin {
                Margin::Absolute(margin) => margin,
                Margin::Percent(percent) => range * percent / 100.0,
                Margin::Default => (MARGIN_OF_RANGE * range)
                    .max(MARGIN_IN_DEVIATIONS * deviation)
                    .max(resolution),
            };
            (least_margin, widest) = (least_margin.min(margin), widest.max(margin));
            margin
        };
        let before = made.bands.len();
        for (overlay, hold) in overlays
            .iter()
            .zip(&*holds)
            .filter(|(it, _)| it.runs == runs.len())
        {
            let (points, means) = overlay.band(hold, slack, max_points, &mut margin);
            let (channel, step, at) = (name.clone(), hold.step.clone(), hold.at);
            made.bands.push(Arc::new(Band {
                channel,
                step,
                at,
                unit: unit.clone().filter(|unit| !unit.is_empty()),
                points,
            }));
            made.means.push(means);
        }
        match made.bands.len() - before {
            0 => bail!("{name:?} has no hold in which every run has a sample of it"),
            count if count < holds.len() => made.warnings.push(format!(
                "{name} has a band in only {count} of {} holds, since a run has no sample of it in the others",
                holds.len()
            )),
            _ => {}
        }
        let (channel, margin) = (name.clone(), widest);
        made.tolerances.push(ChannelTolerance {
            channel,
            unit,
            margin,
            least_margin,
            slack,
        });
    }
    Ok(made)
}

/// Plays one run, and checks that it is a whole run of `test`, with the `units` of the runs before.
fn survey_run(
    run: &impl Playable,
    survey: Survey,
    test: &Test,
    names: &[Arc<str>],
    units: &mut Option<Vec<Option<Arc<str>>>>,
) -> anyhow::Result<Survey> {
    let mut survey = Some(survey);
    let mut bench = run.play(|bench| {
        survey
            .take()
            .into_iter()
            .for_each(|it| bench.add_observer(it))
    })?;
    let survey = bench.remove_observer::<Survey>().context("it is empty")?;
    let record = bench.test_record().context("it is not the run of a test")?;
    ensure!(
        record.test == test.name,
        "it is a run of the test {:?}",
        record.test
    );
    ensure!(
        record.fingerprint == fingerprint(test),
        "the test's steps have changed since: choose later runs"
    );
    ensure!(record.is_complete, "its test did not reach its end");
    let mut own = Vec::new();
    for name in names {
        let Some(gauge) = bench.gauge(name, Default::default()) else {
            let alike = nearest(name, bench.channels().map(|(name, _)| &**name));
            let hint = alike.map(|alike| format!(": did you mean {alike:?}?"));
            bail!("it has no channel {name:?}{}", hint.unwrap_or_default());
        };
        own.push(gauge.unit);
    }
    let earlier = units.get_or_insert_with(|| own.clone());
    if let Some(index) = (0..names.len()).find(|&it| own[it] != earlier[it]) {
        bail!(
            "its {:?} is in another unit than that of the first run",
            names[index]
        );
    }
    Ok(*survey)
}
