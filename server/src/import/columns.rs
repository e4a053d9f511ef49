//! Maps the columns of a wide table to channels: their names, their units, and whether they hold numbers.

use anyhow::bail;
use csv::StringRecord;

use super::detect::names_row_number;
use super::names::KnownNames;
use super::number::{Cell, DecimalEvidence};
use super::table_layout::TableLayout;
use crate::decode::{MAX_NAME_BYTES, MAX_UNIT_BYTES, bracketed_unit, split_heading, state_named};
use crate::model::config::{ChannelSettings, Config};
use crate::recording::format::unguard;

/// The last two headings of a folder's export, for the name and the ID of each row's run.
pub(crate) const RUN_COLUMNS: [&str; 2] = ["run", "run_id"];
/// The last heading of a download from the history that lacks samples, and the two words in that column.
pub(crate) const KEPT_COLUMN: &str = "kept";
pub(crate) const KEPT_WORDS: [&str; 2] = ["all", "extremes"];

pub(super) struct Column {
    pub index: usize,
    pub name: String,
    pub unit: Option<String>,
    /// A warning for the user: its name is a duplicate, or its unit disagrees with the bench file.
    pub warning: Option<String>,
    /// The state names that the bench file gives to its values.
    pub states: Vec<(i64, String)>,
    /// Whether the column holds text rather than numbers. `None` while all its cells have been empty.
    pub is_text: Option<bool>,
    /// Its series in the block that is being filled, if it was known to hold numbers when that began.
    pub series: Option<u32>,
}

impl Column {
    /// Returns the note for a column that holds text.
    pub fn words_remark(&self) -> String {
        format!("the column {:?} holds words, and was left out", self.name)
    }

    /// Parses one of its cells, which may name a state.
    pub fn cell(&self, text: &str) -> Cell {
        let state = state_named(&self.states, text.trim());
        state.map_or_else(|| Cell::of(text), |value| Cell::Number(value, None))
    }
}

/// Returns all columns except the time and an export's labels, with names spelled as in the bench file. Adds their
/// first cells to `evidence`.
pub(super) fn of(
    layout: &TableLayout,
    config: &Config,
    evidence: &mut DecimalEvidence,
) -> anyhow::Result<Vec<Column>> {
    let mut columns: Vec<Column> = Vec::new();
    let mut names = foldhash::HashMap::default();
    let known = KnownNames::of(config);
    let width = layout.header.len() - label_count(layout);
    for (index, heading) in layout.header.iter().enumerate().take(width) {
        // LabVIEW can repeat the time before each channel.
        if layout.time_columns().any(|column| column == index)
            || (layout.has_comments && heading == "X_Value")
            || (index < layout.time_column && names_row_number(heading))
        {
            continue;
        }
        let (name, unit) = split_heading(unguard(heading.trim()));
        let unit_below = layout.units.as_ref().and_then(|units| units.get(index));
        let unit = unit_below.filter(|_| unit.is_empty()).unwrap_or(unit);
        let unit = bracketed_unit(unit).unwrap_or(unit.trim());
        let mut name = match name {
            "" => format!("ch{}", columns.len() + 1),
            name => known.canonical(name),
        };
        check_name(&name)?;
        let mut renamed = None;
        while names.contains_key(&name) {
            let first = renamed.get_or_insert_with(|| name.clone());
            let uses = names.entry(first.clone()).or_default();
            *uses += 1;
            name = format!("{first}.{uses}");
        }
        names.insert(name.clone(), 1_u32);
        if let Some(first) = renamed.as_ref().filter(|first| {
            is_judged(&config.settings_for(first)) && !is_judged(&config.settings_for(&name))
        }) {
            bail!(
                "two columns are called {first:?}, and its limits could be for either: rename one, or give {name:?} limits too"
            );
        }
        let settings = config.settings_for(&name);
        let cells = layout.rows.iter().filter_map(|row| row.get(index));
        let cells = Vec::from_iter(cells.map(Cell::of));
        let is_text = if is_judged(&settings) {
            Some(false)
        } else {
            is_text(&cells)
        };
        if is_text != Some(true) {
            evidence.add(&cells);
        }
        let unit = Some(unit).filter(|&unit| is_valid_unit(unit) && unit != "-");
        columns.push(Column {
            index,
            warning: renamed
                .map(|first| format!("another column called {first:?} was read as {name:?}"))
                .or_else(|| warning(&name, unit?, &settings)),
            name,
            unit: unit.map(str::to_owned),
            states: settings.states.unwrap_or_default(),
            is_text,
            series: None,
        });
    }
    if let Some(first) = columns.first()
        && columns.iter().all(|column| column.is_text == Some(true))
    {
        let mut cells = layout.rows.iter().filter_map(|row| row.get(first.index));
        let word = cells.find(|cell| Cell::of(cell) == Cell::Text);
        bail!(
            "no column holds mostly numbers: {:?} has {:.60?}",
            first.name,
            word.unwrap_or_default().trim()
        );
    }
    Ok(columns)
}

/// Counts the last columns that Blockgauge's own export added to label the rows. They are no channels, even if a glob
/// matches them or a run's name is a number.
fn label_count(layout: &TableLayout) -> usize {
    let is_kept = |row: &StringRecord| {
        let last = row.get(layout.header.len() - 1);
        last.is_some_and(|cell| KEPT_WORDS.contains(&cell))
    };
    match &Vec::from_iter(&layout.header)[..] {
        ["time", _, .., name, id] if [*name, *id] == RUN_COLUMNS => RUN_COLUMNS.len(),
        ["time", _, .., KEPT_COLUMN] if layout.rows.first().is_some_and(is_kept) => 1,
        _ => 0,
    }
}

pub(super) fn check_name(name: &str) -> anyhow::Result<()> {
    if !(1..=MAX_NAME_BYTES).contains(&name.len()) {
        bail!(
            "a channel's name must have from 1 to {MAX_NAME_BYTES} bytes, and one has {}",
            name.len()
        );
    }
    Ok(())
}

/// Whether a cell is kept as a unit. One that is empty or too long is not.
pub(super) fn is_valid_unit(unit: &str) -> bool {
    (1..=MAX_UNIT_BYTES).contains(&unit.len())
}

fn warning(name: &str, unit: &str, settings: &ChannelSettings) -> Option<String> {
    let wanted = settings.unit.as_deref()?;
    match (unit == wanted, settings.calibrate.is_some()) {
        (true, true) => Some(format!(
            "{name:?} is in {unit} already, and the bench file calibrates it: an export is calibrated twice"
        )),
        (false, false) if settings.raw_unit_for(unit).is_none() => Some(format!(
            "{name:?} is in {unit} here and in {wanted} in the bench file, which it cannot be converted to"
        )),
        _ => None,
    }
}

fn is_judged(settings: &ChannelSettings) -> bool {
    settings.has_limits() || settings.required == Some(true) || settings.states.is_some()
}

fn is_text(cells: &[Cell]) -> Option<bool> {
    let texts = cells.iter().filter(|cell| **cell == Cell::Text).count();
    let numbers = cells.iter().filter(|cell| cell.is_number()).count();
    (texts + numbers > 0).then_some(texts > numbers)
}
