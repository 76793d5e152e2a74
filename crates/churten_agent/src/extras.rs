//! What is done before and after a module, in the same step.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::PathBuf;

use churten_modules::{Context, Request};
use churten_protocol::{Answer, Declined, Download, MAX_ENCLOSED_BYTES, ModuleCall, Precondition, Upload};
use churten_value::Map;
use churten_value::bytes::to_path;
use tempfile::TempDir;

use crate::files::{make_temp_dir, temporary_file, write};
use crate::native;

pub fn run(mut module: ModuleCall, mut request: Request) -> Answer {
    let precondition = module.extras.precondition.take();
    if let Some(declined) = precondition.and_then(|precondition| test(precondition, &module, &request)) {
        return Answer::Declined(declined);
    }
    // The controller then uploads the file by itself, and reports what is wrong.
    let upload = match module.extras.upload.take().map(|upload| store(&module, upload)).transpose() {
        Ok(upload) => upload,
        Err(error) => return Answer::Declined(Declined::Unsupported(error.to_string())),
    };
    match &upload {
        Some((_, path)) if module.extras.session.is_some() => request.upload = Some(path.clone()),
        Some((_, path)) => _ = module.args.insert("src", path),
        None => {}
    }
    let mut answer = native::run(&module, request);
    if let (Answer::Native(result), Some(download)) = (&mut answer, &module.extras.download) {
        result.content = content_of(&result.values, download);
    }
    answer
}

fn test(precondition: Precondition, module: &ModuleCall, request: &Request) -> Option<Declined> {
    match precondition {
        Precondition::Fact { name, value } => {
            let args = Precondition::gathering(&name);
            // This one fact runs none of the user's programs, so an early step may gather it.
            let audit = module.audit.clone().filter(|_| !module.is_early);
            let setup = ModuleCall { name: "setup".into(), args, is_early: false, audit, ..module.clone() };
            match native::run(&setup, Request { live_output: None, ..request.clone() }) {
                Answer::Native(result) if Precondition::gathered(&name, &result.values).as_ref() == Some(&value) => {
                    None
                }
                _ => Some(Declined::Unsupported(format!("`{name}` is not {value}"))),
            }
        }
        Precondition::Missing { path, lacks_content } => {
            let path = Context::default().expand_user(&path);
            if to_path(&path).exists() {
                Some(Declined::Exists(path))
            } else {
                lacks_content.then_some(Declined::NeedsContent)
            }
        }
    }
}

/// The file lasts as long as its directory is held.
fn store(module: &ModuleCall, upload: Upload) -> io::Result<(TempDir, PathBuf)> {
    let directory = make_temp_dir(&module.temp)?;
    let path = temporary_file(directory.path(), &upload.name);
    write(&path, upload.mode, |file| file.write_all(&upload.content))?;
    Ok((directory, path))
}

fn content_of(result: &Map, download: &Download) -> Option<Vec<u8>> {
    let status = result.get("stat")?.as_map()?;
    let is_small = status.get("size")?.as_int()?.unsigned_abs() <= MAX_ENCLOSED_BYTES;
    let is_wanted =
        is_small && status.is_true("isreg") && status.get_str("checksum") != download.unless_checksum.as_deref();
    let path = to_path(status.get_str("path").filter(|_| is_wanted)?);
    let mut content = Vec::new();
    // A file in /proc says that it is empty, and any file may have grown.
    let size = File::open(path).ok()?.take(MAX_ENCLOSED_BYTES + 1).read_to_end(&mut content).ok()?;
    (size as u64 <= MAX_ENCLOSED_BYTES).then_some(content)
}
