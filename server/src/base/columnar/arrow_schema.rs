//! Finds the duration columns of a file from pandas or polars.
//!
//! Parquet has no type for a duration, so they store a plain integer and name its unit only in the footer's Arrow
//! schema. That is a FlatBuffers message, of which this reads the few fields that it needs.

use parquet::file::metadata::FileMetaData;

use super::checksum::footer_entry;

/// The field numbers in Arrow's `Message.fbs` and `Schema.fbs`.
const MESSAGE_HEADER: usize = 2;
const SCHEMA_FIELDS: usize = 1;
const FIELD_NAME: usize = 0;
const FIELD_TYPE_TAG: usize = 2;
const FIELD_TYPE: usize = 3;
const DURATION_UNIT: usize = 0;
const DURATION_TAG: u8 = 18;
/// The ticks in a second, by Arrow's `TimeUnit`.
const TICKS: [f64; 4] = [1.0, 1e3, 1e6, 1e9];
const DEFAULT_UNIT: usize = 1;

/// Returns the name of each duration column, and its ticks in a second.
pub(super) fn durations(footer: &FileMetaData) -> Vec<(String, f64)> {
    let text = footer_entry(footer, "ARROW:schema").unwrap_or_default();
    let bytes = data_encoding::BASE64.decode(text.as_bytes());
    // The message follows a marker and its length.
    let message = Message(
        bytes
            .as_deref()
            .ok()
            .and_then(|it| it.get(8..))
            .unwrap_or_default(),
    );
    let Some(fields) = message.fields() else {
        return Vec::new();
    };
    let fields = fields.take(footer.schema_descr().num_columns());
    fields.filter_map(|field| message.duration(field)).collect()
}

/// A FlatBuffers buffer. Tables, vectors and fields are given by their positions in it.
struct Message<'a>(&'a [u8]);

impl Message<'_> {
    fn fields(&self) -> Option<impl Iterator<Item = usize>> {
        let schema = self.child(self.follow(0)?, MESSAGE_HEADER)?;
        let vector = self.child(schema, SCHEMA_FIELDS)?;
        Some((1..=self.word(vector)?).map_while(move |number| self.follow(vector + 4 * number)))
    }

    fn duration(&self, field: usize) -> Option<(String, f64)> {
        let [tag] = self.bytes(self.field(field, FIELD_TYPE_TAG)?)?;
        let duration = self
            .child(field, FIELD_TYPE)
            .filter(|_| tag == DURATION_TAG)?;
        let unit = self.field(duration, DURATION_UNIT);
        let unit = unit.map_or(Some(DEFAULT_UNIT), |at| self.half_word(at))?;
        let name = self.child(field, FIELD_NAME)?;
        let name = self.0.get(name + 4..)?.get(..self.word(name)?)?;
        Some((String::from_utf8_lossy(name).into(), *TICKS.get(unit)?))
    }

    /// Returns the position of a table's field, or `None` if it has its default value.
    fn field(&self, table: usize, number: usize) -> Option<usize> {
        let back = i32::from_le_bytes(self.bytes(table)?);
        let vtable = table.checked_add_signed((back as isize).checked_neg()?)?;
        let slot = Some(4 + 2 * number).filter(|&slot| Some(slot) < self.half_word(vtable))?;
        let offset = self.half_word(vtable + slot)?;
        (offset > 0).then_some(table + offset)
    }

    fn child(&self, table: usize, number: usize) -> Option<usize> {
        self.follow(self.field(table, number)?)
    }

    fn follow(&self, at: usize) -> Option<usize> {
        at.checked_add(self.word(at)?)
            .filter(|&to| to < self.0.len())
    }

    fn word(&self, at: usize) -> Option<usize> {
        Some(u32::from_le_bytes(self.bytes(at)?) as usize)
    }

    fn half_word(&self, at: usize) -> Option<usize> {
        Some(u16::from_le_bytes(self.bytes(at)?).into())
    }

    fn bytes<const N: usize>(&self, at: usize) -> Option<[u8; N]> {
        self.0.get(at..)?.first_chunk().copied()
    }
}
