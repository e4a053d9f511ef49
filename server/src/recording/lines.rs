//! A file that only ever grows by whole lines.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

pub(super) struct LineFile {
    pub file: Arc<File>,
    path: PathBuf,
    pub length: u64,
}

impl LineFile {
    /// Fails if the file exists.
    pub fn create(path: PathBuf) -> io::Result<Self> {
        Ok(Self {
            file: Arc::new(File::create_new(&path)?),
            path,
            length: 0,
        })
    }

    /// Goes on with a file that this take made, or makes it again.
    pub fn reopen(path: PathBuf) -> io::Result<Self> {
        let options = File::options()
            .write(true)
            .create(true)
            .truncate(false)
            .clone();
        let mut file = options.open(&path)?;
        Ok(Self {
            length: io::Seek::seek(&mut file, io::SeekFrom::End(0))?,
            file: Arc::new(file),
            path,
        })
    }

    /// Adds all of `lines`, or none. After a failure the file must be opened again.
    pub fn append(&mut self, lines: &[u8]) -> io::Result<()> {
        if let Err(error) = (&*self.file).write_all(lines) {
            // If this fails too, readers know a cut last line.
            let _ = self.file.set_len(self.length);
            return Err(error);
        }
        self.length += lines.len() as u64;
        Ok(())
    }

    /// Begins again with `lines`.
    pub fn replace(&mut self, lines: &[u8]) -> io::Result<()> {
        self.file.set_len(0)?;
        io::Seek::rewind(&mut &*self.file)?;
        self.length = 0;
        self.append(lines)
    }

    /// Writing to a deleted file succeeds, and keeps nothing.
    pub fn check_presence(&self) -> io::Result<()> {
        if fs::exists(&self.path)? {
            Ok(())
        } else {
            Err(io::Error::other("its file was deleted or moved"))
        }
    }

    /// Removes a file that never got a line.
    pub fn remove_if_empty(self) {
        drop(self.file);
        if self.length == 0 {
            // Readers pass over an empty file.
            let _ = fs::remove_file(&self.path);
        }
    }

    /// Sets room aside past the end, so that a full disk can still be noted.
    pub fn reserve(&self) {
        #[cfg(target_os = "linux")]
        {
            use nix::fcntl::{FallocateFlags, fallocate};
            if let Ok(end) = self.length.try_into() {
                // Not every file system can.
                let _ = fallocate(
                    &*self.file,
                    FallocateFlags::FALLOC_FL_KEEP_SIZE,
                    end,
                    64 << 10,
                );
            }
        }
    }
}
