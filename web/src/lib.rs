//! The browser viewer, embedded as static files.

/// One of the viewer's files.
#[derive(Clone, Copy, Debug)]
pub struct File {
    /// The value for the `Content-Type` header.
    pub content_type: &'static str,
    /// The file's bytes.
    pub body: &'static [u8],
}

static FILES: &[(&str, File)] = include!(concat!(env!("OUT_DIR"), "/files.rs"));

/// The file at `path`, such as `main.js`.
///
/// Serve `index.html` at `/`, and every other file at `/assets/PATH`.
pub fn file(path: &str) -> Option<File> {
    let (_, file) = FILES.iter().find(|(name, _)| *name == path)?;
    Some(*file)
}

#[cfg(test)]
mod tests {
    use super::file;

    #[test]
    fn every_asset_that_the_page_names_is_embedded() {
        let page = str::from_utf8(file("index.html").unwrap().body).unwrap();
        let paths: Vec<_> = page
            .split("\"assets/")
            .skip(1)
            .filter_map(|rest| rest.split(['"', '#']).next())
            .collect();
        assert!(paths.contains(&"main.js"));
        for path in paths {
            assert!(file(path).is_some(), "{path} is missing");
        }
    }

    #[test]
    fn modules_have_the_type_that_browsers_demand() {
        let module = file("main.js").unwrap();
        assert_eq!(module.content_type, "text/javascript; charset=utf-8");
    }

    #[test]
    fn nothing_else_is_served() {
        for path in ["", "lib.rs", "../Cargo.toml", "/index.html"] {
            assert!(file(path).is_none(), "{path}");
        }
    }
}
