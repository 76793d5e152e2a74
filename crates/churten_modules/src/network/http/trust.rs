//! Whether a server's certificate is trusted.
//!
//! `webpki` builds and checks the chain. It differs from OpenSSL, which decides for Ansible, in both directions. It
//! takes an authority for a bare name and key, so the authority's own dates and marks are checked here, as are the uses
//! that each key is limited to. And it refuses forms that OpenSSL takes, such as P-521 keys, version 1 certificates and
//! a host that only the common name names. So only the refusals that OpenSSL shares are [`Rejection::Certain`].

use std::fmt;
use std::path::{Path, PathBuf};

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, SignatureVerificationAlgorithm, UnixTime};
use webpki::{EndEntityCert, VerifiedPath, anchor_from_trusted_cert};
use x509_cert::der::Decode;
use x509_cert::der::oid::db::rfc5280::ID_KP_SERVER_AUTH;
use x509_cert::ext::pkix::{BasicConstraints, ExtendedKeyUsage, KeyUsage};
use x509_cert::{Certificate, TbsCertificate, Version};

use crate::{Context, Failure, OrFail};

/// Where Debian and Alpine, Red Hat, SUSE and Arch keep their authorities.
const BUNDLES: [&str; 4] = [
    "/etc/ssl/certs/ca-certificates.crt",
    "/etc/pki/tls/certs/ca-bundle.crt",
    "/etc/ssl/ca-bundle.pem",
    "/etc/ssl/cert.pem",
];
/// OpenSSL finds an authority in these by a name such as `5ad8a5d6.0`.
const HASHED_DIRECTORIES: &str = "/etc/ssl/certs:/etc/pki/tls/certs";
/// Ansible also trusts the certificates in these.
const DIRECTORIES: [&str; 4] =
    ["/etc/pki/ca-trust/extracted/pem", "/etc/pki/tls/certs", "/usr/share/ca-certificates/cacert.org", "/etc/ansible"];

#[derive(Clone, Debug)]
pub enum Rejection {
    Certain(String),
    /// OpenSSL may accept the certificate.
    Uncertain(String),
}

impl fmt::Display for Rejection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Rejection::Certain(reason) | Rejection::Uncertain(reason)) = self;
        f.write_str(reason)
    }
}

impl std::error::Error for Rejection {}

impl From<x509_cert::der::Error> for Rejection {
    fn from(error: x509_cert::der::Error) -> Self {
        Rejection::Uncertain(format!("a certificate has an unusual form ({error})"))
    }
}

impl From<webpki::Error> for Rejection {
    fn from(error: webpki::Error) -> Self {
        use webpki::Error::*;
        let reason = match error {
            CertExpired { .. } => "certificate has expired",
            CertNotValidYet { .. } => "certificate is not yet valid",
            UnknownIssuer | InvalidSignatureForPublicKey => "no trusted authority has signed it",
            EndEntityUsedAsCa => "its issuer is no authority",
            RequiredEkuNotFoundContext(_) => "it is not meant for a server",
            _ => return Rejection::Uncertain(format!("a certificate has an unusual form ({error})")),
        };
        Rejection::Certain(reason.into())
    }
}

