//! An append-only file that grows by whole lines: a partial write is rolled back.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;

use crate::base::files::{make_private, sync_folder_of};

pub(super) struct LineFile {
    file: File,
    path: PathBuf,
    pub length: u64,
}

impl LineFile {
    /// Fails if the file exists.
    pub fn create(path: PathBuf) -> io::Result<Self> {
        Ok(Self {
            file: File::create_new(&path)?,
            path,
            length: 0,
        })
    }

    /// Opens a file of this segment for appending, and recreates it if it is gone.
    pub fn reopen(path: PathBuf) -> io::Result<Self> {
        let mut options = File::options();
        options.write(true).create(true).truncate(false);
        let mut file = options.open(&path)?;
        Ok(Self {
            length: io::Seek::seek(&mut file, io::SeekFrom::End(0))?,
            file,
            path,
        })
    }

    /// Adds all of `lines`, or none. After a failure the file must be opened again.
    pub fn append(&mut self, lines: &[u8]) -> io::Result<()> {
        if let Err(error) = self.file.write_all(lines) {
            // If this fails too, readers recognise the truncated last line.
            let _ = self.file.set_len(self.length);
            return Err(error);
        }
        self.length += lines.len() as u64;
        Ok(())
    }

    /// Replaces the file's content with `lines`.
    pub fn replace(&mut self, lines: &[u8]) -> io::Result<()> {
        self.file.set_len(0)?;
        io::Seek::rewind(&mut self.file)?;
        self.length = 0;
        self.append(lines)
    }

    /// Fails if the file was deleted or moved. Writes to a deleted file would succeed, and be lost.
    pub fn check_presence(&self) -> io::Result<()> {
        if fs::exists(&self.path)? {
            Ok(())
        } else {
            Err(io::Error::other("its file was deleted or moved"))
        }
    }

    /// Writes the first lines of an empty file. If that fails, the file is removed.
    pub fn begin(mut self, lines: io::Result<Vec<u8>>) -> io::Result<Self> {
        if let Err(error) = lines.and_then(|lines| self.append(&lines)) {
            drop(self.file);
            // A failure is harmless, since readers skip empty files.
            let _ = fs::remove_file(&self.path);
            return Err(error);
        }
        Ok(self)
    }

    /// Makes the file and its content survive a power cut.
    pub fn sync(&self) -> io::Result<()> {
        self.file.sync_data()?;
        sync_folder_of(&self.path);
        Ok(())
    }

    /// Lets only its owner read the file.
    pub fn make_private(&self) {
        make_private(&self.path);
    }

    /// Preallocates space past the end, so that a full disk can still be logged in this file.
    pub fn reserve(&self) {
        #[cfg(target_os = "linux")]
        {
            use nix::fcntl::{FallocateFlags, fallocate};
            if let Ok(end) = self.length.try_into() {
                // Not every file system supports this.
                let keep_size = FallocateFlags::FALLOC_FL_KEEP_SIZE;
                let _ = fallocate(&self.file, keep_size, end, 64 << 10);
            }
        }
    }
}

/// Makes `files`, which share a folder, survive a power cut. Those that were deleted are skipped.
pub(super) fn sync_all(files: &[PathBuf]) -> io::Result<()> {
    for path in files {
        match File::options().write(true).open(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            file => file?.sync_data()?,
        }
    }
    if let Some(file) = files.first() {
        sync_folder_of(file);
    }
    Ok(())
}
