//! The HTTP client for webhooks and forwarding. It uses the proxy that the environment names, and
//! leaves retrying to its callers.

use std::io::Read;
use std::time::Duration;

use data_encoding::BASE64;
use hyper_util::client::proxy::matcher::Matcher;
use jiff::Timestamp;
use percent_encoding::percent_decode_str;
use ureq::http::header::{AUTHORIZATION, RETRY_AFTER};
use ureq::http::{Response, StatusCode, Uri};
use ureq::{Agent, Proxy};

use crate::base::tls;

/// The limit for a whole attempt, from the DNS look-up to the response.
pub const TIMEOUT: Duration = Duration::from_secs(5);
/// The longest `Retry-After` that is obeyed, so that a server cannot silence the alarms for longer.
const MAX_RETRY_AFTER: Duration = Duration::from_secs(3600);

/// How much of an error response's body is kept.
const ANSWER_BYTES: u64 = 200;

/// Why a post was not delivered.
#[derive(Debug, Default)]
pub struct PostError {
    pub cause: String,
    pub status: Option<u16>,
    /// The beginning of the response's body.
    pub answer: String,
    /// Whether the server rejected the post itself, so that repeating it is unlikely to help.
    pub is_refusal: bool,
    pub is_timeout: bool,
    /// How long the server asked the client to wait.
    pub retry_after: Duration,
}

impl PostError {
    /// Returns the cause, followed by the server's own words.
    pub fn full_text(&self) -> String {
        format!("{} {}", self.cause, self.answer)
            .trim_end()
            .to_owned()
    }
}

impl From<String> for PostError {
    fn from(cause: String) -> Self {
        Self {
            cause,
            ..Self::default()
        }
    }
}

/// Posts to one URL.
pub struct HttpClient {
    url: Uri,
    /// Is made by the first post and then kept, because loading the root certificates is slow.
    /// If they cannot be loaded, that post fails and the next one tries again.
    agent: Option<Agent>,
}

impl HttpClient {
    pub fn new(url: Uri) -> Self {
        Self { url, agent: None }
    }

    /// Makes one attempt to post `body`, and blocks until it has succeeded, failed or timed out.
    pub fn post(
        &mut self,
        headers: &[(&str, &str)],
        body: impl AsRef<[u8]>,
    ) -> Result<(), PostError> {
        let url = &self.url;
        let agent = match &mut self.agent {
            Some(agent) => agent,
            none => none.insert(tls::agent(&url.to_string(), proxy_for(url), TIMEOUT)?),
        };
        let mut request = agent.post(url);
        for &(name, value) in headers {
            request = request.header(name, value);
        }
        if let Some(login) = basic_login(url) {
            request = request.header(AUTHORIZATION, login);
        }
        let cause = match request.send(body.as_ref()) {
            Ok(answer) if answer.status().is_success() => return Ok(()),
            Ok(mut answer) => {
                let mut said = Vec::new();
                answer
                    .body_mut()
                    .as_reader()
                    .take(ANSWER_BYTES)
                    .read_to_end(&mut said)
                    .ok();
                return Err(PostError {
                    answer: String::from_utf8_lossy(&said)
                        .trim()
                        .replace(char::is_control, " "),
                    ..error_from(&answer, Timestamp::now())
                });
            }
            Err(ureq::Error::Timeout(_)) => {
                return Err(PostError {
                    is_timeout: true,
                    .."no answer".to_owned().into()
                });
            }
            Err(ureq::Error::Io(error)) => error.to_string(),
            Err(ureq::Error::BadUri(_)) => "the url is wrong".to_owned(),
            Err(error) => error.to_string(),
        };
        Err(cause.into())
    }
}

/// Classifies an error response by its status and its `Retry-After`, which may be seconds or a
/// date.
fn error_from<B>(answer: &Response<B>, now: Timestamp) -> PostError {
    let status = answer.status();
    let may_pass = [StatusCode::REQUEST_TIMEOUT, StatusCode::TOO_MANY_REQUESTS].contains(&status);
    let retry_after = answer.headers().get(RETRY_AFTER).and_then(|value| {
        let text = value.to_str().ok()?;
        let until_date = || {
            let date = jiff::fmt::rfc2822::parse(text).ok()?;
            Some(date.timestamp().duration_since(now).as_secs_f64())
        };
        Duration::try_from_secs_f64(text.parse().ok().or_else(until_date)?).ok()
    });
    PostError {
        cause: format!("HTTP {}", status.as_u16()),
        status: Some(status.as_u16()),
        answer: String::new(),
        is_refusal: status.is_client_error() && !may_pass,
        is_timeout: false,
        retry_after: retry_after.unwrap_or_default().min(MAX_RETRY_AFTER),
    }
}

/// Builds the `Authorization` header from the URL's `user:password@`, which ureq would send without
/// percent-decoding.
fn basic_login(url: &Uri) -> Option<String> {
    let (login, _) = url.authority()?.as_str().rsplit_once('@')?;
    let mut decoded = Vec::from_iter(percent_decode_str(login));
    decoded.extend((!login.contains(':')).then_some(b':'));
    Some(format!("Basic {}", BASE64.encode(&decoded)))
}

/// Returns the environment's proxy for `url`. ureq would take any scheme's variable for any URL, so
/// hyper's matcher chooses.
fn proxy_for(url: &Uri) -> Option<Proxy> {
    // Only ureq knows the wildcards of `no_proxy`.
    if Proxy::try_from_env()?.is_no_proxy(url) {
        return None;
    }
    let chosen = Matcher::from_env().intercept(url)?;
    let address = chosen.uri();
    let scheme = address
        .scheme_str()
        .filter(|name| name.starts_with("http"))?;
    let mut proxy = Proxy::builder(scheme.try_into().ok()?).host(address.host()?);
    if let Some(port) = address.port_u16() {
        proxy = proxy.port(port);
    }
    if let Some(header) = chosen.basic_auth() {
        let login = BASE64.decode(header.as_bytes().strip_prefix(b"Basic ")?);
        let login = String::from_utf8(login.ok()?).ok()?;
        let (user, password) = login.split_once(':')?;
        proxy = proxy.username(user).password(password);
    }
    proxy.build().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_says_whether_and_when_to_try_again() {
        let now = "2026-03-02T03:14:00Z".parse().unwrap();
        for (status, retry_after, is_refusal, seconds) in [
            (404, "", true, 0),
            (408, "soon", false, 0),
            (429, "17", false, 17),
            (429, "-1", false, 0),
            (429, "999999", false, 3600),
            (503, "Mon, 02 Mar 2026 03:15:30 GMT", false, 90),
            (503, "Mon, 02 Mar 2026 03:00:00 GMT", false, 0),
        ] {
            let answer = Response::builder().status(status);
            let answer = answer.header(RETRY_AFTER, retry_after).body(()).unwrap();
            let told = error_from(&answer, now);
            assert_eq!(
                (told.is_refusal, told.retry_after.as_secs()),
                (is_refusal, seconds),
                "{status} {retry_after}"
            );
        }
    }
}
