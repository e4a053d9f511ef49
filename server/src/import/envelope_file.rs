//! Reads an envelope's CSV file, however a spreadsheet saved it, and writes one.

use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, anyhow, bail, ensure};
use csv::StringRecord;
use foldhash::{HashMap, HashSet};
use indicatif::ProgressBar;

use super::number::{Cell, DecimalEvidence, unit_in};
use super::options::DecimalMark;
use super::table_layout::{SEPARATORS, csv_reader, is_blank};
use super::text;
use crate::base::names::MAX_NAME_BYTES;
use crate::base::number::{plain, push_exact};
use crate::decode::MAX_UNIT_BYTES;
use crate::model::config::Test;
use crate::model::envelope::{Band, BandPoint, Envelope, MAX_BANDED_CHANNELS, check_fit};
use crate::recording::format::{push_cell, unguard};

const HEADINGS: [&str; 7] = ["channel", "step", "at", "seconds", "low", "high", "unit"];
/// The indices of [`HEADINGS`].
const CHANNEL: usize = 0;
const STEP: usize = 1;
const AT: usize = 2;
const SECONDS: usize = 3;
const LOW: usize = 4;
const HIGH: usize = 5;
const UNIT: usize = 6;

const MAX_BYTES: u64 = 32 << 20;
pub(crate) const MAX_ENVELOPE_ROWS: usize = 200_000;
pub(crate) const MAX_BANDS: usize = 10_000;
/// A title and notes may take this many rows above the headings.
const MAX_TITLE_ROWS: usize = 50;

/// Reads the envelope of `test`, if it has one. Fails if the file is missing, broken, or for other steps.
pub(crate) fn read_envelope(test: &Test) -> anyhow::Result<Option<Arc<Envelope>>> {
    let Some((file, path)) = test.envelope.as_ref().zip(test.envelope_path.as_ref()) else {
        return Ok(None);
    };
    let read = || {
        let (file, bands) = (file.clone(), parse(&contents(path)?)?);
        let envelope = Envelope { file, bands };
        check_fit(&envelope, test).map_err(|reason| anyhow!(reason))?;
        anyhow::Ok(Some(Arc::new(envelope)))
    };
    read().map_err(|error| anyhow!("the envelope {file:?} cannot be used: {error:#}"))
}

/// Returns the text of an envelope's file.
pub(crate) fn write_envelope(bands: &[Arc<Band>]) -> String {
    let mut text = HEADINGS.join(",") + "\n";
    for band in bands {
        for &BandPoint(seconds, low, high) in &band.points {
            push_cell(&mut text, &band.channel);
            text.push(',');
            push_cell(&mut text, &band.step);
            for number in [band.at, Some(seconds), low, high] {
                text.push(',');
                number.into_iter().for_each(|it| push_exact(&mut text, it));
            }
            text.push(',');
            push_cell(&mut text, band.unit.as_deref().unwrap_or_default());
            text.push('\n');
        }
    }
    text
}

fn contents(path: &Path) -> anyhow::Result<Vec<u8>> {
    // Opening a pipe or a device could block for ever.
    ensure!(path.metadata()?.is_file(), "it is not a file");
    let mut bytes = Vec::new();
    let file = text::open(path, None, &ProgressBar::hidden())?;
    file.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
    ensure!(
        bytes.len() as u64 <= MAX_BYTES,
        "it is larger than {} MiB",
        MAX_BYTES >> 20
    );
    Ok(bytes)
}

/// The rows below the headings. Each has its line, and its cells in the order of [`HEADINGS`].
type Rows = Vec<(u64, Cells)>;
type Cells = [String; HEADINGS.len()];

/// Returns the column of each heading, if `record` has all of them. Only `at` and `unit` may be missing.
fn columns_in(record: &StringRecord) -> Option<[Option<usize>; HEADINGS.len()]> {
    let columns = HEADINGS.map(|heading| {
        // A heading may have a unit, as in `low (A)`.
        let mut names = record
            .iter()
            .map(|cell| cell.split(['(', '[']).next().unwrap_or(cell));
        names.position(|name| name.trim().eq_ignore_ascii_case(heading))
    });
    [CHANNEL, STEP, SECONDS, LOW, HIGH]
        .iter()
        .all(|&index| columns[index].is_some())
        .then_some(columns)
}

