//! Chooses the column of a wide table that holds the time, by its heading and its content.
//!
//! Each column is ranked by its [`Evidence`]. Among those that are surely times, one that runs forward
//! through the first rows is preferred to one that has holes, stands still or starts again. Row numbers are
//! never the time.

use anyhow::bail;
use csv::StringRecord;
use jiff::tz::TimeZone;

use super::number::Cell;
use super::options::{DateOrder, FormatOptions};
use super::table_layout::{FractionColumn, TableLayout, is_blank};
use super::time_cell::{SECOND, TimeCell};
use super::time_column::TimeColumn;
use crate::decode::{
    TimeUnit, is_common_unit, is_plainly_time, mentions_time, mentions_time_or_its_unit,
    split_heading,
};

/// Further columns are not compared, which bounds the work on a wide table of times.
const MAX_CANDIDATES: usize = 64;
/// Words in a heading that mean the time since the log began, as in `Test Time`.
const SINCE_START: &[&str] = &["elapsed", "log", "relative", "run", "test", "total"];
/// Words in a heading that mean the duration of something shorter, as in `Step Time`.
const DURATIONS: &[&str] = &[
    "cycle", "delay", "delta", "interval", "lap", "period", "segment", "step",
];
/// Words in a heading that mean a number for each row.
const ROW_NUMBERS: &[&str] = &[
    "count", "counter", "id", "idx", "index", "line", "no", "nr", "num", "number", "point", "rec",
    "record", "row", "sample", "scan", "seq", "sequence",
];

/// Why a column may be the time, from the weakest reason to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Evidence {
    /// It holds numbers, and comes first.
    Position,
    /// It holds numbers, and its heading has to do with time: `On time`, `T`.
    Hint,
    /// It holds dates that repeat from row to row.
    CoarseDate,
    /// It holds clock times without a date.
    Clock,
    /// It holds numbers, and its heading says that they count from the start.
    Elapsed,
    /// It holds numbers, and is called the time.
    Named,
    Dated,
    /// It comes first, and is surely a time.
    First,
}

struct Candidate {
    column: usize,
    clock_column: Option<usize>,
    evidence: Evidence,
    /// Why its first rows make no time axis, if they do not.
    flaw: Option<&'static str>,
}

impl Candidate {
    fn rank(&self) -> impl Ord + use<> {
        let is_sure = self.evidence > Evidence::Hint;
        let leftmost = std::cmp::Reverse(self.column);
        (is_sure, self.flaw.is_none(), self.evidence, leftmost)
    }
}

/// Sets the time columns of `layout`, and returns whether they are surely the time. `named` is the heading
/// that the user gave with `--time-column`.
pub(super) fn choose(
    layout: &mut TableLayout,
    named: Option<&str>,
    options: &FormatOptions,
) -> anyhow::Result<bool> {
    let table = Rows::of(layout, options);
    let candidates = match named {
        Some(name) => vec![table.named(name)?],
        None => table.candidates(),
    };
    let Some(best) = candidates.iter().max_by_key(|candidate| candidate.rank()) else {
        let (heading, cell) = table.first_cell();
        bail!(
            "no column is the time: the first is {heading:.60?}, with {cell:.60?}. Add a column headed time, or name one with --time-column"
        );
    };
    let heading = table.heading(best.column);
    let passed_over = candidates.iter().find(|it| it.evidence > best.evidence);
    let remark = match passed_over {
        Some(other) => other.flaw.map(|flaw| {
            let other = table.heading(other.column);
            format!("the time was read from {heading:.60?}, since {other:.60?} {flaw}")
        }),
        None => (best.evidence == Evidence::Position).then(|| {
            format!(
                "no column is headed time, so {heading:.60?} was read as the time; name another with --time-column"
            )
        }),
    };
    let fraction = table.fraction(best);
    (layout.time_column, layout.clock_column) = (best.column, best.clock_column);
    (layout.fraction, layout.remark) = (fraction, remark);
    Ok(best.evidence > Evidence::Hint)
}

/// Returns whether the rows under `header` may have their time in `column`, given that their first cell
/// with content is in `first`.
pub(super) fn may_hold_time(header: &StringRecord, column: usize, first: usize) -> bool {
    let heading = header.get(column).unwrap_or_default();
    column == first || mentions_time_or_its_unit(heading) || has_word(heading, &["elapsed"])
}

