//! Access control: the token, the same-origin check and the defence against DNS rebinding.

use std::net::IpAddr;

use axum::extract::{Query, Request};
use axum::http::request::Parts;
use axum::http::uri::Authority;
use axum::http::{HeaderName, HeaderValue, Method, StatusCode, header};
use serde::Deserialize;
use subtle::ConstantTimeEq;

use super::error::ApiError;
use crate::base::view::Audience;

/// The cookie lasts a year, so that a wall display stays unlocked when its browser restarts.
const COOKIE_SECONDS: u32 = 365 * 24 * 3600;
/// The routes, with those below them, that need the token even under `public_view`. They show the set-up or the
/// units under test, or occupy one of the few download slots.
const PRIVATE_ROUTES: [&str; 6] = [
    "/bench.toml",
    "/api/setup",
    "/api/runs",
    "/api/notes",
    "/api/history.csv",
    "/api/exports",
];

/// The permissions of a request that passed the access check.
#[derive(Clone, Debug)]
pub(crate) struct Grant {
    /// Whether the client may change the bench. Otherwise it may only watch and play games.
    pub can_control: bool,
    /// A `Set-Cookie` value, which spares the browser from sending `?token=` again.
    pub cookie: Option<HeaderValue>,
}

impl Grant {
    pub(super) fn audience(&self) -> Audience {
        match self.can_control {
            true => Audience::Owner,
            false => Audience::Public,
        }
    }
}

#[derive(Deserialize)]
struct TokenQuery {
    token: String,
}

/// The daemon's access rules. Without a token, it accepts only requests that are addressed to
/// localhost.
pub(crate) struct Access {
    token: Option<String>,
    /// The expected cookie, as `name=value`. Its name contains the port, because browsers share
    /// cookies between all ports of a host.
    cookie: String,
}

/// Returns a random 128-bit token in hexadecimal.
pub(crate) fn new_token() -> Result<String, getrandom::Error> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes)?;
    Ok(data_encoding::HEXLOWER.encode(&bytes))
}

impl Access {
    pub fn new(token: Option<String>, port: u16) -> Self {
        let value =
            data_encoding::BASE64URL_NOPAD.encode(token.as_deref().unwrap_or_default().as_bytes());
        Self {
            token,
            cookie: format!("blockgauge_{port}={value}"),
        }
    }

    pub fn check(&self, request: &Parts, public_view: bool) -> Result<Grant, ApiError> {
        let is_write = !matches!(request.method, Method::GET | Method::HEAD);
        if (is_write || request.uri.path() == "/ws") && !is_same_origin(request) {
            return Err(ApiError::new(
                StatusCode::FORBIDDEN,
                "a page from another origin may not do this; a proxy must pass on the Host header",
            ));
        }
        let Some(token) = &self.token else {
            // Any other host name may be DNS rebinding: a foreign site that resolves to loopback to
            // get past the browser's same-origin policy.
            return if header_text(request, header::HOST).is_none_or(is_loopback_name) {
                Ok(Grant {
                    can_control: true,
                    cookie: None,
                })
            } else {
                Err(ApiError::new(
                    StatusCode::FORBIDDEN,
                    "this daemon answers to localhost only: start it with --token to use another host name",
                ))
            };
        };
        let is = |sent: &str, secret: &str| bool::from(sent.as_bytes().ct_eq(secret.as_bytes()));
        let bearer =
            header_text(request, header::AUTHORIZATION).and_then(|value| value.split_once(' '));
        let bearer = bearer
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
            .map(|(_, sent)| is(sent.trim(), token));
        let query = Query::<TokenQuery>::try_from_uri(&request.uri)
            .ok()
            .map(|query| is(&query.token, token));
        let cookies = request
            .headers
            .get_all(header::COOKIE)
            .iter()
            .filter_map(|value| value.to_str().ok());
        let has_cookie = cookies
            .flat_map(|value| value.split(';'))
            .any(|cookie| is(cookie.trim(), &self.cookie));

        // A valid cookie wins over a wrong `?token=`, since a bookmark may hold an old token.
        let can_control = bearer.unwrap_or(query == Some(true) || has_cookie);
        let is_wrong = bearer.or(query) == Some(false);
        let path = request.uri.path();
        let is_private = PRIVATE_ROUTES.iter().any(|route| path.starts_with(route));
        let may_watch = public_view && !is_wrong && !is_write && !is_private;
        if !can_control && !may_watch {
            let message = "the token is missing or wrong: add ?token= with the one given as --token or BLOCKGAUGE_TOKEN, or else the one in the address that the daemon printed";
            return Err(ApiError::new(StatusCode::UNAUTHORIZED, message));
        }
        Ok(Grant {
            can_control,
            cookie: self.set_cookie(request).filter(|_| query == Some(true)),
        })
    }

    fn set_cookie(&self, request: &Parts) -> Option<HeaderValue> {
        // Without `Path` the cookie applies to the page's folder, which behind a proxy is the
        // sub-path.
        let path = if request.uri.path() == "/" {
            ""
        } else {
            "; Path=/"
        };
        format!(
            "{}; Max-Age={COOKIE_SECONDS}; HttpOnly; SameSite=Lax{path}",
            self.cookie
        )
        .try_into()
        .ok()
    }
}

/// Whether this is a browser opening the viewer, which can be shown a page that asks for the token.
pub(super) fn opens_the_page(request: &Request) -> bool {
    let accepted = request.headers().get(header::ACCEPT);
    let accepted = accepted.and_then(|types| types.to_str().ok());
    request.uri().path() == "/" && accepted.is_some_and(|types| types.contains("text/html"))
}

fn header_text(request: &Parts, name: HeaderName) -> Option<&str> {
    request
        .headers
        .get(name)
        .map(|value| value.to_str().unwrap_or_default())
}

/// Whether `Origin` matches `Host`. A request without `Origin` passes, because only browsers send
/// one.
fn is_same_origin(request: &Parts) -> bool {
    header_text(request, header::ORIGIN).is_none_or(|origin| {
        let own = header_text(request, header::HOST).unwrap_or_default();
        origin
            .split_once("://")
            .is_some_and(|(_, host)| host.eq_ignore_ascii_case(own))
    })
}

/// Whether a `Host` header names loopback. Any port is accepted, since an SSH tunnel may change it.
fn is_loopback_name(host: &str) -> bool {
    host.parse::<Authority>().is_ok_and(|authority| {
        let name = authority.host().trim_matches(['[', ']']);
        name.eq_ignore_ascii_case("localhost")
            || name
                .parse::<IpAddr>()
                .is_ok_and(|address| address.is_loopback())
    })
}