fn rows(bytes: &[u8]) -> anyhow::Result<(Rows, u8)> {
    for separator in SEPARATORS {
        let mut records = csv_reader(bytes, separator).into_records();
        let mut title = records.by_ref().take(MAX_TITLE_ROWS).flatten();
        let Some((columns, width)) = title.find_map(|it| Some((columns_in(&it)?, it.len()))) else {
            continue;
        };
        let mut rows = Rows::new();
        for record in records {
            let record = record?;
            if is_blank(&record) || columns_in(&record).is_some() {
                continue;
            }
            let line = record.position().map_or(0, csv::Position::line);
            ensure!(
                rows.len() < MAX_ENVELOPE_ROWS,
                "it has more than {MAX_ENVELOPE_ROWS} rows"
            );
            ensure!(
                record.iter().skip(width).all(|cell| cell.trim().is_empty()),
                "line {line} has more cells than there are headings: with decimal commas, separate the cells by semicolons"
            );
            ensure!(
                columns
                    .iter()
                    .flatten()
                    .all(|&column| column < record.len()),
                "line {line} has fewer cells than there are headings: the file may be cut short"
            );
            let cell = |column: Option<usize>| column.map_or("", |it| record[it].trim()).to_owned();
            rows.push((line, columns.map(cell)));
        }
        return Ok((rows, separator));
    }
    bail!(
        "it has no row of headings: begin it with {}",
        HEADINGS.join(",")
    )
}

fn number(text: &str, mark: Option<DecimalMark>) -> anyhow::Result<Option<f64>> {
    if let Some(unit) = unit_in(text) {
        bail!(
            "{text:?} has the unit {unit}: write the number alone, in seconds or the channel's own unit"
        );
    }
    match Cell::of(text) {
        Cell::Empty => Ok(None),
        Cell::Number(value, _) => Ok(Some(value)),
        Cell::Ambiguous(own, value) if Some(own) == mark => Ok(Some(value)),
        Cell::Ambiguous(..) if mark.is_some() => Ok(Some(
            text.replace([',', '.'], "").replace('−', "-").parse()?,
        )),
        Cell::Ambiguous(..) => bail!(
            "{text:?} may have decimals or thousands: write it with four decimals, or with no separator"
        ),
        Cell::Fault(_) | Cell::Text => bail!("{text:?} is not a number"),
    }
}

fn point(cells: &Cells, mark: Option<DecimalMark>) -> anyhow::Result<(Option<f64>, BandPoint)> {
    let [at, seconds, low, high] = [AT, SECONDS, LOW, HIGH]
        .map(|index| number(&cells[index], mark).with_context(|| format!("`{}`", HEADINGS[index])));
    let (at, low, high) = (at?, low?, high?);
    let seconds = seconds?
        .filter(|&it| it >= 0.0)
        .context("`seconds` must be 0 or more")?;
    for index in [CHANNEL, STEP] {
        ensure!(!cells[index].is_empty(), "`{}` is empty", HEADINGS[index]);
    }
    for (index, most) in [
        (CHANNEL, MAX_NAME_BYTES),
        (STEP, MAX_NAME_BYTES),
        (UNIT, MAX_UNIT_BYTES),
    ] {
        let text = unguard(&cells[index]);
        ensure!(
            text.len() <= most && !text.contains(char::is_control),
            "`{}` must be one line of at most {most} bytes",
            HEADINGS[index]
        );
    }
    if let Some((low, high)) = low.zip(high).filter(|(low, high)| low > high) {
        bail!("`low` ({}) is above `high` ({})", plain(low), plain(high));
    }
    Ok((at, BandPoint(seconds, low, high)))
}

