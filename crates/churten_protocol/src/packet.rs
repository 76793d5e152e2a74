//! Frames on an output that others write to as well.
//!
//! A job that a login script left in the background shares the agent's standard output, and may print at any time. A
//! pipe keeps only small writes whole, so its text could land in the middle of a frame. The agent therefore cuts what it
//! sends into packets that each take one such write, and the reader skips whatever stands between them.

use std::collections::VecDeque;
use std::io::{self, ErrorKind};

use memchr::memmem;

use crate::startup::NOISE_LIMIT;

/// Begins each packet, before two bytes of length. No text has these bytes.
const MAGIC: [u8; 6] = [0xFF, 0xC0, 0xF5, 0xC1, 0xFE, 0xF8];
const HEADER_SIZE: usize = MAGIC.len() + 2;

/// Linux's `PIPE_BUF`.
const MAX_PACKET_SIZE: usize = 4096;

/// Hands the bytes of `parts` to `write`, one packet at a time.
pub fn pack<'a>(
    parts: impl IntoIterator<Item = &'a [u8]>,
    mut write: impl FnMut(&[u8]) -> io::Result<()>,
) -> io::Result<()> {
    let mut packet = Vec::with_capacity(MAX_PACKET_SIZE);
    packet.extend(MAGIC);
    packet.resize(HEADER_SIZE, 0);
    let mut flush = |packet: &mut Vec<u8>| -> io::Result<()> {
        let length = (packet.len() - HEADER_SIZE) as u16;
        packet[MAGIC.len()..HEADER_SIZE].copy_from_slice(&length.to_le_bytes());
        write(packet)?;
        packet.truncate(HEADER_SIZE);
        Ok(())
    };
    for mut part in parts {
        while !part.is_empty() {
            if packet.len() == MAX_PACKET_SIZE {
                flush(&mut packet)?;
            }
            let (taken, rest) = part.split_at(part.len().min(MAX_PACKET_SIZE - packet.len()));
            packet.extend_from_slice(taken);
            part = rest;
        }
    }
    flush(&mut packet)
}

/// Takes the packets out of a stream, however that is cut up.
#[derive(Default)]
pub struct Unpacker {
    /// What may be the beginning of a header.
    unread: Vec<u8>,
    /// How much of the current packet is still to come.
    missing: usize,
    /// How much has been skipped since the last packet.
    skipped: usize,
}

impl Unpacker {
    /// Adds what the packets among `bytes` hold to `content`.
    pub fn unpack(&mut self, bytes: &[u8], content: &mut VecDeque<u8>) -> io::Result<()> {
        let joined;
        let mut rest = bytes;
        if !self.unread.is_empty() {
            joined = [&std::mem::take(&mut self.unread), bytes].concat();
            rest = &joined;
        }
        loop {
            let (taken, after) = rest.split_at(self.missing.min(rest.len()));
            content.extend(taken);
            self.missing -= taken.len();

            let start = memmem::find(after, &MAGIC).unwrap_or(after.len().saturating_sub(MAGIC.len() - 1));
            self.skipped += start;
            if self.skipped > NOISE_LIMIT {
                return Err(io::Error::new(ErrorKind::InvalidData, "something other than the agent wrote over 1 MiB"));
            }
            let Some(([.., low, high], body)) = after[start..].split_first_chunk::<HEADER_SIZE>() else {
                self.unread = after[start..].to_vec();
                return Ok(());
            };
            self.missing = u16::from_le_bytes([*low, *high]).into();
            self.skipped = 0;
            rest = body;
        }
    }
}
