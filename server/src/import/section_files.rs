//! Finds the files of a log's sections: a recording's segments, or standalone files.

use std::collections::VecDeque;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::bail;

use super::following::Following;
use crate::recording::files::{Parts, SegmentFiles, present_path};

/// The files of one section.
#[derive(Clone)]
pub(super) struct SectionFiles {
    pub segment: Option<SegmentFiles>,
    /// The sample files, with their part numbers in the segment.
    pub parts: VecDeque<(u64, PathBuf)>,
    /// Whether the segment's first file is included, and whether its last is. The user may have named only
    /// one file.
    pub has_beginning: bool,
    pub has_end: bool,
    /// Given if the segment is still being written. Its sample files are then found as they appear.
    pub following: Option<Following>,
}

impl SectionFiles {
    /// Returns the sections at `path`: all those in a folder, the segment of an events file, or a single
    /// file.
    pub fn all_at(path: &Path) -> anyhow::Result<VecDeque<Self>> {
        let whole = |(segment, parts): (SegmentFiles, Parts)| {
            Self::new(segment.complete(parts).into(), Some(segment))
        };
        let path = &present_path(path);
        let loose = |path| Self::new([(1, path)].into(), None);
        if fs::metadata(path)?.is_dir() {
            let segments = SegmentFiles::all_in(path)?;
            if !segments.is_empty() {
                return Ok(segments.into_iter().map(whole).collect());
            }
            let files = fs::read_dir(path)?.map(|entry| entry.map(|entry| entry.path()));
            let mut files = files.collect::<Result<Vec<_>, _>>()?;
            let ends_in = |file: &PathBuf, ending| {
                file.extension()
                    .is_some_and(|it| it.eq_ignore_ascii_case(ending))
            };
            // Parquet files beside CSV files are usually copies of them.
            let has_csv = files.iter().any(|file| ends_in(file, "csv"));
            files.retain(|file| ends_in(file, if has_csv { "csv" } else { "parquet" }));
            files.sort();
            if files.is_empty() {
                bail!("the folder holds no recording, and no CSV or Parquet file");
            }
            return Ok(files.into_iter().map(loose).collect());
        }
        let Some(segment) = SegmentFiles::of(path) else {
            return Ok([loose(path.to_owned())].into());
        };
        let mut files = whole((segment.clone(), segment.parts()?));
        let is_named = |(_, part): &(u64, PathBuf)| part.file_stem() == path.file_stem();
        if let Some(index) = files.parts.iter().position(is_named) {
            (files.has_beginning, files.has_end) =
                (files.parts[index].0 == 1, index + 1 == files.parts.len());
            files.parts.retain(is_named);
        }
        Ok([files].into())
    }

    /// Returns the section of a run's segment, whose sample files are known. Fails if its events file is missing.
    pub fn of_segment((segment, parts): &(SegmentFiles, Parts)) -> std::io::Result<Self> {
        fs::metadata(segment.events())?;
        Ok(Self::new(
            segment.complete(parts.clone()).into(),
            Some(segment.clone()),
        ))
    }

    fn new(parts: VecDeque<(u64, PathBuf)>, segment: Option<SegmentFiles>) -> Self {
        Self {
            segment,
            parts,
            has_beginning: true,
            has_end: true,
            following: None,
        }
    }

    pub fn bytes(&self) -> u64 {
        let size = |(_, path): &(u64, PathBuf)| fs::metadata(path).map_or(0, |file| file.len());
        self.parts.iter().map(size).sum()
    }
}
