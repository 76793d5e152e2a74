//! Tells from a module's file how it is run.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use churten_loader::{FullName, Plugin, PluginKind, Provider};
use churten_source::{Diagnostic, Result};
use regex::bytes::Regex;
use sha2::{Digest, Sha256};

use super::tree::Tree;
use crate::Python;

/// How a program gets its arguments.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Convention {
    /// A file of `key=value` pairs.
    Pairs,
    /// A file of JSON.
    Json,
    /// JSON in place of [`INLINE_MARK`] in its own text.
    Inline,
}

pub const INLINE_MARK: &str = "<<INCLUDE_ANSIBLE_MODULE_JSON_ARGS>>";
const LIBRARY_MARK: &str = "#<<INCLUDE_ANSIBLE_MODULE_COMMON>>";

pub struct Code {
    pub path: PathBuf,
    /// The words of the `#!` line.
    pub interpreter: Vec<String>,
    pub form: Form,
}

pub enum Form {
    /// Written against ansible-core's library.
    Python {
        dotted_name: String,
        core: Arc<Tree>,
        tree: Arc<Tree>,
    },
    Script {
        text: Vec<u8>,
        convention: Convention,
    },
    Binary(Vec<u8>),
}

impl Python {
    /// A hash of a module's code, with the `module_utils` that it imports.
    pub fn module_hash(&self, module: &Plugin) -> Result<String> {
        if let Some(text) = module.path().filter(|_| is_powershell(module)).and_then(|path| fs::read(path).ok()) {
            return Ok(hex::encode(Sha256::digest(text)));
        }
        Ok(match &self.code(module)?.form {
            Form::Python { tree, .. } => tree.name.clone(),
            Form::Script { text, .. } | Form::Binary(text) => hex::encode(Sha256::digest(text)),
        })
    }

    /// The name under which hosts keep ansible-core's library. There is none if the project may replace parts of that,
    /// which must not be read before their time.
    pub fn core_name(&self) -> Option<String> {
        if self.loader.plugin_dirs(PluginKind::ModuleUtils).iter().any(|directory| directory.exists()) {
            return None;
        }
        Some(self.core().ok()?.name.clone())
    }

    pub(super) fn core(&self) -> Result<Arc<Tree>> {
        let libraries = self.loader.plugin_dirs(PluginKind::ModuleUtils);
        self.cores.get_or_try(libraries, || Tree::core(&self.loader, self.installation()?).map(Arc::new))
    }

    /// As in Ansible, the file is read for each call, but a Python module's code stays as it was at the first.
    pub(super) fn code(&self, module: &Plugin) -> Result<Code> {
        let path = match &module.provider {
            Provider::File(path) => path.clone(),
            // ansible-core's `shell` is only documentation, and `command` does the work.
            Provider::Builtin("shell") => self.installation()?.core_dir.join("modules/command.py"),
            Provider::Builtin(name) => self.installation()?.core_dir.join(format!("modules/{name}.py")),
        };
        let text = fs::read(&path)
            .map_err(|error| Diagnostic::error(format!("cannot read the module {}: {error}", path.display())))?;
        let interpreter = interpreter_line(&text);
        let form = if is_binary(&text) {
            Form::Binary(text)
        } else if imports_library(&text) {
            let core = self.core()?;
            let dotted_name = dotted_name(module);
            let key = (dotted_name.clone(), path.clone(), self.loader.plugin_dirs(PluginKind::ModuleUtils));
            let tree = self.modules.get_or_try(key, || {
                let text = replace(&text, LIBRARY_MARK, b"from ansible.module_utils.basic import *");
                Tree::module(&self.loader, self.installation()?, &core, &dotted_name, &text).map(Arc::new)
            })?;
            Form::Python { dotted_name, core, tree }
        } else if is_powershell(module) {
            let message = format!("{} is a PowerShell module, which this builtin action cannot call", module.name);
            return Err(Diagnostic::error(message).help("give it a task of its own"));
        } else {
            let marked = [(INLINE_MARK, Convention::Inline), ("WANT_JSON", Convention::Json)];
            let convention = marked.into_iter().find(|(mark, _)| contains(&text, mark));
            Form::Script { convention: convention.map_or(Convention::Pairs, |(_, convention)| convention), text }
        };
        Ok(Code { path, interpreter, form })
    }
}

/// Whether the module in this file is written against ansible-core's library, and is no program of its own.
pub fn needs_library(module: &Path) -> bool {
    fs::read(module).is_ok_and(|text| !is_binary(&text) && imports_library(&text))
}

/// Whether only ansible-core's own actions can run it.
pub fn is_powershell(module: &Plugin) -> bool {
    module.path().and_then(Path::extension).is_some_and(|extension| extension == "ps1")
}

fn dotted_name(module: &Plugin) -> String {
    match (&module.provider, FullName::parse(&module.name)) {
        (Provider::Builtin(name), _) => format!("ansible.modules.{name}"),
        (_, Some(FullName { collection, resource })) => {
            format!("ansible_collections.{collection}.plugins.modules.{resource}")
        }
        (_, None) => format!("ansible.legacy.{}", module.name),
    }
}

fn interpreter_line(text: &[u8]) -> Vec<String> {
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    let line = text.strip_prefix(b"#!").and_then(|rest| rest.split(|byte| *byte == b'\n').next());
    String::from_utf8_lossy(line.unwrap_or_default()).split_whitespace().map(String::from).collect()
}

fn is_binary(text: &[u8]) -> bool {
    text.iter().take(1024).any(|byte| byte.is_ascii_control() && !b"\x07\x08\t\n\x0c\r\x1b".contains(byte))
}

fn imports_library(text: &[u8]) -> bool {
    static IMPORT: LazyLock<Result<Regex, regex::Error>> = LazyLock::new(|| {
        let library = r"(ansible|ansible_collections\.\w+\.\w+\.plugins)\.module_utils";
        Regex::new(&format!(r"(?-u)from +({library}|\.\.+ *module_utils).* import |import +{library}"))
    });
    contains(text, "from ansible.module_utils.basic import")
        || contains(text, LIBRARY_MARK)
        || IMPORT.as_ref().is_ok_and(|import| import.is_match(text))
}

fn contains(text: &[u8], mark: &str) -> bool {
    memchr::memmem::find(text, mark.as_bytes()).is_some()
}

pub fn replace(text: &[u8], mark: &str, replacement: &[u8]) -> Vec<u8> {
    let (mut replaced, mut done) = (Vec::with_capacity(text.len()), 0);
    for at in memchr::memmem::find_iter(text, mark) {
        replaced.extend([&text[done..at], replacement].concat());
        done = at + mark.len();
    }
    replaced.extend(&text[done..]);
    replaced
}
