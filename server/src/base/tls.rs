//! TLS and HTTP clients, and the certificate authorities that they trust.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use rustls::crypto::CryptoProvider;
use rustls::pki_types::CertificateDer;
use rustls::{ClientConfig, RootCertStore};
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::{Agent, Proxy, ProxyProtocol};

/// Returns TLS settings that trust the certificates in `ca_file`, or else the system's.
pub(crate) fn client_config(ca_file: Option<&Path>) -> Result<ClientConfig, String> {
    let mut store = RootCertStore::empty();
    store.add_parsable_certificates(roots(ca_file)?);
    let builder =
        ClientConfig::builder_with_provider(provider()).with_safe_default_protocol_versions();
    Ok(builder
        .map_err(|error| error.to_string())?
        .with_root_certificates(store)
        .with_no_client_auth())
}

/// Returns an HTTP client for posts to `url`.
///
/// It follows no redirect, which would lose the body. Each post opens a new connection, because an
/// idle one that a router has silently dropped would delay an alarm by the whole time-out.
pub(crate) fn agent(url: &str, proxy: Option<Proxy>, timeout: Duration) -> Result<Agent, String> {
    let uses_tls = url.to_ascii_lowercase().starts_with("https:")
        || proxy.as_ref().map(Proxy::protocol) == Some(ProxyProtocol::Https);
    let mut config = Agent::config_builder()
        .proxy(proxy)
        .timeout_global(Some(timeout))
        .max_redirects(0)
        .max_idle_connections(0)
        .http_status_as_error(false)
        .user_agent(concat!("blockgauge/", env!("CARGO_PKG_VERSION")));
    if uses_tls {
        let roots = roots(None)?;
        let roots = roots
            .iter()
            .map(|root| Certificate::from_der(root).to_owned());
        config = config.tls_config(
            TlsConfig::builder()
                .unversioned_rustls_crypto_provider(provider())
                .root_certs(RootCerts::from(roots))
                .build(),
        );
    }
    Ok(config.build().new_agent())
}

#[allow(
    deprecated,
    reason = "ring lacks post-quantum exchange, but builds quickly for every target"
)]
fn provider() -> Arc<CryptoProvider> {
    rustls::crypto::ring::default_provider().into()
}

/// Loads the certificates in the PEM file `ca_file`, or else the system's.
fn roots(ca_file: Option<&Path>) -> Result<Vec<CertificateDer<'static>>, String> {
    let found = match ca_file {
        Some(_) => rustls_native_certs::load_certs_from_paths(ca_file, None),
        None => rustls_native_certs::load_native_certs(),
    };
    if !found.certs.is_empty() {
        return Ok(found.certs);
    }
    Err(match (found.errors.first(), ca_file) {
        (Some(error), _) => format!("cannot read certificates: {error}"),
        (None, Some(file)) => format!("{} holds no PEM certificate", file.display()),
        (None, None) => "the system trusts no certificates. Install ca-certificates".to_owned(),
    })
}
