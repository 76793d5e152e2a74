//! A file from the controller.
//!
//! The controller offers its checksum, with the content if that is small, so most copies take one round trip. For a
//! large file that differs, the module asks for the content, and the offer comes again with `src` naming the upload.

use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use churten_protocol::forecast::Body;
use churten_protocol::{Declined, Offer};
use churten_value::{Map, Text, Value, bytes, map};

use super::{CopyFile, holds, verify};
use crate::files::{Algorithm, Content, Replacement, reason};
use crate::filesystem::file::Report;
use crate::{Change, Context, Failure, Success};

impl CopyFile {
    pub(super) fn receive(&self, context: &Context, offer: &Offer) -> Result<Success, Failure> {
        let name = match &offer.name {
            Some(name) => bytes::to_path(name),
            // Upstream's `copy` target matches on these words.
            None if context.at(&self.dest).is_dir() => {
                return Err(Failure::new("can not use content with a dir as dest"));
            }
            None => PathBuf::new(),
        };
        let target = self.target(context, &name);
        match context.at(&target).symlink_metadata() {
            Ok(_) if !self.force => return Err(context.decline(Declined::Exists(bytes::from_path(&target).into()))),
            Err(error) if error.kind() != ErrorKind::NotFound => {
                let path = target.display();
                return Err(Failure::new(format!("cannot examine {path} on the host: {}", reason(&error))));
            }
            _ => {}
        }
        if holds(context, &target, &offer.checksum, offer.size)? {
            let mut report = Report::new(&target);
            report.add(context, &self.attributes.ensure(context, &target)?);
            let outcome = report.into_outcome(context).with("path", &target).with("dest", &target);
            return Ok(outcome.with("checksum", &offer.checksum));
        }
        let change = context.change()?;
        let diff = diff_before(context, &target, offer.max_diff_size);
        let Some(change) = change else { return Ok(Success::changed().with("diff", diff).with("dest", &target)) };
        let outcome = match offer.content.as_deref().map(Content::Bytes).or(self.src.as_deref().map(Content::File)) {
            Some(content) => self.take(change, offer, content, &target, &diff)?,
            None if change.is_foreseen() => {
                self.make_room(change, &target)?;
                let body = Body::Summary { checksum: Some(offer.checksum.clone()), size: offer.size };
                Replacement::new(&target, &self.attributes).foresee(change, body)?;
                Success::changed()
            }
            None => return Err(context.decline(Declined::NeedsContent)),
        };
        Ok(outcome.with("diff", diff).with("dest", &target).with("checksum", &offer.checksum))
    }

    fn take(
        &self,
        change: Change,
        offer: &Offer,
        content: Content<'_>,
        target: &Path,
        diff: &[Value],
    ) -> Result<Success, Failure> {
        let checksum = Algorithm::Sha1.of(content)?;
        verify(&checksum, Some(&offer.checksum))?;
        verify(&checksum, self.checksum.as_deref())?;
        let written = self.write(change, content, target, None);
        let outcome = written.map_err(|failure| failure.with("checksum", checksum).with("diff", diff.to_vec()))?;
        Ok(outcome.with("md5sum", Algorithm::Md5.of(content)?))
    }
}

/// The old side of the diff, if one is wanted. The controller adds the new side.
fn diff_before(context: &Context, path: &Path, max_size: u64) -> Vec<Value> {
    context.wants_diff().then(|| old_side(context, path, max_size).into()).into_iter().collect()
}

fn old_side(context: &Context, path: &Path, max_size: u64) -> Map {
    let limit = if max_size == 0 { u64::MAX } else { max_size };
    let mut content = Vec::new();
    let read = |content: &mut Vec<u8>| context.at(path).open()?.take(limit.saturating_add(1)).read_to_end(content);
    if !context.at(path).is_file() || read(&mut content).is_err() {
        map! { "before" => "" }
    } else if content.iter().take(8192).any(|byte| *byte == 0) {
        map! { "dst_binary" => 1 }
    } else if content.len() as u64 > limit {
        map! { "dst_larger" => limit }
    } else {
        map! { "before_header" => path, "before" => Text::from_bytes(&content) }
    }
}
