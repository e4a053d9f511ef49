//! Finds which source files import which.
//!
//! A Rust path is followed through re-exports to the file that defines the item. So a `mod.rs`
//! that only declares and re-exports its children imports nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

/// The files that each file imports, all relative to the folder that was searched.
pub type Graph = BTreeMap<PathBuf, BTreeSet<PathBuf>>;

/// The segments of a Rust path.
type Segments = Vec<String>;

struct Module {
    file: PathBuf,
    /// The path that each `use` brings in, by the name that it binds.
    bindings: Vec<(String, Segments)>,
    /// The paths that its code uses.
    used: Vec<Segments>,
    /// Its source without tests, comments and `use` lines.
    code: String,
}

/// The imports of the Rust crate whose sources are in `root`, without its tests.
pub fn of_crate(root: &Path) -> Graph {
    let patterns = Patterns::new();
    let mut modules = BTreeMap::new();
    for file in files(root, "rs") {
        let mut path = segments(
            &file.with_extension("").to_string_lossy(),
            std::path::MAIN_SEPARATOR_STR,
        );
        path.retain(|part| part != "mod" && part != "lib");
        if !path
            .iter()
            .any(|part| part.ends_with("tests") || part == "bin" || part == "main")
        {
            let text = fs::read_to_string(root.join(&file)).unwrap();
            modules.insert(path, patterns.read(file, &text));
        }
    }
    let imports = modules.iter().map(|(path, module)| {
        let targets = module
            .used
            .iter()
            .filter_map(|used| resolve(&modules, path, used));
        let targets = targets.filter(|target| target != path);
        (
            module.file.clone(),
            targets
                .map(|target| modules[&target].file.clone())
                .collect(),
        )
    });
    imports.collect()
}

/// The imports of the ES modules in `root`, those of JSDoc types included.
pub fn of_scripts(root: &Path) -> Graph {
    let import = Regex::new(r#"(?:from |import\()"(\.[^"]+)""#).unwrap();
    let root = root.canonicalize().unwrap();
    let imports = files(&root, "js").into_iter().map(|file| {
        let path = root.join(&file);
        let text = fs::read_to_string(&path).unwrap();
        let targets = import.captures_iter(&text).filter_map(|found| {
            let target = path.parent()?.join(&found[1]).canonicalize().ok()?;
            Some(target.strip_prefix(&root).ok()?.to_owned())
        });
        (file, targets.collect())
    });
    imports.collect()
}

fn files(root: &Path, extension: &str) -> Vec<PathBuf> {
    let (mut found, mut folders) = (Vec::new(), vec![root.to_owned()]);
    while let Some(folder) = folders.pop() {
        for path in fs::read_dir(folder)
            .unwrap()
            .map(|entry| entry.unwrap().path())
        {
            if path.is_dir() {
                folders.push(path);
            } else if path.extension().is_some_and(|own| own == extension) {
                found.push(path.strip_prefix(root).unwrap().to_owned());
            }
        }
    }
    found
}

struct Patterns {
    /// Tests, comments and `mod` declarations.
    ignored: Regex,
    use_line: Regex,
    inline_path: Regex,
}

impl Patterns {
    fn new() -> Self {
        Self {
            ignored: Regex::new(
                r"(?s)#\[cfg\([^\n]*test[^\n]*\n(pub\S* )?mod \w+ \{.*|//[^\n]*|\bmod \w+;",
            )
            .unwrap(),
            use_line: Regex::new(r"(?m)^\s*(pub\S* )?use ([^;]+);").unwrap(),
            inline_path: Regex::new(r"[^:\w]([a-z_]\w*(?:::\w+)+)").unwrap(),
        }
    }

    fn read(&self, file: PathBuf, text: &str) -> Module {
        let text = self.ignored.replace_all(text, "");
        let code = self.use_line.replace_all(&text, "").into_owned();
        let words: BTreeSet<_> = code
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .collect();
        let inline = self.inline_path.captures_iter(&code);
        let mut used: Vec<_> = inline.map(|found| segments(&found[1], "::")).collect();
        let mut bindings = Vec::new();
        for found in self.use_line.captures_iter(&text) {
            for item in expand(&found[2]) {
                let (path, alias) = item.split_once(" as ").unwrap_or((&item, ""));
                let path = segments(path.trim_end_matches("::self"), "::");
                let name = if alias.is_empty() {
                    path.last().unwrap()
                } else {
                    alias
                }
                .to_owned();
                let is_only_exported = found.get(1).is_some() && !words.contains(&*name);
                if !is_only_exported {
                    used.push(path.clone());
                }
                bindings.push((name, path));
            }
        }
        Module {
            file,
            bindings,
            used,
            code,
        }
    }
}

fn segments(path: &str, separator: &str) -> Segments {
    path.split(separator).map(str::to_owned).collect()
}

/// Writes `a::{b, c::{d, e}}` out as `a::b`, `a::c::d` and `a::c::e`.
fn expand(tree: &str) -> Vec<String> {
    let (mut paths, mut prefixes) = (Vec::new(), Vec::new());
    for piece in tree.split_inclusive(['{', '}', ',']) {
        let text = piece.trim_end_matches(['{', '}', ',']).trim();
        if piece.ends_with('{') {
            prefixes.push(text);
        } else if !text.is_empty() {
            paths.push(prefixes.concat() + text);
        }
        if piece.ends_with('}') {
            prefixes.pop();
        }
    }
    paths
}

/// Returns the module that defines the item at `path`, as seen from the module `from`.
/// Returns `None` for a module itself, and for another crate's item.
fn resolve(
    modules: &BTreeMap<Segments, Module>,
    from: &[String],
    path: &[String],
) -> Option<Segments> {
    let mut at = from.to_vec();
    for (index, name) in path.iter().enumerate() {
        let child = [&at[..], std::slice::from_ref(name)].concat();
        match &**name {
            "crate" => at.clear(),
            "super" => drop(at.pop()),
            "self" => {}
            _ if modules.contains_key(&child) => at = child,
            _ => {
                let module = &modules[&at];
                let mut bindings = module.bindings.iter();
                if let Some((_, target)) =
                    bindings.find(|(own, target)| own == name && target[0] != *name)
                {
                    return resolve(modules, &at, &[target, &path[index + 1..]].concat());
                }
                let globs = module
                    .bindings
                    .iter()
                    .filter(|(own, _)| own == "*" && index > 0);
                let mut through_globs = globs.filter_map(|(_, glob)| {
                    resolve(
                        modules,
                        &at,
                        &[&glob[..glob.len() - 1], &path[index..]].concat(),
                    )
                });
                let definer = through_globs.find(|other| modules[other].code.contains(&**name));
                return definer.or((index > 0).then_some(at));
            }
        }
    }
    None
}
