//! Content on the controller, and its way to a host.

use std::fs::File;
use std::io::Read;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use churten_modules::files::{self, Algorithm, Content};
use churten_protocol::{Extras, MAX_ENCLOSED_BYTES, Offer, Upload};
use churten_source::Diagnostic;
use churten_value::{Map, Text, Value, map};

use super::switch;
use crate::{Failure, Module, Progress, Reply, Request, Task};

/// Up to this size, content travels with its checksum, which saves a round trip when it differs.
const INLINE_SIZE: u64 = 64 * 1024;

const MODULE: &str = "ansible.builtin.copy";

pub struct Payload {
    body: Body,
    size: u64,
    /// The file that it was made from.
    origin: Option<PathBuf>,
}

enum Body {
    Bytes(Vec<u8>),
    /// Too large to hold in memory.
    File(PathBuf),
}

impl Payload {
    pub fn new(bytes: Vec<u8>, origin: Option<PathBuf>) -> Self {
        Payload { size: bytes.len() as u64, body: Body::Bytes(bytes), origin }
    }

    /// A file's content, decrypted unless the task says `decrypt: false`. What is decrypted stays in memory.
    pub fn of_file(task: &dyn Task, path: &Path) -> Result<Self, Failure> {
        Self::read(path, switch(&task.call().args, "decrypt", true)?)
    }

