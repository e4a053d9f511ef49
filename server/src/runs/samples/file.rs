//! Writes and reads a run's plot file: the chunks, then the index, then a footer.

use std::fs::{self, File};
use std::io::{BufWriter, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use pco::standalone::{simple_compress, simple_decompress_into};
use pco::{ChunkConfig, DeltaSpec};
use tempfile::{NamedTempFile, TempPath};

use super::index::{ChunkEntry, SampleIndex, Totals};
use crate::history::Micros;

/// The most samples in a chunk. A plot decodes at most one chunk for each of its columns.
pub(super) const CHUNK_SAMPLES: usize = 4096;
/// Ends the file, after the index's length and checksum. Change it whenever the layout or the index changes.
const MAGIC: [u8; 4] = *b"BGP2";
const FOOTER_BYTES: u64 = 12;
/// Higher levels take longer to compress, and save little on so few numbers.
const COMPRESSION_LEVEL: usize = 3;

pub(super) struct SampleWriter {
    out: BufWriter<NamedTempFile>,
    offset: u64,
}

impl SampleWriter {
    /// Begins the file for `path` under a fixed name, so that the next attempt replaces what a crash leaves of it.
    pub fn create(path: &Path) -> Result<Self> {
        let partial = path.with_added_extension("partial");
        let file =
            NamedTempFile::from_parts(File::create(&partial)?, TempPath::try_from_path(partial)?);
        Ok(Self {
            out: BufWriter::new(file),
            offset: 0,
        })
    }

    /// Appends a chunk, which must not be empty.
    pub fn chunk(&mut self, times: &[Micros], values: &[f64]) -> Result<ChunkEntry> {
        let config = || ChunkConfig::default().with_compression_level(COMPRESSION_LEVEL);
        let rising = config().with_delta_spec(DeltaSpec::TryConsecutive(1));
        let mut bytes = simple_compress(times, &rising)?;
        let times_bytes = bytes.len();
        bytes.extend(simple_compress(values, &config())?);
        self.out.write_all(&bytes)?;
        let (offset, last) = (self.offset, times.len() - 1);
        self.offset += bytes.len() as u64;
        Ok(ChunkEntry {
            offset,
            times_bytes: times_bytes as u32,
            values_bytes: (bytes.len() - times_bytes) as u32,
            checksum: crc32fast::hash(&bytes),
            samples: times.len() as u32,
            first: (times[0], values[0]),
            last: (times[last], values[last]),
            totals: Totals::of(values),
        })
    }

    /// Appends the index and puts the file in place. It is not synced, since a damaged one is made again.
    pub fn finish(mut self, index: &SampleIndex, path: &Path) -> Result<()> {
        let bytes = postcard::to_allocvec(index)?;
        let length = u32::try_from(bytes.len())?.to_le_bytes();
        let checksum = crc32fast::hash(&bytes).to_le_bytes();
        for part in [&bytes[..], &length, &checksum, &MAGIC] {
            self.out.write_all(part)?;
        }
        self.out.into_inner()?.persist(path)?;
        Ok(())
    }
}

/// An open plot file.
pub(crate) struct RunSamples {
    pub index: SampleIndex,
    file: File,
    path: PathBuf,
}

/// The samples of a chunk, in time order.
#[derive(Default)]
pub(super) struct Chunk {
    pub times: Vec<Micros>,
    pub values: Vec<f64>,
}

impl RunSamples {
    /// Opens the file, unless it is damaged or was made before the events files reached `events_bytes`.
    pub(in crate::runs) fn open(path: &Path, events_bytes: u64) -> Result<Self> {
        let file = File::open(path)?;
        let end = file.metadata()?.len().checked_sub(FOOTER_BYTES);
        let end = end.context("it is cut short")?;
        let footer = read_at(&file, end, FOOTER_BYTES)?;
        let (&[length, checksum, MAGIC], _) = footer.as_chunks::<4>() else {
            anyhow::bail!("it is of another version");
        };
        let length = u64::from(u32::from_le_bytes(length));
        let start = end.checked_sub(length).context("it is cut short")?;
        let bytes = read_at(&file, start, length)?;
        let is_intact = crc32fast::hash(&bytes).to_le_bytes() == checksum;
        ensure!(is_intact, "its index is damaged");
        let index: SampleIndex = postcard::from_bytes(&bytes)?;
        ensure!(index.events_bytes >= events_bytes, "the run has gone on");
        let path = path.to_owned();
        Ok(Self { index, file, path })
    }

    /// Decodes a chunk. If it is damaged the file is deleted, so that the next request makes it again.
    pub(super) fn chunk(&self, entry: &ChunkEntry) -> Result<Chunk> {
        let chunk = self.decode(entry);
        if chunk.is_err() {
            fs::remove_file(&self.path).ok();
        }
        chunk.context("the run's plot file was damaged: ask again")
    }

    fn decode(&self, entry: &ChunkEntry) -> Result<Chunk> {
        let length = u64::from(entry.times_bytes) + u64::from(entry.values_bytes);
        let bytes = read_at(&self.file, entry.offset, length)?;
        let samples = entry.samples as usize;
        let is_intact = bytes.len() as u64 == length && crc32fast::hash(&bytes) == entry.checksum;
        ensure!(is_intact && samples <= CHUNK_SAMPLES, "a chunk is wrong");
        let (times, values) = bytes.split_at(entry.times_bytes as usize);
        let mut chunk = Chunk {
            times: vec![0; samples],
            values: vec![0.0; samples],
        };
        simple_decompress_into(times, &mut chunk.times)?;
        simple_decompress_into(values, &mut chunk.values)?;
        Ok(chunk)
    }
}

/// Reads `length` bytes, or as many as the file has.
fn read_at(mut file: &File, offset: u64, length: u64) -> Result<Vec<u8>> {
    file.seek(SeekFrom::Start(offset))?;
    let mut bytes = Vec::with_capacity(length.min(1 << 20) as usize);
    file.take(length).read_to_end(&mut bytes)?;
    Ok(bytes)
}
