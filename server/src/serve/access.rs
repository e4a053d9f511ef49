//! Who may watch, and who may act.

use std::net::IpAddr;

use axum::extract::{Query, Request};
use axum::http::request::Parts;
use axum::http::uri::Authority;
use axum::http::{HeaderName, HeaderValue, Method, StatusCode, header};
use serde::Deserialize;
use subtle::ConstantTimeEq;

use super::error::Failure;

/// A year, so that a wall display outlives its browser's restarts.
const COOKIE_SECONDS: u32 = 365 * 24 * 3600;

/// What a request has been allowed.
#[derive(Clone, Debug)]
pub(crate) struct Grant {
    /// Whether it may do more than watch and play.
    pub can_control: bool,
    /// Saves the browser from sending `?token=` again.
    pub cookie: Option<HeaderValue>,
}

#[derive(Deserialize)]
struct TokenQuery {
    token: String,
}

/// The rules of one daemon.
pub(crate) struct Access {
    token: Option<String>,
    /// Named after the port, since daemons on one host share their cookies.
    cookie: String,
}

/// A token that nobody can guess.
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

    pub fn check(&self, request: &Parts, public_view: bool) -> Result<Grant, Failure> {
        let acts = !matches!(request.method, Method::GET | Method::HEAD);
        if (acts || request.uri.path() == "/ws") && !is_same_origin(request) {
            return Err(Failure::new(
                StatusCode::FORBIDDEN,
                "a page from another origin may not do this; a proxy must pass on the Host header",
            ));
        }
        let Some(token) = &self.token else {
            // Any other name is somebody's DNS record, pointed at loopback to get past the browser.
            return if text(request, header::HOST).is_none_or(is_loopback_name) {
                Ok(Grant {
                    can_control: true,
                    cookie: None,
                })
            } else {
                Err(Failure::new(
                    StatusCode::FORBIDDEN,
                    "this daemon answers to localhost only: start it with --token to use another host name",
                ))
            };
        };
        let is = |sent: &str, secret: &str| bool::from(sent.as_bytes().ct_eq(secret.as_bytes()));
        let bearer = text(request, header::AUTHORIZATION).and_then(|value| value.split_once(' '));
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

        // A bookmark may hold an older token than the cookie does.
        let can_control = bearer.unwrap_or(query == Some(true) || has_cookie);
        let is_wrong = bearer.or(query) == Some(false);
        let may_watch = public_view && !is_wrong && !acts && request.uri.path() != "/bench.toml";
        if !can_control && !may_watch {
            let message = "the token is missing or wrong: add ?token= with the one given as --token or BLOCKGAUGE_TOKEN, or else the one in the address that the daemon printed";
            return Err(Failure::new(StatusCode::UNAUTHORIZED, message));
        }
        Ok(Grant {
            can_control,
            cookie: self.set_cookie(request).filter(|_| query == Some(true)),
        })
    }

    fn set_cookie(&self, request: &Parts) -> Option<HeaderValue> {
        // Without a path the cookie takes the page's folder, which under a proxy is the sub-path.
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

/// Whether a person is opening the viewer, and can be asked for the token.
pub(super) fn opens_the_page(request: &Request) -> bool {
    let accepted = request.headers().get(header::ACCEPT);
    let accepted = accepted.and_then(|types| types.to_str().ok());
    request.uri().path() == "/" && accepted.is_some_and(|types| types.contains("text/html"))
}

fn text(request: &Parts, name: HeaderName) -> Option<&str> {
    request
        .headers
        .get(name)
        .map(|value| value.to_str().unwrap_or_default())
}

/// A program that is no browser sends no origin.
fn is_same_origin(request: &Parts) -> bool {
    text(request, header::ORIGIN).is_none_or(|origin| {
        let own = text(request, header::HOST).unwrap_or_default();
        origin
            .split_once("://")
            .is_some_and(|(_, host)| host.eq_ignore_ascii_case(own))
    })
}

/// On any port, as through an SSH tunnel.
fn is_loopback_name(host: &str) -> bool {
    host.parse::<Authority>().is_ok_and(|authority| {
        let name = authority.host().trim_matches(['[', ']']);
        name.eq_ignore_ascii_case("localhost")
            || name
                .parse::<IpAddr>()
                .is_ok_and(|address| address.is_loopback())
    })
}