/// Returns whether `heading` is `name`, with or without its unit, in any letter case.
pub(super) fn is_called(heading: &str, name: &str) -> bool {
    let (heading, name) = (heading.trim().to_lowercase(), name.trim().to_lowercase());
    heading == name || split_heading(&heading).0 == name
}

fn has_word(heading: &str, words: &[&str]) -> bool {
    let heading = split_heading(heading.trim()).0.to_lowercase();
    // `TestTime` and `RecordNo` are two words each.
    let is_listed = |word: &str| {
        let stem = ["time", "no", "num", "number", "index", "id"]
            .into_iter()
            .find_map(|ending| word.strip_suffix(ending));
        words.contains(&word) || stem.is_some_and(|stem| words.contains(&stem))
    };
    heading.split(|c: char| !c.is_alphabetic()).any(is_listed)
}

/// Returns whether `heading` is that of a fraction of a second, as `Fractional Seconds` is.
fn names_fraction(heading: &str) -> bool {
    let heading = heading.to_lowercase();
    heading.contains("subsec") || (heading.contains("frac") && heading.contains("sec"))
}

/// The header of a table, and its first rows of data.
struct Rows<'a> {
    layout: &'a TableLayout,
    options: &'a FormatOptions,
    rows: Vec<&'a StringRecord>,
}

impl<'a> Rows<'a> {
    fn of(layout: &'a TableLayout, options: &'a FormatOptions) -> Self {
        let has_number = |row: &StringRecord| row.iter().any(|cell| Cell::of(cell).is_number());
        let is_data = |row: &&StringRecord| {
            !is_blank(row) && **row != layout.header && !row[0].starts_with('#') && has_number(row)
        };
        let mut rows = Vec::from_iter(layout.rows.iter().filter(is_data));
        if rows.is_empty() {
            rows.extend(layout.rows.first());
        }
        // Leave out a last row that is cut short, and a footer with words such as `Mean`.
        let is_word = |row: &StringRecord| {
            row[0].trim().starts_with(char::is_alphabetic) && TimeCell::of(&row[0]).is_none()
        };
        while let [first, .., last] = rows[..]
            && (last.len() < first.len() || (is_word(last) && !is_word(first)))
        {
            rows.pop();
        }
        Self {
            layout,
            options,
            rows,
        }
    }

