//! The user's state folder, which holds a state file for each bench that was started without `--state`.
//!
//! A state file is named after the path at which its bench file was first seen. A `.location` file beside it says
//! where that was last seen, so a bench that is moved keeps its state file, and the recordings and history beside it.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::location::BenchLocation;
use crate::base::files::{FileRole, write_atomic};

const LOCATION_EXTENSION: &str = "location";

pub(crate) struct StateFolder(PathBuf);

impl StateFolder {
    pub fn of_user() -> Option<Self> {
        let folder = dirs::state_dir().or_else(dirs::data_local_dir)?;
        Some(Self(folder.join("blockgauge")))
    }

    /// Returns the state file of a daemon that has no bench file.
    pub fn file_for_port(&self, http_port: u16) -> PathBuf {
        self.0.join(format!("port-{http_port}.json"))
    }

    /// Returns the HTTP ports for which something is stored, in order.
    pub fn ports(&self) -> Vec<u16> {
        let port = |path: PathBuf| {
            let name = path.file_name()?.to_str()?.strip_prefix("port-")?;
            name.split_once('.')?.0.parse::<u16>().ok()
        };
        let mut ports: Vec<u16> = self.entries().filter_map(port).collect();
        ports.sort();
        ports.dedup();
        ports
    }

    /// Returns the state file of `bench_file`, which need not exist yet.
    pub fn file_for_bench(&self, bench_file: &Path) -> Option<PathBuf> {
        let (present, known) = (BenchLocation::of(bench_file)?, self.locations());
        let here = || known.iter().filter(|(_, it)| it.path == present.path);
        let own = (here().find(|(_, it)| *it == present))
            .or_else(|| known.iter().find(|(_, it)| it.has_moved_to(&present)))
            .or_else(|| here().next());
        if let Some((file, _)) = own {
            return Some(file.clone());
        }
        // A bench that has moved away from this path keeps the name that the path gives.
        let stem = present.path.file_stem()?.display();
        let hash = crc32fast::hash(present.path.as_os_str().as_encoded_bytes());
        let hashes = (hash..=u32::MAX).chain(0..hash);
        let mut files = hashes.map(|hash| self.0.join(format!("{stem}-{hash:08x}.json")));
        files.find(|file| known.iter().all(|(taken, _)| taken != file))
    }

    /// Stores where the bench file of `state_file` is. Returns its previous path, if that was another.
    pub fn remember(&self, state_file: &Path, bench_file: &Path) -> io::Result<Option<PathBuf>> {
        let present = BenchLocation::of(bench_file).ok_or(io::ErrorKind::NotFound)?;
        let file = state_file.with_extension(LOCATION_EXTENSION);
        let before = read_location(&file);
        if before.as_ref() != Some(&present) {
            fs::create_dir_all(&self.0)?;
            write_atomic(&file, &serde_json::to_vec(&present)?, FileRole::Secret)?;
        }
        Ok(before.map(|it| it.path).filter(|it| *it != present.path))
    }

    /// Returns the state files that may be those of `bench_file` under another path: the ones whose bench file is
    /// gone, and the ones that an earlier release named after a file of the same name.
    pub fn orphans(&self, bench_file: &Path) -> Vec<PathBuf> {
        let stem = bench_file.file_stem().and_then(|stem| stem.to_str());
        let orphan = |entry: PathBuf| {
            let state_file = entry.with_extension("json");
            let name = entry.file_stem()?.to_str()?;
            let is_orphan = match read_location(&entry.with_extension(LOCATION_EXTENSION)) {
                Some(location) => !location.path.exists(),
                None => Some(name.rsplit_once('-')?.0) == stem,
            };
            is_orphan.then_some(state_file)
        };
        let mut orphans: Vec<_> = self.entries().filter_map(orphan).collect();
        orphans.sort();
        orphans.dedup();
        orphans
    }

    /// Returns whether anything is stored under the name of `state_file`.
    pub fn has(&self, state_file: &Path) -> bool {
        let mut entries = self.entries();
        entries.any(|entry| entry.file_stem() == state_file.file_stem())
    }

