//! An MQTT source's settings.

use std::path::PathBuf;

/// The keys of `[[mqtt]]` that say how to reach a broker.
#[derive(Clone, Debug, PartialEq)]
pub struct Mqtt {
    /// `mqtt://HOST[:PORT]`, or `mqtts://` for TLS.
    pub url: String,
    pub topics: Vec<String>,
    pub username: Option<String>,
    pub password: Option<String>,
    /// A PEM file of certificates to trust in place of the system's.
    pub ca_file: Option<PathBuf>,
}
