//! TLS, trusting what the host's own OpenSSL trusts.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{
    CertificateError, ClientConfig, ClientConnection, DigitallySignedStruct, RootCertStore, SignatureScheme,
    StreamOwned,
};

use super::connect::{Stream, unreachable};
use super::{Address, Error, Request};
use crate::{Context, Failure, OrFail};

/// Where Debian and Alpine, Red Hat, SUSE and Arch keep their authorities.
const BUNDLES: [&str; 4] = [
    "/etc/ssl/certs/ca-certificates.crt",
    "/etc/pki/tls/certs/ca-bundle.crt",
    "/etc/ssl/ca-bundle.pem",
    "/etc/ssl/cert.pem",
];
/// Ansible also trusts the certificates in these.
const FOLDERS: [&str; 3] = ["/etc/pki/tls/certs", "/usr/share/ca-certificates/cacert.org", "/etc/ansible"];

pub fn start(
    context: &Context,
    request: &Request<'_>,
    address: &Address,
    mut stream: Box<dyn Stream>,
) -> Result<Box<dyn Stream>, Error> {
    let name = ServerName::try_from(address.host.clone()).or_fail(|| format!("Invalid host name {}", address.host))?;
    let mut session =
        ClientConnection::new(Arc::new(configuration(context, request)?), name).or_fail(|| "Cannot start TLS")?;
    while session.is_handshaking() {
        let Err(error) = session.complete_io(&mut stream) else { continue };
        return Err(match error.get_ref().and_then(|inner| inner.downcast_ref()) {
            Some(rustls::Error::InvalidCertificate(cause)) => unreachable(&std::io::Error::other(format!(
                "[SSL: CERTIFICATE_VERIFY_FAILED] certificate verify failed: {cause}"
            ))),
            _ => unreachable(&error),
        });
    }
    Ok(Box::new(StreamOwned::new(session, stream)))
}

fn configuration(context: &Context, request: &Request<'_>) -> Result<ClientConfig, Failure> {
    #[expect(
        deprecated,
        reason = "the other provider has post-quantum key exchange, but is far larger to build and upload"
    )]
    let provider = rustls::crypto::ring::default_provider();
    let trusted = match request.ca_path {
        _ if !request.options.validate_certs => None,
        Some(path) => Some(certificates(path)?),
        None => Some(system_authorities(context)),
    };
    let verifier = Verifier { trusted, algorithms: provider.signature_verification_algorithms };
    let builder = ClientConfig::builder_with_provider(provider.into()).with_safe_default_protocol_versions();
    let builder =
        builder.or_fail(|| "Cannot start TLS")?.dangerous().with_custom_certificate_verifier(Arc::new(verifier));
    let Some(certificate) = &request.options.client_cert else { return Ok(builder.with_no_client_auth()) };
    let key_file = request.options.client_key.as_ref().unwrap_or(certificate);
    let unusable = || format!("Cannot use the private key in {}", key_file.display());
    let key = PrivateKeyDer::from_pem_file(key_file).or_fail(unusable)?;
    builder.with_client_auth_cert(certificates(certificate)?, key).or_fail(unusable)
}

fn certificates(path: &Path) -> Result<Vec<CertificateDer<'static>>, Failure> {
    let sections = CertificateDer::pem_file_iter(path)
        .or_fail(|| format!("Cannot read the certificates in {}", path.display()))?;
    Ok(sections.map_while(Result::ok).collect())
}

fn system_authorities(context: &Context) -> Vec<CertificateDer<'static>> {
    let bundle = context.env("SSL_CERT_FILE").map(PathBuf::from);
    let bundle = bundle.or_else(|| BUNDLES.iter().map(PathBuf::from).find(|path| path.is_file()));
    let files_in = |folder: PathBuf| folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let named = context.env("SSL_CERT_DIR").map(PathBuf::from).into_iter().flat_map(files_in);
    let is_certificate =
        |path: &PathBuf| path.extension().is_some_and(|end| end == "pem" || end == "crt" || end == "cer");
    let others = FOLDERS.map(PathBuf::from).into_iter().flat_map(files_in).filter(is_certificate);
    bundle
        .into_iter()
        .chain(named)
        .chain(others)
        .filter(|path| path.is_file())
        .flat_map(|path| certificates(&path).unwrap_or_default())
        .collect()
}

#[derive(Debug)]
struct Verifier {
    /// `None` accepts any server.
    trusted: Option<Vec<CertificateDer<'static>>>,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _ocsp_response: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        let Some(trusted) = &self.trusted else { return Ok(ServerCertVerified::assertion()) };
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(trusted.iter().cloned());
        let parsed = ParsedCertificate::try_from(certificate)?;
        match verify_server_cert_signed_by_trust_anchor(&parsed, &roots, intermediates, now, self.algorithms.all) {
            // `openssl req -x509` makes a certificate that is its own authority. Its dates were checked before this.
            Err(rustls::Error::InvalidCertificate(CertificateError::Other(cause)))
                if cause.to_string().contains("CaUsedAsEndEntity") =>
            {
                if !trusted.contains(&certificate.clone().into_owned()) {
                    return Err(CertificateError::UnknownIssuer.into());
                }
            }
            verdict => verdict?,
        }
        verify_server_name(&parsed, name).map(|()| ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        match self.trusted {
            Some(_) => verify_tls12_signature(message, certificate, signature, &self.algorithms),
            None => Ok(HandshakeSignatureValid::assertion()),
        }
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        match self.trusted {
            Some(_) => verify_tls13_signature(message, certificate, signature, &self.algorithms),
            None => Ok(HandshakeSignatureValid::assertion()),
        }
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
