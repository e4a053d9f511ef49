//! The browser viewer, embedded as static files.

use std::borrow::Cow;

/// Everything in `src` except Rust source, type declarations and the hidden files that editors leave behind.
#[derive(rust_embed::Embed)]
#[folder = "src"]
#[include = "*.{html,css,js,svg}"]
#[exclude = "**/.*"]
struct Assets;

/// One of the viewer's files.
#[derive(Clone, Debug)]
pub struct File {
    /// The value for the `Content-Type` header.
    pub content_type: &'static str,
    /// The file's bytes.
    pub body: Cow<'static, [u8]>,
}

/// Returns the file at `path`, such as `main.js`.
///
/// Serve `index.html` at `/`, and every other file at `/assets/PATH`.
pub fn file(path: &str) -> Option<File> {
    let content_type = match path.rsplit_once('.')?.1 {
        "html" => "text/html; charset=utf-8",
        "css" => "text/css; charset=utf-8",
        "js" => "text/javascript; charset=utf-8",
        "svg" => "image/svg+xml",
        _ => return None,
    };
    let body = Assets::get(path)?.data;
    Some(File { content_type, body })
}

#[cfg(test)]
mod tests {
    use super::file;

    #[test]
    fn every_asset_that_the_page_names_is_embedded() {
        let page = String::from_utf8(file("index.html").unwrap().body.to_vec()).unwrap();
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
        for path in [
            "",
            "lib.rs",
            "api-types.d.ts",
            "../Cargo.toml",
            "/index.html",
        ] {
            assert!(file(path).is_none(), "{path}");
        }
    }
}
