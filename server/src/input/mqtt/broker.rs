//! A broker's address and connection options, and advice for each way that connecting can fail.

use std::time::Duration;

use axum::http::Uri;
use rumqttc::{ConnectReturnCode, ConnectionError, MqttOptions, StateError, Transport};

use super::settings::Mqtt;
use crate::base::tls;

/// A broker that stops answering is noticed within twice this.
const KEEP_ALIVE: Duration = Duration::from_secs(10);
/// A larger message breaks the connection. It is far above the longest record, so that a camera's
/// picture under a wide filter costs only itself.
const MAX_PACKET_BYTES: usize = 16 << 20;

/// Where a broker listens.
pub(super) struct Broker {
    pub host: String,
    port: u16,
    uses_tls: bool,
}

impl Broker {
    /// Parses an `mqtt://` or `mqtts://` URL.
    pub fn at(url: &str) -> Result<Self, String> {
        let uri = url.parse::<Uri>().ok();
        let broker = uri.and_then(|uri| {
            let (uses_tls, usual_port) = match uri.scheme_str()?.to_ascii_lowercase().as_str() {
                "mqtt" => (false, 1883),
                "mqtts" => (true, 8883),
                _ => return None,
            };
            Some(Self {
                host: uri.host()?.to_owned(),
                port: uri.port_u16().unwrap_or(usual_port),
                uses_tls,
            })
        });
        broker.ok_or_else(|| "an MQTT url is mqtt://HOST[:PORT] or mqtts://HOST[:PORT]".to_owned())
    }

    pub fn url(&self) -> String {
        let scheme = if self.uses_tls { "mqtts" } else { "mqtt" };
        format!("{scheme}://{}:{}", self.host, self.port)
    }

    pub fn options(&self, source: &Mqtt) -> Result<MqttOptions, String> {
        // A broker drops a client when another with its name connects.
        let client = format!("blockgauge{:012x}", fastrand::u64(..1 << 48));
        let mut options = MqttOptions::new(client, &self.host, self.port);
        options.set_keep_alive(KEEP_ALIVE);
        options.set_max_packet_size(MAX_PACKET_BYTES, MAX_PACKET_BYTES);
        if let Some(username) = &source.username {
            options.set_credentials(username, source.password.as_deref().unwrap_or_default());
        }
        if self.uses_tls {
            let tls = tls::client_config(source.ca_file.as_deref())?;
            options.set_transport(Transport::tls_with_config(tls.into()));
        }
        Ok(options)
    }

    /// Describes why a connection was lost, and how to fix it.
    pub fn explain(&self, error: &ConnectionError) -> String {
        use ConnectReturnCode::{BadUserNamePassword, NotAuthorized};
        use rumqttc::Error::PayloadSizeLimitExceeded;

        let url = self.url();
        match error {
            ConnectionError::ConnectionRefused(BadUserNamePassword | NotAuthorized) => {
                format!("{url} refused the login. Check username and password")
            }
            // rustls passes this one on only as text.
            ConnectionError::Tls(error) if error.to_string().contains("UnsupportedCertVersion") => {
                format!(
                    "{url} has an X.509 version 1 certificate. Issue it again with a subjectAltName \
                 for the host, which makes it version 3"
                )
            }
            ConnectionError::Tls(error) => format!(
                "no TLS with {url} ({error}). Check the host's name and the port, and give a \
                 private authority as ca_file"
            ),
            ConnectionError::MqttState(StateError::Deserialization(PayloadSizeLimitExceeded(
                _,
            ))) => {
                format!(
                    "{url} sent a message over {} MiB. Narrow the topics",
                    MAX_PACKET_BYTES >> 20
                )
            }
            _ => format!("no connection to {url} ({error}). Check that the broker runs there"),
        }
    }
}
