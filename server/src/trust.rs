//! The certificate authorities that TLS connections trust.

use std::path::Path;

use rustls::pki_types::CertificateDer;

/// The certificates in the PEM file `ca_file`, or else the system's.
pub(crate) fn roots(ca_file: Option<&Path>) -> Result<Vec<CertificateDer<'static>>, String> {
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
