use serde_json::json;

use super::*;
use crate::model::config::{Config, edit};

struct Rig {
    folder: tempfile::TempDir,
    path: PathBuf,
    file: WatchedFile,
}

impl Rig {
    fn new() -> Self {
        Self::made_by(|path| fs::write(path, "title = 'first'\n").unwrap())
    }

    fn made_by(make: impl Fn(&Path)) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("bench.toml");
        make(&path);
        let loaded = Setup::load(&path).unwrap();
        let file = WatchedFile::at(&ConfigLocation::Given(path.clone()), &loaded.bench.text);
        Self {
            folder,
            path,
            file: file.unwrap(),
        }
    }

    /// Polls until there is a report, and returns its title or error.
    fn next(&mut self) -> String {
        let mut polls = (0..200).map(|_| {
            thread::sleep(POLL_INTERVAL);
            self.file.poll()
        });
        let contents = polls.find_map(|report| report).expect("a report");
        match contents.and_then(|text| Setup::parse(&text, &self.path)) {
            Ok(setup) => setup.bench.title.clone().unwrap_or_default(),
            Err(error) => error.short(),
        }
    }

    fn rewrite(&mut self, change: impl Fn(&Config) -> Contents) -> Result<Setup, ConfigError> {
        let parse = |text: &str| Setup::parse(text, &self.path);
        let saved = self
            .file
            .rewrite(|text| parse(&change(&parse(text)?.bench)?));
        saved.map(|(_, setup)| setup)
    }

    /// The next title, after any complaints about a slow writer.
    fn next_whole(&mut self) -> String {
        let mut reports = std::iter::repeat_with(|| self.next());
        reports
            .find(|report| !report.starts_with("the file "))
            .unwrap()
    }

    fn edit(&mut self, max: i32) -> Result<Setup, ConfigError> {
        let changes = serde_json::from_value(json!({ "max": max })).unwrap();
        self.rewrite(|config| edit::apply(config, "a", &changes))
    }
}

#[test]
fn saves_in_place_and_by_rename_are_reported() {
    let mut rig = Rig::new();
    fs::write(&rig.path, "title = 'in place'").unwrap();
    assert_eq!(rig.next(), "in place");
    for title in ["renamed", "renamed again"] {
        let copy = rig.folder.path().join(".bench.toml.swp");
        fs::write(&copy, format!("title = '{title}'")).unwrap();
        fs::rename(&copy, &rig.path).unwrap();
        assert_eq!(rig.next(), title);
    }
    fs::write(&rig.path, "\ntitel = 'x'").unwrap();
    assert!(rig.next().starts_with("line 2: unknown key"));
    assert_eq!(rig.edit(1).unwrap_err().line, Some(2));
    fs::write(&rig.path, "title = 'renamed again'").unwrap();
    assert_eq!(rig.next(), "renamed again");
}

#[test]
fn an_empty_or_missing_file_is_an_error() {
    let mut rig = Rig::new();
    fs::write(&rig.path, "").unwrap();
    assert!(rig.edit(1).unwrap_err().message.starts_with("the file is "));
    assert!(rig.next().starts_with("the file is empty"));
    fs::remove_file(&rig.path).unwrap();
    assert!(rig.next().starts_with("the file cannot be read"));
    fs::write(&rig.path, "title = 'back'").unwrap();
    assert_eq!(rig.next_whole(), "back");
}

#[cfg(target_os = "linux")]
#[test]
fn half_a_file_is_never_taken() {
    use std::fs::File;
    use std::io::Write;

    let in_place = |path: &Path| File::create(path).unwrap();
    let anew = |path: &Path| {
        fs::rename(path, path.with_extension("bak")).unwrap();
        File::create(path).unwrap()
    };
    let renamed_while_open = |path: &Path| {
        let mut file = File::create(path.with_extension("new")).unwrap();
        file.write_all(b"# valid so far\n").unwrap();
        fs::rename(path.with_extension("new"), path).unwrap();
        file
    };
    thread::scope(|scope| {
        for open in [in_place, anew, renamed_while_open] {
            scope.spawn(move || {
                let mut rig = Rig::new();
                let mut file = open(&rig.path);
                for part in ["theme = 'amber'\n", "title = 'whole'\n"] {
                    assert!(!matches!(rig.file.poll(), Some(Ok(_))));
                    assert!(rig.edit(1).is_err());
                    file.write_all(part.as_bytes()).unwrap();
                }
                drop(file);
                assert_eq!(rig.next_whole(), "whole");
            });
        }
    });
}

#[cfg(unix)]
#[test]
fn a_link_is_followed_and_kept() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let elsewhere = [tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap()];
    let [first, second] = [0, 1].map(|index| elsewhere[index].path().join("real.toml"));
    fs::write(&first, "title = 'first'").unwrap();
    let mut rig = Rig::made_by(|path| symlink(&first, path).unwrap());
    fs::write(&first, "title = 'through the link'").unwrap();
    assert_eq!(rig.next(), "through the link");

    fs::write(&second, "\u{feff}title = 'second'\r\n").unwrap();
    fs::set_permissions(&second, fs::Permissions::from_mode(0o640)).unwrap();
    fs::remove_file(&rig.path).unwrap();
    symlink(&second, &rig.path).unwrap();
    assert_eq!(rig.next(), "second");

    let edited = rig.edit(7).unwrap();
    assert_eq!(rig.file.poll(), None);
    assert_eq!(edited.bench.settings_for("a").max, Some(7.0));
    assert_eq!(
        fs::read_to_string(&second).unwrap(),
        "\u{feff}title = 'second'\r\n\r\n[[channel]]\r\nname = \"a\"\r\nmax = 7\r\n"
    );
    assert!(rig.path.is_symlink());
    assert_eq!(
        fs::metadata(&second).unwrap().permissions().mode() & 0o777,
        0o640
    );
    assert_eq!(fs::read_dir(elsewhere[1].path()).unwrap().count(), 1);

    fs::set_permissions(&second, fs::Permissions::from_mode(0o440)).unwrap();
    assert!(
        rig.edit(8)
            .unwrap_err()
            .message
            .ends_with("it is read-only")
    );
}

#[cfg(unix)]
#[test]
fn a_pipe_is_read_once_and_never_replaced() {
    let mut rig = Rig::made_by(|path| {
        nix::unistd::mkfifo(path, nix::sys::stat::Mode::S_IRWXU).unwrap();
        let path = path.to_owned();
        thread::spawn(move || fs::write(path, "title = 'piped'"));
    });
    assert!(rig.edit(1).unwrap_err().message.contains("a pipe"));
    assert_eq!(rig.file.poll(), None);
    assert!(!rig.path.is_file());
}

#[test]
fn a_save_during_an_edit_is_kept_and_the_edit_is_made_on_top() {
    let mut rig = Rig::new();
    let path = rig.path.clone();
    let edited = rig.rewrite(|config| {
        fs::write(&path, "title = 'from the editor'\n").unwrap();
        Ok(format!("{}theme = 'amber'\n", config.text))
    });
    edited.unwrap();
    assert_eq!(
        fs::read_to_string(&path).unwrap(),
        "title = 'from the editor'\ntheme = 'amber'\n"
    );

    let refused = rig.rewrite(|config| {
        fs::write(&path, format!("{}# again\n", config.text)).unwrap();
        Ok("title = 'lost'".into())
    });
    assert!(refused.unwrap_err().message.contains("keeps saving"));
    assert!(fs::read_to_string(&path).unwrap().ends_with("# again\n"));
}
