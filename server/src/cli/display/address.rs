//! Parses a remote daemon's URL, as the daemon prints it or a browser shows it, and builds its routes' URLs.

use std::time::Duration;

use axum::http::{HeaderValue, Uri};
use blockgauge_gauges::Grid;

use crate::base::keys::DEFAULT_PORT;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Address {
    pub tls: bool,
    pub host: String,
    pub port: u16,
    /// The host, port and base path, ending in `/`. Routes are appended to it.
    root: String,
    /// The view that the display starts on.
    pub view: String,
    /// The size to ask for.
    pub grid: Grid,
    /// The rest of the WebSocket's query.
    query: Vec<(String, String)>,
    /// The `Authorization` header.
    pub bearer: Option<HeaderValue>,
}

impl Address {
    /// Parses `url`. The other arguments override the URL's own `token`, `view` and `rotate`.
    pub fn new(
        url: &str,
        token: Option<&str>,
        view: Option<&str>,
        rotate: Option<Duration>,
    ) -> Result<Self, String> {
        // The URL may hold the token, so the error does not repeat it.
        let invalid = || {
            "the URL cannot be read. Write it as the daemon prints it, as in http://192.0.2.7:4025"
                .to_owned()
        };
        let (scheme, rest) = url.split_once("://").unwrap_or(("", url));
        let (tls, default_port) = match scheme.to_ascii_lowercase().as_str() {
            "" => (false, DEFAULT_PORT),
            "http" | "ws" => (false, 80),
            "https" | "wss" => (true, 443),
            _ => return Err(invalid()),
        };
        let uri: Uri = format!("http://{rest}").parse().map_err(|_| invalid())?;
        let host = uri
            .host()
            .filter(|host| !host.is_empty())
            .ok_or_else(invalid)?;
        let port = match uri
            .authority()
            .and_then(|authority| authority.as_str().strip_prefix(host))
        {
            Some("") => default_port,
            _ => uri.port_u16().ok_or_else(invalid)?,
        };
        let path = uri.path().trim_end_matches('/');
        let path = path.strip_suffix("/ws").unwrap_or(path);

        let pairs = form_urlencoded::parse(uri.query().unwrap_or("").as_bytes());
        let given = |flag: Option<String>, key: &str| {
            flag.or_else(|| Some(pairs.clone().find(|(name, _)| name == key)?.1.into_owned()))
        };
        let rotate = rotate.map(|every| humantime::format_duration(every).to_string());
        let query = [("rotate", rotate), ("span", None)]
            .into_iter()
            .filter_map(|(key, flag)| Some((key.to_owned(), given(flag, key)?)));
        let bearer = given(token.map(str::to_owned), "token")
            .map(|token| HeaderValue::try_from(format!("Bearer {token}")));
        Ok(Self {
            tls,
            host: host.trim_matches(['[', ']']).to_owned(),
            port,
            root: format!("{host}:{port}{path}/"),
            view: given(view.map(str::to_owned), "view").unwrap_or_else(|| "auto".to_owned()),
            grid: Grid::FULL,
            query: query.collect(),
            bearer: bearer
                .transpose()
                .map_err(|_| "the token has a character that no header can carry".to_owned())?,
        })
    }

    /// Returns the URL of an HTTP route.
    pub fn route(&self, route: &str) -> String {
        format!(
            "http{}://{}{route}",
            if self.tls { "s" } else { "" },
            self.root
        )
    }

    /// Sets which kind of `keys` the games' hints name. It also adds a random player ID, by which the
    /// daemon resumes a game after a reconnection.
    pub fn play_with(&mut self, keys: &str) {
        self.query.push(("keys".into(), keys.into()));
        self.query
            .push(("player".into(), fastrand::u64(..).to_string()));
    }

    /// Returns the URL of the WebSocket.
    pub fn socket(&self) -> String {
        let query = form_urlencoded::Serializer::new(String::new())
            .append_pair("view", &self.view)
            .extend_pairs(&self.query)
            .extend_pairs((!self.grid.is_full()).then(|| ("size", self.grid.to_string())))
            .finish();
        self.route(&format!("ws?{query}")).replacen("http", "ws", 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_may_be_written_in_any_usual_way() {
        for (url, socket) in [
            ("bench", "ws://bench:4025/ws?view=auto"),
            ("bench:81", "ws://bench:81/ws?view=auto"),
            ("HTTP://[::1]:4025/", "ws://[::1]:4025/ws?view=auto"),
            ("ws://bench/ws", "ws://bench:80/ws?view=auto"),
            (
                "https://lab/rig/2/?kiosk&view=channel/a%26b&span=1h",
                "wss://lab:443/rig/2/ws?view=channel%2Fa%26b&span=1h",
            ),
        ] {
            assert_eq!(
                Address::new(url, None, None, None).unwrap().socket(),
                socket
            );
        }
        for url in [
            "",
            "udp://bench:4025",
            "http://",
            "http://bench:port",
            "http://bench:70000",
            "two words",
        ] {
            assert!(Address::new(url, None, None, None).is_err(), "{url}");
        }
    }

    #[test]
    fn flags_win_over_the_url_and_the_token_leaves_it() {
        let url = "http://bench:1/?token=old&view=alarms&rotate=1s";
        let plain = Address::new(url, None, None, None).unwrap();
        assert_eq!(plain.socket(), "ws://bench:1/ws?view=alarms&rotate=1s");
        assert_eq!(plain.bearer.unwrap(), "Bearer old");
        let flagged = Address::new(
            url,
            Some("new"),
            Some("sources"),
            Some(Duration::from_secs(5)),
        )
        .unwrap();
        assert_eq!(flagged.socket(), "ws://bench:1/ws?view=sources&rotate=5s");
        assert_eq!(flagged.bearer.unwrap(), "Bearer new");
    }
}