    /// Returns each state file that has a location, in a fixed order.
    fn locations(&self) -> Vec<(PathBuf, BenchLocation)> {
        let is_location = |path: &PathBuf| path.extension() == Some(LOCATION_EXTENSION.as_ref());
        let mut files: Vec<_> = self.entries().filter(is_location).collect();
        files.sort();
        let read = |file: &PathBuf| Some((file.with_extension("json"), read_location(file)?));
        files.iter().filter_map(read).collect()
    }

    fn entries(&self) -> impl Iterator<Item = PathBuf> {
        let entries = fs::read_dir(&self.0).into_iter().flatten().flatten();
        entries.map(|entry| entry.path())
    }
}

fn read_location(file: &Path) -> Option<BenchLocation> {
    serde_json::from_slice(&fs::read(file).ok()?).ok()
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::symlink;

    use tempfile::TempDir;

    use super::*;

    struct Home(TempDir);

    impl Home {
        fn at(&self, path: &str) -> PathBuf {
            self.0.path().join(path)
        }

        fn create(&self, bench_file: &str) {
            let path = self.at(bench_file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, "title = 'Rig'").unwrap();
        }

        fn rename(&self, from: &str, to: &str) {
            fs::rename(self.at(from), self.at(to)).unwrap();
        }

        /// Finds the state file as a daemon's start does.
        fn start(&self, bench_file: &str) -> PathBuf {
            let (folder, bench_file) = (StateFolder(self.at("state")), self.at(bench_file));
            let state_file = folder.file_for_bench(&bench_file).unwrap();
            folder.remember(&state_file, &bench_file).unwrap();
            state_file
        }
    }

    fn home(bench_files: &[&str]) -> Home {
        let home = Home(TempDir::new().unwrap());
        bench_files.iter().for_each(|file| home.create(file));
        home
    }

    #[test]
    fn a_bench_file_has_one_state_file_however_its_folder_is_written() {
        let home = home(&["rig/a.toml", "rig/b.toml", "a.toml"]);
        symlink(home.at("rig"), home.at("link")).unwrap();
        let state = home.start("rig/a.toml");
        assert_eq!(home.start("rig/../rig/a.toml"), state);
        assert_eq!(home.start("link/a.toml"), state);
        assert_ne!(home.start("rig/b.toml"), state);
        assert_ne!(home.start("a.toml"), state);
    }

    #[test]
    fn the_state_follows_a_rename_and_a_new_bench_in_the_old_place_gets_its_own() {
        let home = home(&["rig/a.toml"]);
        let state = home.start("rig/a.toml");
        home.rename("rig", "moved");
        assert_eq!(home.start("moved/a.toml"), state);
        home.rename("moved/a.toml", "b.toml");
        assert_eq!(home.start("b.toml"), state);
        home.create("rig/a.toml");
        assert_ne!(home.start("rig/a.toml"), state);
        assert_eq!(home.start("b.toml"), state);
    }

    #[test]
    fn swapped_folders_keep_their_own_states() {
        let home = home(&["one/a.toml", "two/a.toml"]);
        let [one, two] = ["one/a.toml", "two/a.toml"].map(|file| home.start(file));
        for (from, to) in [("one", "spare"), ("two", "one"), ("spare", "two")] {
            home.rename(from, to);
        }
        for _ in 0..2 {
            assert_eq!(home.start("one/a.toml"), two);
            assert_eq!(home.start("two/a.toml"), one);
        }
    }

    #[test]
    fn a_copy_is_a_new_bench_and_is_told_of_an_original_that_is_gone() {
        let home = home(&["rig/a.toml", "copy/a.toml"]);
        let (state, folder) = (home.start("rig/a.toml"), StateFolder(home.at("state")));
        assert!(folder.orphans(&home.at("copy/a.toml")).is_empty());
        fs::remove_dir_all(home.at("rig")).unwrap();
        assert_ne!(home.start("copy/a.toml"), state);
        assert_eq!(folder.orphans(&home.at("copy/a.toml")), [state]);
    }
}
