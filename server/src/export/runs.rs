//! Finds the run that each section of a folder belongs to.

use std::path::Path;

use foldhash::HashMap;

use crate::import::RunGrouping;
use crate::recording::files::SegmentFiles;

#[derive(Clone)]
pub(super) struct RunLabel {
    /// The run's name, or else its ID.
    pub name: String,
    /// The stem of its first segment, as in the list of runs. Another logger's file is a run of its own.
    pub id: String,
    /// How long after its run the section began, in microseconds.
    pub offset: i64,
}

/// The runs of a folder's segments, by their stems.
pub(super) struct RunLabels(HashMap<String, RunLabel>);

impl RunLabels {
    pub fn of(folder: &Path) -> std::io::Result<Self> {
        let mut labels = HashMap::default();
        let (mut grouping, mut firsts) = (RunGrouping::default(), HashMap::default());
        for (segment, _) in SegmentFiles::all_in(folder)? {
            let Some(header) = segment.header() else {
                continue;
            };
            let began = header.time.as_microsecond();
            let number = grouping.add(&segment, &header);
            let (name, id, run_began) = firsts.entry(number).or_insert_with(|| {
                let name = header.name.unwrap_or_else(|| segment.stem.clone());
                (name, segment.stem.clone(), began)
            });
            let label = RunLabel {
                name: name.clone(),
                id: id.clone(),
                offset: began - *run_began,
            };
            labels.insert(segment.stem, label);
        }
        Ok(Self(labels))
    }

    /// Returns the run of the section that `file` belongs to.
    pub fn find(&self, file: &Path) -> RunLabel {
        let own_name = || {
            file.file_stem()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned()
        };
        let id = SegmentFiles::of(file).map_or_else(own_name, |segment| segment.stem);
        self.0.get(&id).cloned().unwrap_or(RunLabel {
            name: id.clone(),
            id,
            offset: 0,
        })
    }
}