    pub fn read(path: &Path, decrypt: bool) -> Result<Self, Failure> {
        let status = path.metadata().map_err(|error| unreadable(path, &error))?;
        let origin = Some(path.to_owned());
        if !status.is_file() {
            return Err(Failure::new(format!("cannot copy '{}': it is not a file", path.display())));
        }
        let is_encrypted = || churten_vault::is_encrypted_file(path).map_err(|error| unreadable(path, &error));
        if status.len() > INLINE_SIZE && !(decrypt && is_encrypted()?) {
            return Ok(Payload { body: Body::File(path.to_owned()), size: status.len(), origin });
        }
        let bytes = std::fs::read(path).map_err(|error| unreadable(path, &error))?;
        if !decrypt || !churten_vault::is_encrypted(&bytes) {
            return Ok(Payload::new(bytes, origin));
        }
        if churten_vault::Keyring::installed().secrets().is_empty() {
            // Upstream's `copy` target matches on these words.
            let message = format!("A vault password or secret must be specified to decrypt {}", path.display());
            let help = "give it with --ask-vault-pass or --vault-password-file, or set `decrypt: false`";
            return Err(Diagnostic::error(message).help(help).into());
        }
        let plain = churten_vault::decrypt(&bytes)
            .map_err(|error| error.context(format_args!("Cannot decrypt {}", path.display())))?;
        Ok(Payload::new(plain, origin))
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>, Failure> {
        match &self.body {
            Body::Bytes(bytes) => Ok(bytes.to_vec()),
            Body::File(path) => std::fs::read(path).map_err(|error| unreadable(path, &error)),
        }
    }

    /// Streams it to a private file called `name`, which lasts as long as the task, and gives that file's path.
    pub fn upload(&self, task: &dyn Task, name: &str, mode: u32) -> Result<String, Failure> {
        Ok(task.connection()?.put_temporary(&mut self.open()?, name, mode)?)
    }

    /// What brings it along with a module as a file called `name`, unless it is too large.
    pub fn enclose(&self, name: &str, mode: u32) -> Result<Option<Upload>, Failure> {
        let content = (self.size <= MAX_ENCLOSED_BYTES).then(|| self.to_bytes()).transpose()?;
        Ok(content.map(|content| Upload { name: name.into(), mode, content }))
    }

    /// Runs `module` with the path of a private copy called `name` as its `src`.
    pub fn send_to(self: Rc<Self>, module: Module, name: &str) -> Result<Progress, Failure> {
        let upload = self.enclose(name, 0o600)?;
        let (request, extras, name) =
            (Request::new(&module.name, module.args.clone()), module.extras.clone(), name.to_owned());
        let stream = move |task: &dyn Task| {
            let args = module.args.with("src", self.upload(task, &name, 0o600)?);
            task.send(&Module { args, ..module })?.into_result()
        };
        Ok(match upload {
            Some(upload) => {
                Progress::Request(request.with_extras_or(Extras { upload: Some(upload), ..extras }, stream))
            }
            None => Progress::Longer(Box::new(stream)),
        })
    }

    /// Has the host's `copy` module make `dest` hold it. `name` is its path below a `dest` that is a directory. `kept` is
    /// the result if a file is there and `force` is false.
    pub fn deliver(self, task: &dyn Task, name: Option<&str>, args: &Map, kept: Map) -> Result<Request, Failure> {
        let mut args = args.clone();
        args.retain(|key, _| !matches!(key.as_str(), Some("src" | "content")));
        if args.get_str("mode") == Some("preserve") {
            args.insert("mode", self.mode()?);
        }
        let is_wanted = !task.call().check_mode || task.call().is_planned;
        let max_diff_size = task.config().output.max_diff_size;
        let offer = Offer {
            name: name.map(str::to_owned),
            checksum: Algorithm::Sha1.of(self.content())?,
            size: self.size,
            content: (is_wanted && self.size <= INLINE_SIZE).then(|| self.to_bytes()).transpose()?,
            max_diff_size,
        };
        let extras = Extras { offer: Some(offer), ..Extras::default() };
        let again = Module { name: MODULE.into(), args: args.clone(), extras: extras.clone() };
        let payload = Rc::new(self);
        Ok(Request::new(MODULE, args).with_extras(extras, move |task, reply| {
            let mut result = match reply {
                Reply::Exists(_) => return Ok(kept),
                Reply::NeedsContent => payload.clone().send_to(again, ".source")?.carry_out(task)?,
                reply => reply.into_result()?,
            };
            payload.complete(task, &mut result, max_diff_size)?;
            Ok(result)
        }))
    }

    /// Adds what only the controller knows.
    fn complete(&self, task: &dyn Task, result: &mut Map, max_diff_size: u64) -> Result<(), Failure> {
        if let Some(Value::List(sides)) = result.get("diff")
            && let Some(old_side) = sides.first().and_then(Value::as_map)
        {
            let mut diff = old_side.clone();
            diff.update(&self.new_side(task, max_diff_size)?);
            result.insert("diff", vec![diff]);
        }
        result.set_default("diff", Vec::<Value>::new());
        if result.contains_key("md5sum") {
            result.insert("src", self.origin.clone().unwrap_or_default());
        }
        if result.contains_key("invocation") {
            let mut args = task.call().args.clone();
            args.get_mut("content")
                .into_iter()
                .for_each(|content| *content = "VALUE_SPECIFIED_IN_NO_LOG_PARAMETER".into());
            result.insert("invocation", map! { "module_args" => args });
        }
        Ok(())
    }

    fn new_side(&self, task: &dyn Task, max_size: u64) -> Result<Map, Failure> {
        if max_size > 0 && self.size > max_size {
            return Ok(map! { "src_larger" => max_size });
        }
        let bytes = self.to_bytes()?;
        let header = self.origin.as_ref().map(Value::from).or_else(|| task.call().args.get("dest").cloned());
        Ok(if bytes.contains(&0) {
            map! { "src_binary" => 1 }
        } else {
            map! { "after_header" => header, "after" => Text::from_bytes(&bytes) }
        })
    }

    fn mode(&self) -> Result<String, Failure> {
        let Some(origin) = &self.origin else { return Ok(files::octal(0o600)) };
        Ok(files::octal(origin.metadata().map_err(|error| unreadable(origin, &error))?.mode()))
    }

    fn content(&self) -> Content<'_> {
        match &self.body {
            Body::Bytes(bytes) => Content::Bytes(bytes),
            Body::File(path) => Content::File(path),
        }
    }

    fn open(&self) -> Result<Box<dyn Read + '_>, Failure> {
        Ok(match &self.body {
            Body::Bytes(bytes) => Box::new(&bytes[..]),
            Body::File(path) => Box::new(File::open(path).map_err(|error| unreadable(path, &error))?),
        })
    }

    /// [`deliver`](Self::deliver) for a task that copies nothing else.
    pub fn deliver_alone(self, task: &dyn Task, name: Option<&str>, args: &Map) -> Result<Request, Failure> {
        let kept =
            map! { "changed" => false, "dest" => args.get("dest"), "src" => self.origin.clone().unwrap_or_default() };
        self.deliver(task, name, args, kept)
    }
}

pub(super) fn unreadable(path: &Path, error: &std::io::Error) -> Failure {
    Failure::new(format!("Cannot read {}: {error}", path.display()))
}
