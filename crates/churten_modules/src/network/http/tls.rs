//! TLS with `rustls`. A handshake that fails where OpenSSL's may not is unsupported, and no failure of the network.

use std::io;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rustls::client::ResolvesClientCert;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{CryptoProvider, WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::sign::CertifiedKey;
use rustls::{
    AlertDescription, CertificateError, ClientConfig, ClientConnection, DigitallySignedStruct, InconsistentKeys,
    OtherError, SignatureScheme, StreamOwned,
};

use super::connect::{Stream, unreachable};
use super::trust::{self, Authorities, Rejection};
use super::{Address, Error, Request};
use crate::{Context, Failure, OrFail};

pub fn start(
    context: &Context,
    request: &Request<'_>,
    address: &Address,
    mut stream: Box<dyn Stream>,
) -> Result<Box<dyn Stream>, Error> {
    #[expect(
        deprecated,
        reason = "the other provider has post-quantum key exchange, but is far larger to build and upload"
    )]
    let provider = rustls::crypto::ring::default_provider();
    let identity = Identity::load(request, &provider)?;
    let name = ServerName::try_from(address.host.clone())
        .map_err(|_| Failure::unsupported(format!("{} is an unusual host name for TLS", address.host)))?;
    let authorities = match request.ca_path {
        _ if !request.options.validate_certs => None,
        Some(path) => Some(Authorities::in_file(path)?),
        None => Some(Authorities::of_system(context)),
    };
    let verifier = Verifier { authorities, algorithms: provider.signature_verification_algorithms };
    let builder = ClientConfig::builder_with_provider(provider.into()).with_safe_default_protocol_versions();
    let builder =
        builder.or_fail(|| "Cannot start TLS")?.dangerous().with_custom_certificate_verifier(Arc::new(verifier));
    let configuration = match &identity {
        Some(identity) => builder.with_client_cert_resolver(identity.clone()),
        None => builder.with_no_client_auth(),
    };
    let mut session = ClientConnection::new(Arc::new(configuration), name).or_fail(|| "Cannot start TLS")?;
    while session.is_handshaking() {
        session.complete_io(&mut stream).map_err(|error| handshake_error(&error))?;
    }
    // Apache and IIS ask only once they have seen the path, and `rustls` cannot answer that late. Where a redirect led,
    // such as to a store of downloads, it is usual that nobody asks.
    if !request.has_been_sent && identity.is_some_and(|identity| !identity.was_asked_for.load(Ordering::Relaxed)) {
        return Err(Failure::unsupported("the server may ask for `client_cert` after the handshake").into());
    }
    Ok(Box::new(StreamOwned::new(session, stream)))
}

fn handshake_error(error: &io::Error) -> Error {
    use AlertDescription::{HandshakeFailure, IllegalParameter, InsufficientSecurity, InternalError};
    use rustls::Error::{AlertReceived, InvalidCertificate, PeerIncompatible, PeerMisbehaved};

    let reason = match error.get_ref().and_then(|inner| inner.downcast_ref::<rustls::Error>()) {
        Some(InvalidCertificate(CertificateError::Other(cause))) => match cause.0.downcast_ref() {
            Some(Rejection::Certain(reason)) => {
                // Playbooks match on the words before the reason.
                let message = format!("[SSL: CERTIFICATE_VERIFY_FAILED] certificate verify failed: {reason}");
                return unreachable(&io::Error::other(message));
            }
            _ => cause.to_string(),
        },
        Some(
            cause @ (InvalidCertificate(_)
            | PeerIncompatible(_)
            | PeerMisbehaved(_)
            | AlertReceived(HandshakeFailure | IllegalParameter | InsufficientSecurity | InternalError)),
        ) => cause.to_string(),
        _ => return unreachable(error),
    };
    Failure::unsupported(format!("only OpenSSL may reach this server: {reason}")).into()
}

/// The client certificate and its key.
#[derive(Debug)]
struct Identity {
    key: Arc<CertifiedKey>,
    was_asked_for: AtomicBool,
}

impl Identity {
    fn load(request: &Request<'_>, provider: &CryptoProvider) -> Result<Option<Arc<Self>>, Failure> {
        let Some(certificate) = &request.options.client_cert else { return Ok(None) };
        let given_key = request.options.client_key.as_deref().filter(|path| *path != Path::new(""));
        let key_file = given_key.unwrap_or(certificate);
        let chain = trust::certificates(certificate)?;
        let unusable = || format!("Cannot use the private key in {}", key_file.display());
        let key = PrivateKeyDer::from_pem_file(key_file).or_fail(unusable)?;
        let key = provider.key_provider.load_private_key(key).map_err(|_| {
            Failure::unsupported(format!("the key in {} is of a kind that takes OpenSSL", key_file.display()))
        })?;
        let key = CertifiedKey::new(chain, key);
        // Any other error is about the certificate's form, such as version 1, which is for the server to judge.
        if key.keys_match() == Err(InconsistentKeys::KeyMismatch.into()) {
            return Err(Failure::new(format!("{}: it is not the key of {}", unusable(), certificate.display())));
        }
        Ok(Some(Arc::new(Identity { key: Arc::new(key), was_asked_for: AtomicBool::new(false) })))
    }
}

impl ResolvesClientCert for Identity {
    fn resolve(&self, _issuers: &[&[u8]], _schemes: &[SignatureScheme]) -> Option<Arc<CertifiedKey>> {
        self.was_asked_for.store(true, Ordering::Relaxed);
        Some(self.key.clone())
    }

    fn has_certs(&self) -> bool {
        true
    }
}

#[derive(Debug)]
struct Verifier {
    /// `None` accepts any server.
    authorities: Option<Authorities>,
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
        if let Some(authorities) = &self.authorities {
            let verdict = authorities.verify(certificate, intermediates, name, now, self.algorithms.all);
            verdict.map_err(|rejection| CertificateError::Other(OtherError(Arc::new(rejection))))?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        match self.authorities {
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
        match self.authorities {
            Some(_) => verify_tls13_signature(message, certificate, signature, &self.algorithms),
            None => Ok(HandshakeSignatureValid::assertion()),
        }
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
