//! The sample files of a recording, in CSV or in Parquet.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;

use super::{Launch, until, wait_for};

/// The header and the rows of a Parquet file, as the text that a CSV file would have before its guards.
pub fn parquet_rows(path: &Path) -> Vec<Vec<String>> {
    let file = SerializedFileReader::new(File::open(path).unwrap()).unwrap();
    let columns = file.metadata().file_metadata().schema_descr().columns();
    let header = columns.iter().map(|it| it.name().to_owned()).collect();
    let text = |field: &Field| match field {
        Field::Null => String::new(),
        Field::Str(text) => text.clone(),
        Field::Long(number) => number.to_string(),
        Field::Double(number) => number.to_string(),
        Field::TimestampMicros(micros) => {
            format!("{:.6}", jiff::Timestamp::from_microsecond(*micros).unwrap())
        }
        other => panic!("{other:?}"),
    };
    let rows = file.get_row_iter(None).unwrap().map(Result::unwrap);
    let rows = rows.map(|row| row.get_column_iter().map(|(_, it)| text(it)).collect());
    std::iter::once(header).chain(rows).collect()
}

/// The header and the rows of a sample file, or `None` if it has just been converted.
fn rows_of(path: &Path) -> Option<Vec<Vec<String>>> {
    if path.extension()? == "parquet" {
        return Some(parquet_rows(path));
    }
    let reader = csv::ReaderBuilder::new().has_headers(false).from_path(path);
    let rows = reader.ok()?.into_records().map(Result::unwrap);
    Some(
        rows.map(|row| row.iter().map(String::from).collect())
            .collect(),
    )
}

impl Launch {
    /// The sample files in `runs`, in order.
    fn parts(&self) -> Vec<PathBuf> {
        let mut paths = self.recorded("");
        paths.retain(|path| {
            path.extension()
                .is_some_and(|it| it == "csv" || it == "parquet")
        });
        paths.dedup_by_key(|path| path.with_extension(""));
        paths
    }

    /// The rows in `runs` without their times, as a strict reader sees them.
    pub fn rows(&self) -> Vec<[String; 3]> {
        let read = || {
            self.parts()
                .iter()
                .map(|path| rows_of(path))
                .collect::<Option<Vec<_>>>()
        };
        let mut rows = Vec::new();
        for file in wait_for("the sample files", read) {
            assert_eq!(file[0], ["time", "channel", "value", "unit"]);
            rows.extend(
                file[1..]
                    .iter()
                    .map(|row| [1, 2, 3].map(|cell| row[cell].clone())),
            );
        }
        rows
    }

    #[track_caller]
    pub fn wait_until_converted(&self) {
        until("the conversion", || self.recorded(".csv").is_empty());
    }

    /// Turns the Parquet files in `runs` back into CSV, as a crash before their conversion would leave them.
    pub fn undo_conversion(&self) {
        for path in self.recorded(".parquet") {
            let lines = parquet_rows(&path)
                .into_iter()
                .map(|row| row.join(",") + "\n");
            fs::write(path.with_extension("csv"), lines.collect::<String>()).unwrap();
            fs::remove_file(path).unwrap();
        }
    }
}
