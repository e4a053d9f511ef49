//! Tells a reader that follows a segment how much of its files is written for good, and lets it wait for more.
//!
//! The writer never waits for that reader, and keeps nothing in memory for it.

use std::fs::File;
use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::{Condvar, Mutex};

use super::files::SegmentFiles;

/// What the files of a segment hold after a batch.
#[derive(Clone, Default)]
pub(crate) struct Extent {
    /// `None` until the files are created.
    pub segment: Option<SegmentFiles>,
    /// The number of the newest sample file, and how many of its bytes will not change.
    pub(super) part: u64,
    pub(super) part_bytes: u64,
    pub events_bytes: u64,
    /// When the batch was handed to the writer, in microseconds since 1970.
    pub until: i64,
    /// Whether the segment was stopped on request, and is complete.
    pub is_complete: bool,
}

/// The extent of a segment that is being written. It is `None` once following the segment is of no use.
pub(crate) struct Growth {
    extent: Mutex<Option<Extent>>,
    changed: Condvar,
}

impl Growth {
    /// Waits until `is_enough` holds or the segment is complete. Fails if it was abandoned.
    pub fn wait(&self, is_enough: impl Fn(&Extent) -> bool) -> io::Result<Extent> {
        let mut extent = self.extent.lock();
        self.changed.wait_while(&mut extent, |extent| {
            (extent.as_ref()).is_some_and(|it| !it.is_complete && !is_enough(it))
        });
        (extent.clone()).ok_or_else(|| io::Error::other("the recording was interrupted"))
    }

    /// Returns the extent without waiting, unless the segment was abandoned.
    pub fn extent(&self) -> Option<Extent> {
        self.extent.lock().clone()
    }

    /// Waits for the sample file after number `part`, and returns its path unless there will be none.
    pub fn part_after(&self, part: u64) -> io::Result<Option<PathBuf>> {
        let extent = self.wait(|it| it.part > part)?;
        let segment = extent.segment.filter(|_| extent.part > part);
        Ok(segment.map(|segment| segment.samples(part + 1)))
    }

    /// Reads `file`, the sample file number `part`, and waits for more until that is closed.
    pub fn follow(self: &Arc<Self>, file: File, part: u64) -> impl Read + Send + use<> {
        GrowingPart {
            growth: self.clone(),
            file: file.take(0),
            part,
            allowed: 0,
        }
    }
}

/// The writer's side of a [`Growth`]. Dropping it abandons a segment that is not complete.
pub(super) struct GrowthReporter(pub Arc<Growth>);

impl Default for GrowthReporter {
    fn default() -> Self {
        Self(Arc::new(Growth {
            extent: Mutex::new(Some(Extent::default())),
            changed: Condvar::new(),
        }))
    }
}

impl GrowthReporter {
    /// Publishes a new extent. `None` abandons the segment for good.
    pub fn report(&self, extent: Option<Extent>) {
        let mut known = self.0.extent.lock();
        *known = known.take().and(extent);
        self.0.changed.notify_all();
    }
}

impl Drop for GrowthReporter {
    fn drop(&mut self) {
        self.report(self.0.extent().filter(|it| it.is_complete));
    }
}

struct GrowingPart {
    growth: Arc<Growth>,
    file: io::Take<File>,
    part: u64,
    /// The length up to which the file may be read. It is the greatest possible once the file is closed.
    allowed: u64,
}

impl Read for GrowingPart {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        if self.file.limit() == 0 {
            let has_more = |it: &Extent| it.part > self.part || it.part_bytes > self.allowed;
            let extent = self.growth.wait(has_more)?;
            let is_closed = extent.is_complete || extent.part > self.part;
            let allowed = if is_closed {
                u64::MAX
            } else {
                extent.part_bytes
            };
            self.file.set_limit(allowed - self.allowed);
            self.allowed = allowed;
        }
        match self.file.read(out)? {
            0 if self.allowed < u64::MAX && !out.is_empty() => {
                Err(io::ErrorKind::UnexpectedEof.into())
            }
            count => Ok(count),
        }
    }
}
