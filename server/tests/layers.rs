//! Imports run one way, and the map names every module.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

/// Each may import only those before it.
const LAYERS: [&str; 20] = [
    "base",
    "decode",
    "model",
    "input",
    "setup",
    "output",
    "screen",
    "history",
    "forward",
    "state",
    "recording",
    "import",
    "export",
    "playback",
    "verdict",
    "report",
    "runs",
    "serve",
    "cli",
    "testing",
];
/// Their modules are parts of their own, which must make no ring either.
const GROUPS: [&str; 4] = ["base", "model", "screen", "cli"];

type Imports = BTreeMap<String, BTreeSet<String>>;

fn source_files(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap();
    let paths = entries.map(|entry| entry.unwrap().path());
    paths
        .filter(|path| path.file_stem().unwrap() != "tests")
        .flat_map(|path| {
            if path.is_dir() {
                source_files(&path)
            } else {
                vec![path]
            }
        })
        .collect()
}

/// The module that a path from the crate's root lies in.
fn module(path: &[String]) -> String {
    let depth = if GROUPS.contains(&&*path[0]) { 2 } else { 1 };
    path[..depth.min(path.len())].join("/")
}

fn imports() -> Imports {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let named = Regex::new(r"\b(crate::|(?:super::)+)([a-z_]+|\{)(?:::([a-z_]+|\{))?").unwrap();
    let tests =
        Regex::new(r"(?s)#\[cfg\([^\n]*test[^\n]*\n(mod tests \{|fn seeded).*|//[^\n]*").unwrap();
    let mut imports = Imports::new();
    for file in source_files(&root) {
        let place = file.strip_prefix(&root).unwrap().with_extension("");
        let mut own: Vec<_> = place
            .iter()
            .map(|part| part.to_string_lossy().into_owned())
            .collect();
        own.retain(|part| part != "mod");
        if ["lib", "main"].contains(&&*own[0]) || own.len() == 1 && GROUPS.contains(&&*own[0]) {
            continue;
        }
        let text = fs::read_to_string(&file).unwrap();
        let imported = imports.entry(module(&own)).or_default();
        for found in named.captures_iter(&tests.replace_all(&text, "")) {
            let kept = match found[1].matches("super").count() {
                0 => 0,
                steps => own.len().saturating_sub(steps),
            };
            let rest = found
                .iter()
                .skip(2)
                .flatten()
                .map(|part| part.as_str().to_owned());
            let target = module(&own[..kept].iter().cloned().chain(rest).collect::<Vec<_>>());
            assert!(
                !target.contains('{'),
                "{}: import one module a line",
                file.display()
            );
            imported.insert(target);
        }
        imported.remove(&module(&own));
    }
    imports
}

#[test]
fn a_layer_imports_only_those_below_it() {
    let rank = |module: &str| {
        let layer = module.split('/').next().unwrap();
        let rank = LAYERS.iter().position(|known| *known == layer);
        rank.unwrap_or_else(|| panic!("{module} is in no layer"))
    };
    let imports = imports();
    assert!(imports["model/bench"].contains("model/config"));
    for (module, imported) in &imports {
        for other in imported {
            assert!(rank(other) <= rank(module), "{module} imports {other}");
        }
    }
}

#[test]
fn no_modules_import_each_other() {
    let mut left = imports();
    while let Some(leaf) = left
        .keys()
        .find(|module| left[*module].iter().all(|other| !left.contains_key(other)))
    {
        left.remove(&leaf.clone());
    }
    assert!(left.is_empty(), "these hold a ring: {left:#?}");
}

#[test]
fn the_map_names_every_module() {
    let map = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/architecture.md");
    let map = fs::read_to_string(map).unwrap();
    for module in imports().keys() {
        assert!(map.contains(&format!("| `{module}` |")), "{module}");
    }
}
