//! A file from the controller.
//!
//! The controller offers its checksum, with the content if that is small, so most copies take one round trip. For a
//! large file that differs the answer is `_wants_content`, and the offer comes again with `src` naming the upload.

use std::io::Read;
use std::path::{Path, PathBuf};

use churten_params::Params;
use churten_value::{Map, Text, Value, map};

use super::{CopyFile, holds, verify};
use crate::files::{Algorithm, Content, reason};
use crate::filesystem::file::Report;
use crate::{Context, Failure, Outcome};

#[derive(Params)]
pub struct Delivery {
    /// Its path below `dest`, if that is a directory. Text from `content` has none.
    name: Option<Text>,
    /// Its SHA-1 checksum.
    checksum: String,
    /// Its length in bytes.
    size: u64,
    /// Its content, if that is small.
    content: Option<Text>,
    /// The size above which a diff leaves the old content out, or 0.
    max_diff_size: u64,
}

impl CopyFile {
    pub(super) fn receive(&self, context: &Context, delivery: &Delivery) -> Result<Outcome, Failure> {
        let name = match &delivery.name {
            Some(name) => name.to_path(),
            // Upstream's `copy` target matches on these words.
            None if self.dest.is_dir() => return Err(Failure::new("can not use content with a dir as dest")),
            None => PathBuf::new(),
        };
        let target = self.target(&name);
        match target.symlink_metadata() {
            Ok(_) if !self.force => return Ok(Outcome::unchanged().with("_kept", true)),
            Err(error) if error.kind() != std::io::ErrorKind::NotFound => {
                let path = target.display();
                return Err(Failure::new(format!("cannot examine {path} on the host: {}", reason(&error))));
            }
            _ => {}
        }
        let outcome = if holds(&target, &delivery.checksum, delivery.size)? {
            let mut report = Report::new(&target);
            report.add(&self.attributes.ensure(context, &target)?);
            report.into_outcome(context).with("path", &target).with("dest", &target)
        } else if context.check_mode() {
            let diff = diff_before(context, &target, delivery.max_diff_size);
            return Ok(Outcome::changed().with("diff", diff).with("dest", &target));
        } else {
            let sent = delivery.content.as_ref().map(Text::to_bytes);
            let Some(content) = sent.as_deref().map(Content::Bytes).or(self.src.as_deref().map(Content::File)) else {
                return Ok(Outcome::unchanged().with("_wants_content", true));
            };
            self.take(context, delivery, content, &target)?
        };
        Ok(outcome.with("checksum", &delivery.checksum))
    }

    fn take(
        &self,
        context: &Context,
        delivery: &Delivery,
        content: Content<'_>,
        target: &Path,
    ) -> Result<Outcome, Failure> {
        let checksum = Algorithm::Sha1.of(content)?;
        verify(&checksum, Some(&delivery.checksum))?;
        verify(&checksum, self.checksum.as_deref())?;
        let diff = diff_before(context, target, delivery.max_diff_size);
        let written = self.write(context, content, target, None);
        let outcome = written.map_err(|failure| failure.with("checksum", checksum).with("diff", diff.clone()))?;
        Ok(outcome.with("diff", diff).with("dest", target).with("md5sum", Algorithm::Md5.of(content)?))
    }
}

/// The old side of the diff, if one is wanted. The controller adds the new side.
fn diff_before(context: &Context, path: &Path, max_size: u64) -> Vec<Value> {
    context.wants_diff().then(|| old_side(path, max_size).into()).into_iter().collect()
}

fn old_side(path: &Path, max_size: u64) -> Map {
    let limit = if max_size == 0 { u64::MAX } else { max_size };
    let mut content = Vec::new();
    let read = |content: &mut Vec<u8>| std::fs::File::open(path)?.take(limit.saturating_add(1)).read_to_end(content);
    if !path.is_file() || read(&mut content).is_err() {
        map! { "before" => "" }
    } else if content.iter().take(8192).any(|byte| *byte == 0) {
        map! { "dst_binary" => 1 }
    } else if content.len() as u64 > limit {
        map! { "dst_larger" => limit }
    } else {
        map! { "before_header" => path, "before" => Text::from_bytes(&content) }
    }
}
