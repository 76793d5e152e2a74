//! Why a fresh clone may lack a file that is there when the project runs.

use std::path::Path;

use churten_loader::{SearchPath, paths};
use ignore::gitignore::Gitignore;

use super::words::is_among;
use crate::model::files::{has_any_extension, text_of};
use crate::model::mentions::Mentions;

const SAMPLE_WORDS: [&str; 4] = ["dist", "example", "sample", "template"];

/// Whether the path leads into a submodule or something that git ignores, so that a fresh clone lacks it.
pub(crate) fn is_left_out_of_clone(path: &Path) -> bool {
    let path = paths::absolute(path);
    for directory in path.ancestors().skip(1) {
        let list = directory.join(".gitignore");
        if list.is_file() {
            // What is missing may be a directory, as a role is.
            let verdict =
                Gitignore::new(list).0.matched_path_or_any_parents(&path, path.extension().is_none()).map(drop);
            if !verdict.is_none() {
                return verdict.is_ignore();
            }
        }
        let modules = text_of(&directory.join(".gitmodules"));
        if modules
            .lines()
            .filter_map(|line| line.trim().strip_prefix("path = "))
            .any(|module| path.starts_with(directory.join(module)))
        {
            return true;
        }
        if directory.join(".git").exists() {
            break;
        }
    }
    false
}

/// Whether `path` is outside the clone that `file` is in, as another repository is.
pub(crate) fn is_beside_clone(path: &Path, file: &Path) -> bool {
    file.ancestors().find(|directory| directory.join(".git").exists()).is_some_and(|clone| !path.starts_with(clone))
}

/// Whether a fresh clone lacks a file that a task looks for along the search path, or has only a sample of it.
pub(crate) fn is_ignored(search_path: &SearchPath, directory: &str, written: &str) -> bool {
    let candidates = search_path.candidates(directory, written);
    // Users bring their own files and variables to any of the places, but hardly templates.
    let count = if directory == "templates" { 1 } else { candidates.len() };
    candidates.iter().take(count).any(|path| is_left_out_of_clone(path))
        || candidates.iter().any(|path| has_sample(path))
}

/// `all.sample.yml` or `all.yml.example` is there for users to make their `all.yml` from, and `config.example/` their
/// `config/`. So is `examples/all.yml`.
fn has_sample(path: &Path) -> bool {
    let samples = |path: &Path, word: &str| match path.extension().map(|extension| extension.to_string_lossy()) {
        Some(own) => vec![format!("{word}.{own}"), format!("{own}.{word}")],
        None => vec![word.to_owned()],
    };
    let is_in =
        |directory: &str| paths::parent(path).join(directory).join(path.file_name().unwrap_or_default()).is_file();
    ["example", "examples", "sample", "samples"].into_iter().any(is_in)
        || path.ancestors().take_while(|part| !part.exists()).any(|part| {
            SAMPLE_WORDS
                .iter()
                .flat_map(|word| samples(part, word))
                .any(|extension| part.with_extension(extension).exists())
        })
}

pub(crate) fn is_sample(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    has_any_extension(path, &SAMPLE_WORDS)
        || ["-sample.", "_sample.", "-example.", "_example."].iter().any(|end| name.contains(end))
}

/// Whether the name is that of a secret or an archive, which people keep out of a repository.
pub(crate) fn is_private(written: &str) -> bool {
    const WORDS: [&str; 8] =
        ["credentials", "license", "password", "passwords", "private", "secret", "secrets", "vault"];
    const EXTENSIONS: &str = "bz2 cer crt deb exe gz img iso jar jks key keytab kt lic msi ova p12 pem pfx pub qcow2 \
        rpm tar tgz war whl xz zip zst";
    let has_extension = written.rsplit_once('.').is_some_and(|(_, extension)| is_among(EXTENSIONS, extension));
    has_extension || written.split(['/', '.', '_', '-']).any(|word| WORDS.contains(&word))
}

/// Such as `<your role>`, which a user is to replace.
pub(crate) fn is_placeholder(written: &str) -> bool {
    written.starts_with('<') && written.ends_with('>')
}

/// Whether `path`, which is `written` so, is in a directory that is not there and that a script may make.
pub(crate) fn is_made_by_setup(mentions: &Mentions, path: &Path, written: &str) -> bool {
    let Some(directory) = path.ancestors().skip(1).take_while(|part| !part.exists()).last() else { return false };
    let last_two = directory.strip_prefix(paths::parent(paths::parent(directory))).unwrap_or(directory);
    written.contains('/') && mentions.is_in_script(&last_two.to_string_lossy())
}

/// Whether a variable is of the kind that people keep in a vault.
pub(crate) fn looks_like_secret(name: &str) -> bool {
    const PARTS: [&str; 15] = [
        "account", "auth", "cert", "cred", "hash", "_id", "key", "licen", "pass", "priv", "pw", "salt", "secret",
        "token", "user",
    ];
    let name = name.to_lowercase();
    PARTS.iter().any(|part| name.contains(part))
}
