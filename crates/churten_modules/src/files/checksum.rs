//! Checksums of files, read a block at a time.

use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::path::Path;

use churten_params::Choice;
use sha2::digest::DynDigest;

use super::Content;
use crate::{Failure, OrFail};

#[derive(Choice, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Algorithm {
    Md5,
    Sha1,
    Sha224,
    Sha256,
    Sha384,
    Sha512,
}

impl Algorithm {
    fn start(self) -> Checksum {
        Checksum(match self {
            Algorithm::Md5 => Box::new(md5::Md5::default()),
            Algorithm::Sha1 => Box::new(sha1::Sha1::default()),
            Algorithm::Sha224 => Box::new(sha2::Sha224::default()),
            Algorithm::Sha256 => Box::new(sha2::Sha256::default()),
            Algorithm::Sha384 => Box::new(sha2::Sha384::default()),
            Algorithm::Sha512 => Box::new(sha2::Sha512::default()),
        })
    }

    pub fn of_bytes(self, bytes: &[u8]) -> String {
        let mut checksum = self.start();
        checksum.0.update(bytes);
        checksum.finish()
    }

    pub fn of_stream(self, stream: impl Read) -> io::Result<String> {
        let mut checksum = self.start();
        io::copy(&mut BufReader::with_capacity(1 << 16, stream), &mut checksum)?;
        Ok(checksum.finish())
    }

    /// Of a real file. [`HostPath::checksum`](super::HostPath::checksum) also knows those that a plan foresees.
    pub fn of_file(self, path: &Path) -> Result<String, Failure> {
        File::open(path).and_then(|file| self.of_stream(file)).or_fail(|| format!("Cannot read {}", path.display()))
    }

    pub fn of(self, content: Content<'_>) -> Result<String, Failure> {
        match content {
            Content::Bytes(bytes) => Ok(self.of_bytes(bytes)),
            Content::File(path) => self.of_file(path),
        }
    }
}

/// A checksum of all that is written to it.
struct Checksum(Box<dyn DynDigest>);

impl Checksum {
    /// In hexadecimal.
    fn finish(mut self) -> String {
        let mut digest = vec![0; self.0.output_size()];
        // It fails only for a buffer of another size.
        let _ = self.0.finalize_into_reset(&mut digest);
        hex::encode(digest)
    }
}

impl Write for Checksum {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.update(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