/// The certificates that are trusted.
#[derive(Debug)]
pub struct Authorities(Vec<CertificateDer<'static>>);

impl Authorities {
    pub fn in_file(path: &Path) -> Result<Self, Failure> {
        certificates(path).map(Authorities)
    }

    pub fn of_system(context: &Context) -> Self {
        let bundle = context.env("SSL_CERT_FILE").map(PathBuf::from);
        let bundle = bundle.or_else(|| BUNDLES.iter().map(PathBuf::from).find(|path| path.is_file()));
        let files_in =
            |directory: PathBuf| directory.read_dir().into_iter().flatten().flatten().map(|file| file.path());
        let hashed = context.env("SSL_CERT_DIR").unwrap_or_else(|| HASHED_DIRECTORIES.into());
        let hashed = std::env::split_paths(&hashed).flat_map(files_in).filter(|path| is_hashed_name(path));
        let is_certificate =
            |path: &PathBuf| path.extension().is_some_and(|end| end == "pem" || end == "crt" || end == "cer");
        let others = DIRECTORIES.map(PathBuf::from).into_iter().flat_map(files_in).filter(is_certificate);
        let files = bundle.into_iter().chain(hashed).chain(others).filter(|path| path.is_file());
        let mut all: Vec<_> = files.flat_map(|path| certificates(&path).unwrap_or_default()).collect();
        all.sort_by(|a, b| a.as_ref().cmp(b.as_ref()));
        all.dedup();
        Authorities(all)
    }

    pub fn verify(
        &self,
        server: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        now: UnixTime,
        algorithms: &[&dyn SignatureVerificationAlgorithm],
    ) -> Result<(), Rejection> {
        let end_entity = EndEntityCert::try_from(server)?;
        let parsed = Certificate::from_der(server)?;
        let fields = parsed.tbs_certificate();
        if self.0.iter().any(|trusted| trusted == server) {
            // It needs no chain. `openssl req -x509` makes such a certificate, and marks it as an authority.
            check_dates(fields, now)?;
        } else {
            match self.verify_chain(&end_entity, intermediates, now, algorithms) {
                Err(Rejection::Uncertain(_)) if fields.issuer() == fields.subject() && !self.has_subject_of(server) => {
                    return Err(Rejection::Certain("it is a self-signed certificate that is not trusted".into()));
                }
                verdict => verdict?,
            }
        }
        check_serves(fields)?;
        let usage = fields.get_extension::<KeyUsage>()?.map(|(_, usage)| usage);
        if usage.is_some_and(|usage| !usage.digital_signature() && !usage.key_encipherment() && !usage.key_agreement())
        {
            return Err(Rejection::Certain("its key is not meant for a server".into()));
        }
        end_entity.verify_is_valid_for_subject_name(name).map_err(|_| match name {
            ServerName::DnsName(_) if end_entity.valid_dns_names().next().is_none() => {
                Rejection::Uncertain("the certificate names its host only in the common name".into())
            }
            // Playbooks match on the first two words.
            _ => Rejection::Certain(format!("Hostname mismatch: it is not for '{}'", name.to_str())),
        })
    }

    fn verify_chain(
        &self,
        end_entity: &EndEntityCert<'_>,
        intermediates: &[CertificateDer<'_>],
        now: UnixTime,
        algorithms: &[&dyn SignatureVerificationAlgorithm],
    ) -> Result<(), Rejection> {
        let anchors: Vec<_> = self.0.iter().filter_map(|trusted| anchor_from_trusted_cert(trusted).ok()).collect();
        let usage = webpki::KeyUsage::server_auth();
        // An expired authority may have a renewed twin, or be cross-signed, so a path through it is passed over.
        let is_sound = |path: &VerifiedPath<'_>| self.check_path(path, now).map_err(|_| webpki::Error::UnknownIssuer);
        if end_entity.verify_for_usage(algorithms, &anchors, intermediates, now, usage, None, Some(&is_sound)).is_ok() {
            return Ok(());
        }
        // Again without that test, for the reason.
        self.check_path(&end_entity.verify_for_usage(algorithms, &anchors, intermediates, now, usage, None, None)?, now)
    }

    fn check_path(&self, path: &VerifiedPath<'_>, now: UnixTime) -> Result<(), Rejection> {
        for intermediate in path.intermediate_certificates() {
            check_signs(Certificate::from_der(&intermediate.der())?.tbs_certificate())?;
        }
        let mut verdict = Err(webpki::Error::UnknownIssuer.into());
        for trusted in &self.0 {
            if verdict.is_err() && anchor_from_trusted_cert(trusted).is_ok_and(|anchor| anchor == *path.anchor()) {
                verdict = check_authority(trusted, path.intermediate_certificates().count(), now);
            }
        }
        verdict
    }

    fn has_subject_of(&self, certificate: &CertificateDer<'_>) -> bool {
        let subject = |certificate| anchor_from_trusted_cert(certificate).ok().map(|anchor| anchor.subject.to_vec());
        let wanted = subject(certificate);
        self.0.iter().any(|trusted| subject(trusted) == wanted)
    }
}

fn check_authority(certificate: &[u8], intermediates: usize, now: UnixTime) -> Result<(), Rejection> {
    let parsed = Certificate::from_der(certificate)?;
    let fields = parsed.tbs_certificate();
    check_dates(fields, now)?;
    check_serves(fields)?;
    check_signs(fields)?;
    match fields.get_extension::<BasicConstraints>()?.map(|(_, constraints)| constraints) {
        Some(BasicConstraints { ca: false, .. }) => Err(webpki::Error::EndEntityUsedAsCa.into()),
        Some(BasicConstraints { path_len_constraint: Some(max), .. }) if usize::from(max) < intermediates => {
            Err(Rejection::Certain("its chain is longer than the authority allows".into()))
        }
        None if fields.version() != Version::V1 => {
            Err(Rejection::Uncertain("the issuer is not marked as an authority".into()))
        }
        _ => Ok(()),
    }
}

fn check_dates(fields: &TbsCertificate, now: UnixTime) -> Result<(), Rejection> {
    let validity = fields.validity();
    if now.as_secs() > validity.not_after.to_unix_duration().as_secs() {
        return Err(Rejection::Certain("a trusted certificate has expired".into()));
    }
    if now.as_secs() < validity.not_before.to_unix_duration().as_secs() {
        return Err(Rejection::Certain("a trusted certificate is not yet valid".into()));
    }
    Ok(())
}

fn check_serves(fields: &TbsCertificate) -> Result<(), Rejection> {
    match fields.get_extension::<ExtendedKeyUsage>()? {
        Some((_, purposes)) if !purposes.0.contains(&ID_KP_SERVER_AUTH) => {
            Err(Rejection::Certain("it or its authority is not meant for servers".into()))
        }
        _ => Ok(()),
    }
}

fn check_signs(fields: &TbsCertificate) -> Result<(), Rejection> {
    match fields.get_extension::<KeyUsage>()? {
        Some((_, usage)) if !usage.key_cert_sign() => {
            Err(Rejection::Certain("its issuer may not sign certificates".into()))
        }
        _ => Ok(()),
    }
}

fn is_hashed_name(path: &Path) -> bool {
    let parts = path.file_name().and_then(|name| name.to_str()?.split_once('.'));
    parts.is_some_and(|(hash, number)| {
        hash.len() == 8 && u32::from_str_radix(hash, 16).is_ok() && number.parse::<u32>().is_ok()
    })
}

/// Those of a PEM file, which must have one.
pub fn certificates(path: &Path) -> Result<Vec<CertificateDer<'static>>, Failure> {
    let content = std::fs::read(path).or_fail(|| format!("Cannot read the certificates in {}", path.display()))?;
    let content = content.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(&content);
    let found: Vec<_> = CertificateDer::pem_slice_iter(content).map_while(Result::ok).collect();
    if !found.is_empty() {
        return Ok(found);
    }
    match memchr::memmem::find(content, b"-----BEGIN TRUSTED CERTIFICATE-----") {
        Some(_) => Err(Failure::unsupported(format!("{} has OpenSSL's own trust settings", path.display()))),
        None => Err(Failure::new(format!("{} holds no certificate in PEM form", path.display()))),
    }
}