fn parse(bytes: &[u8]) -> anyhow::Result<Vec<Arc<Band>>> {
    let (rows, separator) = rows(bytes)?;
    let mut evidence = DecimalEvidence::default();
    for index in [AT, SECONDS, LOW, HIGH] {
        evidence.add(&Vec::from_iter(
            rows.iter().map(|(_, cells)| Cell::of(&cells[index])),
        ));
    }
    let (mark, is_guess) = evidence.mark(separator);
    let (mut bands, mut indices) = (Vec::new(), HashMap::default());
    for (line, cells) in &rows {
        let (at, point) =
            point(cells, mark.filter(|_| !is_guess)).with_context(|| format!("line {line}"))?;
        let (channel, step) = (unguard(&cells[CHANNEL]), unguard(&cells[STEP]));
        let key = (channel, step, at.map(|at| (at + 0.0).to_bits()));
        let index = *indices.entry(key).or_insert_with(|| {
            let (channel, step, points) = (channel.into(), step.to_owned(), Vec::new());
            bands.push(Band {
                channel,
                step,
                at,
                unit: None,
                points,
            });
            bands.len() - 1
        });
        ensure!(index < MAX_BANDS, "it has more than {MAX_BANDS} bands");
        let (band, unit) = (&mut bands[index], unguard(&cells[UNIT]));
        ensure!(
            unit.is_empty() || **band.unit.get_or_insert_with(|| unit.into()) == *unit,
            "line {line}: `unit` differs from that of the band's earlier rows"
        );
        band.points.push(point);
    }
    ensure!(
        HashSet::from_iter(bands.iter().map(|band| &band.channel)).len() <= MAX_BANDED_CHANNELS,
        "it has more than {MAX_BANDED_CHANNELS} channels"
    );
    ensure!(!bands.is_empty(), "it has no rows below its headings");
    for Band {
        channel,
        step,
        points,
        ..
    } in &mut bands
    {
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        let has_both = |side: fn(&BandPoint) -> Option<f64>| {
            points.len() == 1 && side(&points[0]).is_some()
                || points
                    .windows(2)
                    .any(|pair| pair.iter().all(|it| side(it).is_some()))
        };
        ensure!(
            has_both(|it| it.1) || has_both(|it| it.2),
            "the band of {channel:?} in step {step:?} never has a limit: fill in `low` or `high` on two rows that follow each other"
        );
    }
    Ok(Vec::from_iter(bands.into_iter().map(Arc::new)))
}

#[cfg(test)]
mod tests {
    use super::*;

    const CLEAN: &str = "channel,step,at,seconds,low,high,unit\namps,load,1.5,0,-0.25,1200.5,A\namps,load,1.5,0.125,1,,A\n";

    #[test]
    fn a_spreadsheets_copy_reads_like_the_clean_file() {
        let clean = parse(CLEAN.as_bytes()).unwrap();
        assert_eq!(write_envelope(&clean), CLEAN);
        for saved in [
            CLEAN.replace(',', ";").replace('.', ",").replace('\n', "\r\n"),
            CLEAN.replace(',', "\t"),
            format!("sep=,\nBench 3,,\n\n{}\n,,,,,\n", CLEAN.replace("channel,step", " Channel ,STEP")),
            "High (A);Low (A);Seconds;At;Step;Channel;Note;Unit\n;1;0,125;1,5;load;amps;end;A\n1.200,5;−0,25;0;1,5;load;amps;;\n".to_owned(),
        ] {
            assert_eq!(parse(saved.as_bytes()).unwrap(), clean, "{saved}");
        }
    }

    #[test]
    fn a_mistake_is_named_with_its_line() {
        let heading = "channel,step,at,seconds,low,high\n";
        let long_name = format!("{},s,,0,1,2", "a".repeat(129));
        let channels = String::from_iter((0..257).map(|it| format!("a{it},s,,0,1,2\n")));
        for (rows, message) in [
            (
                &*long_name,
                "line 2: `channel` must be one line of at most 128 bytes",
            ),
            (&channels, "it has more than 256 channels"),
            ("", "it has no rows below its headings"),
            ("a,s,,0,2,1", "line 2: `low` (2) is above `high` (1)"),
            (
                "a,s,,0,1,2\na,s,,1,x,2",
                "line 3: `low`: \"x\" is not a number",
            ),
            ("a,s,,0,NaN,2", "line 2: `low`: \"NaN\" is not a number"),
            (
                "a,s,,20 ms,1,2",
                "line 2: `seconds`: \"20 ms\" has the unit ms",
            ),
            ("a,s,,0,0,5,1,5", "line 2 has more cells"),
            ("a,s,,0,1", "line 2 has fewer cells"),
            ("a,,,0,1,2", "line 2: `step` is empty"),
            (
                "a,s,,0,1,\na,s,,1,,2",
                "the band of \"a\" in step \"s\" never has a limit",
            ),
        ] {
            let error = format!(
                "{:#}",
                parse(format!("{heading}{rows}").as_bytes()).unwrap_err()
            );
            assert!(error.starts_with(message), "{error}");
        }
    }
}