    fn heading(&self, column: usize) -> &'a str {
        self.layout.header.get(column).unwrap_or_default().trim()
    }

    fn cells(&self, column: usize) -> impl Iterator<Item = &'a str> {
        let cell = move |row: &&'a StringRecord| row.get(column).unwrap_or_default().trim();
        self.rows.iter().map(cell)
    }

    fn first_column(&self) -> usize {
        let is_used = |&column: &usize| self.cells(column).any(|cell| !cell.is_empty());
        (0..self.layout.header.len()).find(is_used).unwrap_or(0)
    }

    fn first_cell(&self) -> (&'a str, &'a str) {
        let column = self.first_column();
        let cell = self.cells(column).next().unwrap_or_default();
        (self.heading(column), cell)
    }

    fn named(&self, name: &str) -> anyhow::Result<Candidate> {
        let mut headings = self.layout.header.iter();
        let Some(column) = headings.position(|heading| is_called(heading, name)) else {
            bail!("--time-column is {name:?}, and no column has that heading");
        };
        Ok(Candidate {
            column,
            clock_column: self.clock_beside(column),
            evidence: Evidence::First,
            flaw: None,
        })
    }

    fn candidates(&self) -> Vec<Candidate> {
        let first = self.first_column();
        let leading = first + usize::from(self.numbers_rows(first));
        let mut all: Vec<Candidate> = (leading..self.layout.header.len())
            .filter_map(|column| self.candidate(column, first, leading))
            .take(MAX_CANDIDATES)
            .collect();
        // A clock beside a date is part of it. One that comes first stands alone if the two do not agree.
        let is_joined = |it: &&Candidate| it.flaw.is_none() || it.clock_column > Some(it.column);
        let joined = Vec::from_iter(
            all.iter()
                .filter(is_joined)
                .filter_map(|it| it.clock_column),
        );
        all.retain(|it| !joined.contains(&it.column));
        // Under any heading, 1, 2, 3 is a weaker claim than another column's, even one with a flaw.
        if all.len() > 1 && self.counts_by_one(first) {
            all.retain(|it| it.evidence > Evidence::Position);
        }
        all
    }

    /// Judges one column. `leading` is the first column that does not number the rows.
    fn candidate(&self, column: usize, first: usize, leading: usize) -> Option<Candidate> {
        let heading = self.heading(column);
        let is_titled = may_hold_time(&self.layout.header, column, first);
        // A clock that has no fix yet leaves its first cells empty.
        let searched = if is_titled { self.rows.len() } else { 1 };
        let example = self.cells(column).take(searched).find_map(TimeCell::of)?;
        let evidence = match example {
            TimeCell::Count(_) => evidence_of_numbers(heading, column == first, column == leading)?,
            TimeCell::Dated(..) => Evidence::Dated,
            _ if column != leading && !is_titled => return None,
            _ => Evidence::Clock,
        };
        let clock_column = self.clock_beside(column);
        let times = self.times(column, clock_column);
        let pairs = || times.windows(2).filter_map(|pair| pair[0].zip(pair[1]));
        let repeats = pairs().filter(|(before, after)| before == after).count();
        let stands_still = repeats > 0 && repeats + 1 == times.len();
        if stands_still && !is_titled {
            return None;
        }
        let steps_back = pairs().any(|(before, after)| after < before);
        let flaw = if times.contains(&None) {
            Some("has cells that are not times")
        } else if steps_back {
            Some("steps back")
        } else {
            stands_still.then_some("stands still")
        };
        // Without a heading to say so, numbers that fall or stand still are a measurement.
        if evidence == Evidence::Position && (stands_still || steps_back) {
            return None;
        }
        let is_date_only = matches!(example, TimeCell::Dated(_, None, _)) && clock_column.is_none();
        let is_first = column == first && !is_date_only && !has_word(heading, DURATIONS);
        let evidence = match evidence {
            _ if is_first && evidence >= Evidence::Clock => Evidence::First,
            Evidence::Dated if 2 * repeats >= times.len() => Evidence::CoarseDate,
            other => other,
        };
        Some(Candidate {
            column,
            clock_column,
            evidence,
            flaw,
        })
    }

    /// Returns whether the column has the heading and the integers of a row number.
    fn numbers_rows(&self, column: usize) -> bool {
        let heading = self.heading(column);
        let has_heading = (heading.ends_with('#') || has_word(heading, ROW_NUMBERS))
            && !mentions_time_or_its_unit(heading)
            && !has_word(heading, &["elapsed"]);
        let is_integer = |cell: &str| cell.parse::<u32>().is_ok();
        (has_heading && self.cells(column).next().is_some_and(is_integer))
            || (heading.is_empty() && self.counts_by_one(column))
    }

    fn counts_by_one(&self, column: usize) -> bool {
        let mut cells = self.cells(column).map(|cell| cell.parse::<u32>().ok());
        let start = cells.next().flatten();
        start.is_some_and(|start| cells.zip(1..).all(|(it, n)| it == start.checked_add(n)))
    }

    /// Returns the column with the time of day, if `column` has only dates.
    fn clock_beside(&self, column: usize) -> Option<usize> {
        let row = self.rows.first()?;
        let date = row.get(column)?.trim();
        let parsed @ TimeCell::Dated(_, None, _) = TimeCell::of(date)? else {
            return None;
        };
        // One date that may be either way round adds only a doubt to a clock that precedes it.
        let is_doubtful = parsed.needs_order() && parsed.order().or(self.options.dates).is_none();
        let is_needless = is_doubtful && self.cells(column).all(|cell| cell == date);
        let neighbours = [Some(column + 1), column.checked_sub(1)].into_iter();
        let titled = (0..row.len()).filter(|&other| is_plainly_time(self.heading(other)));
        neighbours.flatten().chain(titled).find(|&other| {
            let cell = row.get(other).unwrap_or_default().trim();
            let is_clock = cell.contains(':')
                || (mentions_time(self.heading(other)) && !Cell::of(cell).is_number());
            let joined = TimeCell::of(&format!("{date} {cell}"));
            is_clock
                && matches!(joined, Some(TimeCell::Dated(_, Some(_), _)))
                && !(is_needless && other < column)
        })
    }

    /// Reads a column as the time. A doubt that an option settles is settled either way, since it does not
    /// change which rows come first.
    fn times(&self, column: usize, clock_column: Option<usize>) -> Vec<Option<i64>> {
        let parse = |row: &&StringRecord| match clock_column {
            Some(clock) => {
                TimeCell::of(&format!("{} {}", row.get(column)?, row.get(clock)?.trim()))
            }
            None => TimeCell::of(row.get(column)?),
        };
        let cells = Vec::from_iter(self.rows.iter().map(parse));
        let mut parsed = cells.iter().flatten();
        let is_short = matches!(parsed.clone().next(), Some(TimeCell::ShortClock(_)));
        let order = self.options.dates.or(parsed.find_map(|cell| cell.order()));
        let mut times = TimeColumn::new(
            self.heading(column),
            order.or(Some(DateOrder::Dmy)),
            self.options.time_unit.or(is_short.then_some(TimeUnit::Min)),
            TimeZone::system(),
        );
        let read = |cell: Option<TimeCell>| times.read(cell?).ok();
        cells.into_iter().map(read).collect()
    }

    /// Finds the column that holds the fractions of `time`'s whole seconds: one that is called so, or one
    /// such as `ms` that follows the time.
    fn fraction(&self, time: &Candidate) -> Option<FractionColumn> {
        let titled = self.layout.header.iter().position(names_fraction);
        let next = time.column.max(time.clock_column.unwrap_or(0)) + 1;
        let column = titled.unwrap_or(next);
        let unit = match titled {
            Some(_) => TimeUnit::in_heading(self.heading(column)).unwrap_or(TimeUnit::S),
            None => TimeUnit::named(self.heading(column)).filter(|unit| unit.micros() < 1e6)?,
        };
        let fraction = FractionColumn { column, unit };
        let seconds = self.times(time.column, time.clock_column);
        let mut times = Vec::new();
        for (second, cell) in seconds.into_iter().zip(self.cells(column)) {
            if let Some(second) = second {
                times.push((second, fraction.micros(cell)?));
            }
        }
        let is_whole = times.iter().all(|(second, _)| second % SECOND == 0);
        let same_second = || times.windows(2).filter(|pair| pair[0].0 == pair[1].0);
        // Except after a date, `ms` may be a measurement, unless it is needed to tell rows apart.
        let is_unix_time =
            (self.cells(time.column).next()?.parse()).is_ok_and(|count: f64| count > 1e8);
        let is_dated = times.first()?.0 > 100_000_000 * SECOND && !is_unix_time;
        let is_meant = titled.is_some()
            || is_dated
            || (is_unix_time && unit == TimeUnit::Ns)
            || same_second().next().is_some();
        let runs_forward = titled.is_some() || same_second().all(|pair| pair[0] <= pair[1]);
        (column != time.column && is_whole && is_meant && runs_forward).then_some(fraction)
    }
}

