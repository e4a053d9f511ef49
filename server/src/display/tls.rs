//! Clients that trust the system's certificate authorities.

use std::path::Path;
use std::time::Duration;

use rustls::{ClientConfig, RootCertStore};
use ureq::Agent;
use ureq::tls::{Certificate, RootCerts, TlsConfig};

use crate::trust::roots;

/// TLS settings that trust [`roots`].
pub(crate) fn client_config(ca_file: Option<&Path>) -> Result<ClientConfig, String> {
    let mut store = RootCertStore::empty();
    store.add_parsable_certificates(roots(ca_file)?);
    #[allow(
        deprecated,
        reason = "ring lacks post-quantum exchange, but builds for every target"
    )]
    let provider = rustls::crypto::ring::default_provider();
    let builder =
        ClientConfig::builder_with_provider(provider.into()).with_safe_default_protocol_versions();
    Ok(builder
        .map_err(|error| error.to_string())?
        .with_root_certificates(store)
        .with_no_client_auth())
}

/// An HTTP client for one post to `url`. A redirect would lose the body, so none is followed.
pub(crate) fn agent(url: &str, timeout: Duration) -> Result<Agent, String> {
    let mut config = Agent::config_builder()
        .timeout_global(Some(timeout))
        .max_redirects(0)
        .http_status_as_error(false)
        .user_agent(concat!("blockgauge/", env!("CARGO_PKG_VERSION")));
    if url.to_ascii_lowercase().starts_with("https:") {
        let roots = roots(None)?;
        let roots = roots
            .iter()
            .map(|root| Certificate::from_der(root).to_owned());
        config = config.tls_config(
            TlsConfig::builder()
                .root_certs(RootCerts::from(roots))
                .build(),
        );
    }
    Ok(config.build().new_agent())
}
