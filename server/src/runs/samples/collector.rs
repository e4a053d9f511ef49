//! Plays a run into its plot file, in memory that does not grow with the number of samples.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use foldhash::HashMap;

use super::file::{CHUNK_SAMPLES, Chunk, SampleWriter};
use super::index::{CommandMark, SampleIndex, StepMark, Track};
use crate::base::clock::Moment;
use crate::base::conversion::Conversion;
use crate::history::Micros;
use crate::import::LogPlayer;
use crate::model::bench::{Bench, BenchView, Observer, SteadyStretch};
use crate::model::config::{Limits, ValueInfo};
use crate::model::envelope::plot_bands;
use crate::model::measuring::TestEvent;
use crate::model::signal::longest_silence;

/// Further tracks are left out, which bounds the memory if names or units keep changing.
const MAX_TRACKS: usize = 20_000;
/// The most steps, commands, and changes of one track's limits that are kept.
const MAX_MARKS: usize = 10_000;
/// With this many samples waiting (32 MiB), every track's are written, however few they are.
const MAX_WAITING: usize = 1 << 21;

/// Plays the whole run, and writes its plot file to `path`.
pub(in crate::runs) fn write_samples(
    mut player: LogPlayer,
    events_bytes: u64,
    path: &Path,
) -> Result<()> {
    let mut bench = player.bench_at_range_start()?;
    bench.add_observer(SampleCollector {
        writer: SampleWriter::create(path)?,
        error: None,
        index: SampleIndex::default(),
        pending: Vec::new(),
        waiting: 0,
        present: HashMap::default(),
        positions: HashMap::default(),
    });
    bench.stop_drawing();
    player.run_in_long_steps(&mut bench, |_, _| Ok(true))?;
    let collector = bench.remove_observer::<SampleCollector>();
    let mut collector = collector.context("the samples were not collected")?;
    collector.write_all();
    collector.describe_tracks(&bench, player.now);
    if let Some(error) = collector.error {
        return Err(error);
    }
    bench.cut_test_short(player.now);
    let index = SampleIndex {
        bands: plot_bands(bench.test_record().iter().flat_map(|test| &test.banded)),
        events_bytes,
        start: player.timeline.start,
        length: player.now.0 as Micros,
        ..collector.index
    };
    collector.writer.finish(&index, path)
}

struct SampleCollector {
    writer: SampleWriter,
    error: Option<anyhow::Error>,
    index: SampleIndex,
    /// What is not yet written of each track of the index.
    pending: Vec<Pending>,
    waiting: usize,
    /// Where each channel's values go at present.
    present: HashMap<Arc<str>, Destination>,
    /// The position of each track, by its channel and its unit.
    positions: HashMap<(Arc<str>, Option<String>), usize>,
}

/// A track's position, and the conversion of values to its unit.
type Destination = (usize, Conversion);

#[derive(Default)]
struct Pending {
    chunk: Chunk,
    /// The longest that any chunk's samples usually lay apart.
    interval: Micros,
}

impl SampleCollector {
    /// Chooses the track for the channel's following values: the present one if `unit` converts to its unit.
    #[cold]
    fn select(
        &mut self,
        channel: &Arc<str>,
        unit: Option<&str>,
        is_tared: bool,
    ) -> Option<Destination> {
        let continued = self.present.remove(channel).and_then(|(position, _)| {
            let track_unit = self.index.tracks[position].unit.as_deref();
            let conversion = Conversion::between_optional(unit, track_unit)?;
            Some((position, conversion.of_values(is_tared)))
        });
        let destination = match continued {
            Some(destination) => destination,
            None => (self.track_in(channel, unit)?, Conversion::IDENTITY),
        };
        self.index.tracks[destination.0].is_tared = is_tared;
        self.present.insert(channel.clone(), destination);
        Some(destination)
    }

    /// Returns the position of the channel's track in `unit`, and adds the track if there is room for it.
    fn track_in(&mut self, channel: &Arc<str>, unit: Option<&str>) -> Option<usize> {
        let key = (channel.clone(), unit.map(str::to_owned));
        if !self.positions.contains_key(&key) && self.positions.len() < MAX_TRACKS {
            self.positions.insert(key.clone(), self.pending.len());
            self.pending.push(Pending::default());
            self.index.tracks.push(Track {
                name: channel.to_string(),
                unit: key.1.clone(),
                ..Track::default()
            });
        }
        self.positions.get(&key).copied()
    }

    fn destination(&mut self, channel: &Arc<str>) -> Option<Destination> {
        let known = self.present.get(channel).copied();
        known.or_else(|| self.select(channel, None, false))
    }

