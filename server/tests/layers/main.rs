//! Imports run one way, and the architecture page names every module.

mod graph;

use std::fs;
use std::path::{Path, PathBuf};

use graph::Graph;

/// The daemon's modules. Each may import only those before it.
const LAYERS: [&str; 21] = [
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
    "sequencer",
    "serve",
    "cli",
    "testing",
];

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

fn layer(file: &Path) -> String {
    let top = Path::new(file.iter().next().unwrap());
    top.file_stem().unwrap().to_string_lossy().into_owned()
}

/// Returns the files that are in a cycle or between two cycles, with their imports.
fn cycles(mut graph: Graph) -> Graph {
    loop {
        let before = graph.clone();
        graph.retain(|file, imports| {
            imports.retain(|other| before.contains_key(other));
            !imports.is_empty() && before.values().any(|others| others.contains(file))
        });
        if graph == before {
            return graph;
        }
    }
}

#[test]
fn a_layer_imports_only_those_below_it() {
    let rank = |file: &Path| {
        let rank = LAYERS.iter().position(|known| *known == layer(file));
        rank.unwrap_or_else(|| panic!("{file:?} is in no layer"))
    };
    let graph = graph::of_crate(&in_repository("server/src"));
    for (file, imports) in graph.iter().filter(|(file, _)| layer(file) != "lib") {
        for other in imports.iter().filter(|other| layer(other) != "lib") {
            assert!(rank(other) <= rank(file), "{file:?} imports {other:?}");
        }
    }
}

#[test]
fn no_files_import_each_other() {
    let crates = [
        "server",
        "gauges",
        "firmware/panel",
        "firmware/pico",
        "web/arcade",
    ];
    let crates = crates.map(|name| graph::of_crate(&in_repository(name).join("src")));
    let viewer = graph::of_scripts(&in_repository("web/src"));
    for graph in crates.into_iter().chain([viewer]) {
        assert!(graph.values().any(|imports| !imports.is_empty()));
        let cycles = cycles(graph);
        assert!(cycles.is_empty(), "these import each other: {cycles:#?}");
    }
}

#[test]
fn a_cycle_through_a_re_export_is_found() {
    let root = tempfile::tempdir().unwrap();
    for (file, text) in [
        (
            "lib.rs",
            "mod a;\nmod b;\nmod c;\npub use a::A;\npub use b::*;",
        ),
        ("a.rs", "use crate::{B, c::{self}};\npub struct A(B, c::C);"),
        ("b.rs", "pub struct B(Box<super::A>);"),
        ("c.rs", "pub struct C;"),
    ] {
        fs::write(root.path().join(file), text).unwrap();
    }
    let found = cycles(graph::of_crate(root.path()));
    assert_eq!(
        Vec::from_iter(found.keys()),
        ["a.rs", "b.rs"].map(Path::new)
    );
}

#[test]
fn the_architecture_page_names_every_layer() {
    let page = fs::read_to_string(in_repository("docs/architecture.md")).unwrap();
    for layer in LAYERS {
        assert!(page.contains(&format!("| `{layer}` |")), "{layer}");
    }
}
