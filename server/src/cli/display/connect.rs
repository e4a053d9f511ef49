//! Opens a remote daemon's WebSocket, and posts acknowledgements and a test's answers to it.

use std::sync::Arc;
use std::time::Duration;

use axum::http::{StatusCode, header::AUTHORIZATION};
use rustls::pki_types::ServerName;
use serde_json::Value;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::{self, client::IntoClientRequest, protocol::WebSocketConfig};

use super::address::Address;
use crate::base::tls;

const TIMEOUT: Duration = Duration::from_secs(5);
/// The largest message accepted. Even the fullest bench's status message is far smaller.
const LONGEST_MESSAGE: usize = 1 << 20;

/// A TCP stream, with or without TLS.
pub(super) trait Stream: AsyncRead + AsyncWrite + Unpin + Send {}
impl<S: AsyncRead + AsyncWrite + Unpin + Send> Stream for S {}

pub(super) type Socket = WebSocketStream<Box<dyn Stream>>;

/// Why there is no connection.
pub(super) struct Outage {
    pub cause: String,
    /// The daemon wants another token, so trying again is unlikely to help.
    pub is_refusal: bool,
}

impl<E: ToString> From<E> for Outage {
    fn from(cause: E) -> Self {
        Self {
            cause: cause.to_string(),
            is_refusal: false,
        }
    }
}

pub(super) async fn socket(address: &Address) -> Result<Socket, Outage> {
    let open = async {
        let tcp = TcpStream::connect((address.host.as_str(), address.port)).await;
        let tcp = tcp.map_err(|error| {
            format!("{error}. Check that it runs, and that its --http is reachable")
        })?;
        tcp.set_nodelay(true)?;
        let stream: Box<dyn Stream> = if address.tls {
            let connector = tokio_rustls::TlsConnector::from(Arc::new(tls::client_config(None)?));
            Box::new(
                connector
                    .connect(ServerName::try_from(address.host.clone())?, tcp)
                    .await?,
            )
        } else {
            Box::new(tcp)
        };
        let mut request = address.socket().into_client_request()?;
        request
            .headers_mut()
            .extend(address.bearer.clone().map(|bearer| (AUTHORIZATION, bearer)));
        let config = WebSocketConfig::default()
            .max_message_size(Some(LONGEST_MESSAGE))
            .max_frame_size(Some(LONGEST_MESSAGE));
        match tokio_tungstenite::client_async_with_config(request, stream, Some(config)).await {
            Ok((socket, _)) => Ok(socket),
            Err(tungstenite::Error::Http(response)) => Err(Outage {
                cause: explain(
                    response.status(),
                    response.body().as_deref().unwrap_or_default(),
                ),
                is_refusal: matches!(
                    response.status(),
                    StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN
                ),
            }),
            Err(error) => Err(error.into()),
        }
    };
    tokio::time::timeout(TIMEOUT, open)
        .await
        .map_err(|_| "no answer")?
}

/// Posts `body` to `route`, with the token. It blocks.
pub(super) fn post(address: &Address, route: &str, body: &Value) -> Result<(), String> {
    let url = address.route(route);
    // The WebSocket goes straight to the daemon, so this does too.
    let post = tls::agent(&url, None, TIMEOUT)?.post(&url);
    let mut request = post.content_type("application/json");
    if let Some(bearer) = &address.bearer {
        request = request.header(AUTHORIZATION, bearer);
    }
    let mut response = request
        .send(body.to_string())
        .map_err(|error| error.to_string())?;
    match response.status() {
        status if status.is_success() => Ok(()),
        status => Err(explain(
            status,
            &response.body_mut().read_to_vec().unwrap_or_default(),
        )),
    }
}

/// Turns an HTTP error response into a message for the user.
fn explain(status: StatusCode, body: &[u8]) -> String {
    let body: Value = serde_json::from_slice(body).unwrap_or_default();
    match body["error"].as_str() {
        _ if status == StatusCode::UNAUTHORIZED => {
            "the token is missing or wrong. Give the daemon's as --token".to_owned()
        }
        Some(error) => printable(error),
        None => format!("the answer was {status}. Check the URL and the view"),
    }
}

/// Makes text from the remote daemon safe for a terminal: short, and without control characters.
pub(super) fn printable(text: &str) -> String {
    text.chars()
        .filter(|character| !character.is_control())
        .take(500)
        .collect()
}