    #[inline]
    fn add(&mut self, (position, conversion): Destination, now: Moment, value: f64) {
        let chunk = &mut self.pending[position].chunk;
        chunk.times.push(now.0 as Micros);
        chunk.values.push(conversion.apply(value));
        self.waiting += 1;
        if chunk.times.len() == CHUNK_SAMPLES {
            self.write(position);
        } else if self.waiting == MAX_WAITING {
            self.write_all();
        }
    }

    fn write(&mut self, position: usize) {
        let Pending { chunk, interval } = &mut self.pending[position];
        let Chunk { times, values } = std::mem::take(chunk);
        self.waiting -= times.len();
        if times.is_empty() || self.error.is_some() {
            return;
        }
        // The median would be zero for a sender whose batches share a time.
        let steps = times.windows(2).map(|pair| pair[1] - pair[0]);
        let mut steps = Vec::from_iter(steps.filter(|&step| step > 0));
        if let Some(last) = steps.len().checked_sub(1) {
            *interval = (*interval).max(*steps.select_nth_unstable(last / 2).1);
        }
        match self.writer.chunk(&times, &values) {
            Ok(entry) => self.index.tracks[position].chunks.push(entry),
            Err(error) => self.error = Some(error),
        }
    }

    fn write_all(&mut self) {
        (0..self.pending.len()).for_each(|position| self.write(position));
    }

    /// Gives each track the settings that its channel had at the end, and drops those without a sample.
    fn describe_tracks(&mut self, bench: &Bench, end: Moment) {
        for (position, track) in self.index.tracks.iter_mut().enumerate() {
            let settings = match bench.gauge(&track.name, end) {
                Some(gauge) => gauge.settings,
                None => bench.view().settings_of(&track.name),
            };
            track.label.clone_from(&settings.label);
            // The state names, decimals and scale belong to the channel's last unit.
            if self.present.get(&*track.name) == Some(&(position, Conversion::IDENTITY)) {
                track.states.clone_from(&settings.states);
                (track.decimals, track.scale) =
                    (settings.decimals, settings.scale.unwrap_or_default());
            }
            track.gap = match settings.stale_after {
                Some(time) => time.as_micros().try_into().unwrap_or(Micros::MAX),
                None => longest_silence(self.pending[position].interval),
            };
        }
        self.index.tracks.retain(|track| !track.chunks.is_empty());
    }
}

fn millis(now: Moment) -> f64 {
    now.0 as f64 / 1000.0
}

impl Observer for SampleCollector {
    fn value(&mut self, now: Moment, channel: &Arc<str>, value: Option<f64>) {
        if let Some(destination) = self.destination(channel) {
            self.add(destination, now, value.unwrap_or(f64::NAN));
        }
    }

    fn takes_steady_stretches(&self) -> bool {
        true
    }

    fn steady_stretch(&mut self, stretch: &SteadyStretch) {
        for channel in stretch.channels.iter().filter(|it| !it.times.is_empty()) {
            if let Some(destination) = self.destination(&channel.name) {
                for (&now, &value) in channel.times.iter().zip(&channel.values) {
                    self.add(destination, now, value);
                }
            }
        }
    }

    fn value_info(&mut self, now: Moment, channel: &Arc<str>, info: ValueInfo<'_>) {
        let Some((position, conversion)) = self.select(channel, info.unit, info.is_tared) else {
            return;
        };
        let limits = info.limits.converted(conversion);
        let changes = &mut self.index.tracks[position].limits;
        let before = changes.last().map(|change| change.1).unwrap_or_default();
        if before != limits && changes.len() < MAX_MARKS {
            // Past the last change that is kept, no limit is drawn rather than a wrong one.
            let is_last = changes.len() + 1 == MAX_MARKS;
            let limits = if is_last { Limits::default() } else { limits };
            changes.push((now.0 as Micros, limits));
        }
    }

    fn command(&mut self, now: Moment, name: &str, value: Option<f64>) {
        if self.index.commands.len() < MAX_MARKS {
            self.index.commands.push(CommandMark {
                name: name.to_owned(),
                value,
                elapsed_ms: millis(now),
            });
        }
    }

    fn test_event(&mut self, now: Moment, event: &TestEvent, _: &BenchView<'_>) {
        if let TestEvent::StepBegan { step, at, .. } = event
            && self.index.steps.len() < MAX_MARKS
        {
            self.index.steps.push(StepMark {
                name: step.clone(),
                at: *at,
                elapsed_ms: millis(now),
            });
        }
    }

    fn follows_records(&self) -> bool {
        false
    }
}
