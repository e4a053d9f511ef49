//! The reference describes every subcommand, flag and route, once, and none that does not exist.

use std::collections::BTreeSet;

use super::*;
use crate::support::Launch;

/// Returns the flags of `command` and of all its subcommands, and asserts that `page` names each subcommand.
fn flags_of(command: &[&str], page: &str) -> BTreeSet<String> {
    let help = Launch::new().run(&[command, &["--help"]].concat()).stdout;
    let own = matches(r"(?m)^ {2,6}(?:-\w, )?(--[\w-]+)", &help);
    let mut flags = BTreeSet::from_iter(own.into_iter().map(String::from));
    let list = matches(r"(?s)Commands:\n(.*?)\n\n", &help).concat();
    for name in matches(r"(?m)^  (\w[\w-]*)", &list) {
        if name != "help" {
            let subcommand = [command, &[name]].concat();
            let title = format!("`blockgauge {}", subcommand.join(" "));
            assert!(page.contains(&title), "no {title}` in the reference");
            flags.extend(flags_of(&subcommand, page));
        }
    }
    flags
}

#[test]
fn each_flag_is_described_once() {
    let pages = ["command-line", "export", "logs", "can"];
    let prose = pages.map(|page| Page::named(&format!("reference/{page}.md")).prose());
    let prose = prose.concat();
    let flags = flags_of(&[], &prose);
    let named = matches(r"`(--[\w-]+)", &prose).into_iter();
    assert_eq!(BTreeSet::from_iter(named.map(String::from)), flags);

    let subjects = row_subjects(&prose).concat();
    let mut described = BTreeSet::new();
    for flag in matches(r"`(--[\w-]+)", &subjects) {
        assert!(described.insert(flag), "{flag} has two rows");
    }
}

/// Returns each route as `METHOD /path`, with a parameter such as `{id}` written as `ID`.
///
/// axum cannot list a router's routes, so they are read from the calls that add them.
fn routes() -> BTreeSet<String> {
    let files = files_under(&in_repository("server/src/serve"), "rs");
    let source = String::from_iter(files.iter().map(|file| fs::read_to_string(file).unwrap()));
    let mut routes = BTreeSet::new();
    for call in matches(r#"\.route\(\s*"(/[^"]*",\s*.*)"#, &source) {
        let (path, handlers) = call.split_once('"').unwrap();
        let parts = path.split('/').map(|part| match part.starts_with('{') {
            true => part.trim_matches(['{', '*', '}']).to_uppercase(),
            false => part.to_owned(),
        });
        let path = Vec::from_iter(parts).join("/");
        for method in matches(r"[\s.](get|post|put|patch|delete)\(", handlers) {
            routes.insert(format!("{} {path}", method.to_uppercase()));
        }
    }
    routes
}

#[test]
fn each_route_is_described_once() {
    let pages = files_under(&in_repository("docs/reference"), "md");
    let prose = String::from_iter(pages.into_iter().map(|path| Page::read(path).prose()));
    let subjects = row_subjects(&prose).concat();
    let mut described = matches(r"`([A-Z]+ /[^`]*)`", &subjects);
    described.sort_unstable();
    assert_eq!(described, Vec::from_iter(routes()));
}
