//! Content on the controller, and its way to a host.

use std::fs::File;
use std::io::Read;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use churten_modules::files::{self, Algorithm, Content};
use churten_source::Diagnostic;
use churten_transport::{Errand, MOST_ENCLOSED};
use churten_value::{Map, Text, Value, map};

use super::switch;
use crate::{Failure, Plan, Planned, Task};

/// Up to this size, content travels with its checksum, which saves a round trip when it differs.
const INLINE_SIZE: u64 = 64 * 1024;

const MODULE: &str = "ansible.builtin.copy";

pub const KEPT: &str = "_kept";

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

    /// The errand that brings it along as a file called `name`, unless it is too large.
    pub fn enclose(&self, argument: &str, name: &str, mode: u32) -> Result<Option<Errand>, Failure> {
        let content = (self.size <= MOST_ENCLOSED).then(|| self.to_bytes()).transpose()?;
        Ok(content.map(|content| Errand::Enclose { argument: argument.into(), name: name.into(), mode, content }))
    }

    /// Runs `module` with the path of a private copy called `name` as its `src`.
    pub fn send_to(self: Rc<Self>, module: &'static str, name: &str, args: Map) -> Result<Planned, Failure> {
        let errand = self.enclose("src", name, 0o600)?;
        let (plan, name) = (Plan::module(module, args.clone()), name.to_owned());
        let upload = move |task: &dyn Task| task.run_module(module, args.with("src", self.upload(task, &name, 0o600)?));
        Ok(match errand {
            Some(errand) => Planned::Module(plan.with_errand(errand, upload)),
            None => Planned::Longer(Box::new(upload)),
        })
    }

    /// Has the host's `copy` module make `dest` hold it. `name` is its path below a `dest` that is a directory.
    ///
    /// The result has [`KEPT`] if a file is there and `force` is false.
    pub fn deliver(self, task: &dyn Task, name: Option<&str>, args: &Map) -> Result<Plan, Failure> {
        let mut args = args.clone();
        args.retain(|key, _| !matches!(key.as_str(), Some("src" | "content")));
        if args.get_str("mode") == Some("preserve") {
            args.insert("mode", self.mode()?);
        }
        let inline = match &self.body {
            Body::Bytes(bytes) if self.size <= INLINE_SIZE && !task.call().check_mode => Some(Text::from_bytes(bytes)),
            _ => None,
        };
        let checksum = Algorithm::Sha1.of(self.content())?;
        let max_diff_size = task.config().output.max_diff_size;
        args.insert("_delivery", map! { "name" => name, "checksum" => checksum, "size" => self.size, "content" => inline, "max_diff_size" => max_diff_size });

        let payload = Rc::new(self);
        Ok(Plan::module(MODULE, args.clone()).then(move |task, mut result| {
            if result.is_true(Errand::WANTS_CONTENT) {
                result = payload.clone().send_to(MODULE, ".source", args)?.carry_out(task)?;
            }
            if !result.is_true(KEPT) {
                payload.complete(task, &mut result, max_diff_size)?;
            }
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
    pub fn deliver_alone(self, task: &dyn Task, name: Option<&str>, args: &Map) -> Result<Plan, Failure> {
        let kept =
            map! { "changed" => false, "dest" => args.get("dest"), "src" => self.origin.clone().unwrap_or_default() };
        Ok(self.deliver(task, name, args)?.then(|_, result| Ok(if result.is_true(KEPT) { kept } else { result })))
    }
}

pub(super) fn unreadable(path: &Path, error: &std::io::Error) -> Failure {
    Failure::new(format!("Cannot read {}: {error}", path.display()))
}