/// Judges a column of plain numbers by its heading and its place.
fn evidence_of_numbers(heading: &str, is_first: bool, is_leading: bool) -> Option<Evidence> {
    let (name, unit) = split_heading(heading);
    let has_time_unit = TimeUnit::in_heading(heading).is_some();
    if names_fraction(heading) || (is_common_unit(unit) && !has_time_unit && !mentions_time(name)) {
        return None;
    }
    let is_about_time = mentions_time(name) || has_word(heading, &["elapsed"]);
    // `millis` or `Seconds`, but not `min` or `H`.
    let is_unit = TimeUnit::named(name).is_some() && (name.len() > 3 || is_first);
    if has_word(heading, DURATIONS) && (is_about_time || has_time_unit) {
        is_leading.then_some(Evidence::Hint)
    } else if is_plainly_time(heading) {
        Some(Evidence::Named)
    } else if name.eq_ignore_ascii_case("t") {
        // A capital `T` is as often a temperature.
        match name == "t" || has_time_unit {
            true if is_leading => Some(Evidence::Elapsed),
            _ => (is_leading || has_time_unit).then_some(Evidence::Hint),
        }
    } else if (is_about_time && has_word(heading, SINCE_START))
        || (is_leading && (is_about_time || is_unit))
    {
        Some(Evidence::Elapsed)
    } else if is_about_time
        || is_unit
        || (is_leading && has_time_unit && (is_first || !unit.is_empty()))
    {
        Some(Evidence::Hint)
    } else {
        is_first.then_some(Evidence::Position)
    }
}
