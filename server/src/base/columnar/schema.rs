//! Maps the many types of Parquet columns to the few kinds that a log has.

use parquet::basic::{ConvertedType, LogicalType, TimeUnit, Type};
use parquet::file::metadata::FileMetaData;
use parquet::schema::types::ColumnDescriptor;

use super::arrow_schema::durations;
use super::checksum::footer_entry;

/// What a column holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    /// Integers, floats, decimals or booleans.
    Number,
    /// Numbers of seconds.
    Duration,
    Text,
    /// Microseconds since 1970, in UTC or in local time.
    Timestamp {
        is_utc: bool,
    },
    /// Microseconds from 1970 to a day's start.
    Date,
    /// Microseconds since midnight.
    TimeOfDay,
}

/// A column that can be read.
#[derive(Clone, Debug)]
pub(crate) struct Field {
    pub name: String,
    pub kind: Kind,
    /// Its position among the file's columns.
    pub(super) position: usize,
    /// The stored integer that stands for 1, or for a second.
    pub(super) scale: f64,
    pub(super) is_unsigned: bool,
    /// The definition level of a cell that is not null.
    pub(super) full_level: i16,
}

/// Returns the columns that can be read, and the names of the others. An index from pandas comes first, as it does in
/// a CSV file, and has an empty name unless the user gave it one.
pub(super) fn fields(footer: &FileMetaData) -> (Vec<Field>, Vec<String>) {
    let durations = foldhash::HashMap::from_iter(durations(footer));
    let (mut fields, mut unreadable) = (Vec::new(), Vec::new());
    for (position, column) in footer.schema_descr().columns().iter().enumerate() {
        let name = column.path().string();
        let Some((kind, scale)) = kind_of(column, durations.get(&name).copied()) else {
            unreadable.extend(column.path().parts().first().cloned());
            continue;
        };
        fields.push(Field {
            name,
            kind,
            position,
            scale,
            is_unsigned: matches!(
                column.converted_type(),
                ConvertedType::UINT_32 | ConvertedType::UINT_64
            ),
            full_level: column.max_def_level(),
        });
    }
    let pandas = footer_entry(footer, "pandas").unwrap_or_default();
    let pandas: serde_json::Value = serde_json::from_str(pandas).unwrap_or_default();
    let index = pandas["index_columns"].as_array().into_iter().flatten();
    let index = foldhash::HashSet::from_iter(index.filter_map(|name| name.as_str()));
    fields.sort_by_key(|field| !index.contains(&*field.name));
    for field in &mut fields {
        if field.name.starts_with("__index_level_") {
            field.name.clear();
        }
    }
    unreadable.dedup();
    (fields, unreadable)
}

/// Returns a column's kind and [scale](Field::scale). `duration_ticks` is given if Arrow calls it a duration.
fn kind_of(column: &ColumnDescriptor, duration_ticks: Option<f64>) -> Option<(Kind, f64)> {
    use ConvertedType as Converted;
    let ticks = |unit: &TimeUnit| match unit {
        TimeUnit::MILLIS => 1e3,
        TimeUnit::MICROS => 1e6,
        TimeUnit::NANOS => 1e9,
    };
    let utc = Kind::Timestamp { is_utc: true };
    let types = (column.logical_type_ref(), column.converted_type());
    Some(match (types, column.physical_type()) {
        _ if column.max_rep_level() > 0 => return None,
        ((Some(LogicalType::Timestamp(time)), _), _) => {
            let is_utc = time.is_adjusted_to_u_t_c;
            (Kind::Timestamp { is_utc }, ticks(&time.unit))
        }
        ((Some(LogicalType::Time(time)), _), _) => (Kind::TimeOfDay, ticks(&time.unit)),
        ((_, Converted::TIMESTAMP_MILLIS), _) => (utc, 1e3),
        ((_, Converted::TIMESTAMP_MICROS), _) | (_, Type::INT96) => (utc, 1e6),
        ((_, Converted::TIME_MILLIS), _) => (Kind::TimeOfDay, 1e3),
        ((_, Converted::TIME_MICROS), _) => (Kind::TimeOfDay, 1e6),
        ((_, Converted::DATE), _) => (Kind::Date, 1.0 / 86_400.0),
        ((_, Converted::DECIMAL), _) => (
            Kind::Number,
            format!("1e{}", column.type_scale()).parse().ok()?,
        ),
        (_, Type::FIXED_LEN_BYTE_ARRAY) => return None,
        (_, Type::BYTE_ARRAY) => (Kind::Text, 1.0),
        _ => duration_ticks.map_or((Kind::Number, 1.0), |ticks| (Kind::Duration, ticks)),
    })
}
