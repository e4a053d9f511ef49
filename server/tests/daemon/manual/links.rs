//! Links lead somewhere, and something leads to every page and picture.

use std::collections::BTreeSet;

use super::*;

/// Returns the target of each relative link on `page`, with its anchor if it has one.
fn links(page: &Page) -> Vec<(PathBuf, Option<String>)> {
    let prose = page.prose();
    let all = matches(r"\]\(([^)\s]+)\)", &prose).into_iter();
    let resolve = |link: &str| {
        let (file, anchor) = match link.split_once('#') {
            Some((file, anchor)) => (file, Some(anchor.to_owned())),
            None => (link, None),
        };
        let target = match file {
            "" => page.path.clone(),
            file => page.path.parent().unwrap().join(file),
        };
        (target, anchor)
    };
    all.filter(|link| !link.contains("://"))
        .map(resolve)
        .collect()
}

#[test]
fn every_link_and_anchor_resolves() {
    for page in Page::all() {
        for (target, anchor) in links(&page) {
            assert!(target.exists(), "{:?} links to {target:?}", page.path);
            let Some(anchor) = anchor else { continue };
            let sections = Page::read(target.clone()).sections();
            assert!(
                sections.iter().any(|section| section.0 == anchor),
                "{:?} links to #{anchor} in {target:?}",
                page.path
            );
        }
    }
}

#[test]
fn the_contents_list_every_page_and_every_picture_is_shown() {
    let linked_from = |pages: &[Page]| -> BTreeSet<_> {
        let targets = pages.iter().flat_map(links);
        targets.flat_map(|link| link.0.canonicalize()).collect()
    };
    let docs = in_repository("docs").canonicalize().unwrap();
    let listed = linked_from(&[Page::named("README.md")]);
    for page in files_under(&docs, "md") {
        let is_contents = page == docs.join("README.md");
        assert!(
            is_contents || listed.contains(&page),
            "docs/README.md lacks {page:?}"
        );
    }
    let shown = linked_from(&Page::all());
    for picture in files_under(&docs, "png") {
        assert!(shown.contains(&picture), "no page shows {picture:?}");
    }
}

#[test]
fn every_page_that_the_source_cites_exists() {
    let folders = [
        ("server/src", "rs"),
        ("gauges/src", "rs"),
        ("web/src", "js"),
    ];
    for (folder, extension) in folders {
        for file in files_under(&in_repository(folder), extension) {
            let source = fs::read_to_string(&file).unwrap();
            for page in matches(r"(docs/[\w/-]+\.md)", &source) {
                assert!(in_repository(page).exists(), "{file:?} cites {page}");
            }
        }
    }
}
