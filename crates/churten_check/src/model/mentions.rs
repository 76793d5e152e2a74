//! How each word is used in all of a project's files, whether or not the walk reaches them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use churten_value::Text;
use foldhash::HashMap;

use super::files::{self, entries};
use super::usage::{FileKind, Usage};

/// A larger file is data, which defines no variable that a person has written.
const MAX_FILE_BYTES: u64 = 2 << 20;
/// These speak of names that are gone.
const HISTORY: [&str; 2] = ["changelogs", "releasenotes"];

/// How often one word is used in each way.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Mention([u32; Usage::COUNT]);

impl Mention {
    pub fn has(self, usage: Usage) -> bool {
        self.uses(usage) > 0
    }

    pub fn uses(self, usage: Usage) -> u32 {
        self.0[usage as usize]
    }

    /// Whether it is defined in this way and in no other.
    pub fn is_only(self, usage: Usage) -> bool {
        self.has(usage) && self.definitions() == self.uses(usage)
    }

    pub fn definitions(self) -> u32 {
        Usage::DEFINING.iter().map(|usage| self.0[*usage as usize]).sum()
    }

    pub fn is_defined(self) -> bool {
        self.definitions() > 0 || self.has(Usage::LoopVariable)
    }

    /// Whether it is read in one place, and used in no other way.
    pub fn is_lone(self) -> bool {
        self.reads() == 1 && self.count() == 1
    }

    pub fn is_only_read(self) -> bool {
        self.reads() > 0 && self.count() == self.reads()
    }

    pub fn count(self) -> u32 {
        self.0.iter().sum()
    }

    pub fn reads(self) -> u32 {
        self.0[Usage::Read as usize] + self.0[Usage::Tested as usize]
    }

    /// Whether the project tells its users of the name, or has code that may set it.
    pub fn is_documented(self) -> bool {
        self.has(Usage::Documented) || self.has(Usage::InManual) || self.has(Usage::Scripted)
    }
}

struct File {
    path: PathBuf,
    kind: FileKind,
    text: String,
}

#[derive(Clone, Default)]
struct Word {
    mention: Mention,
    /// The files that use it, each with whether it gives it a value.
    files: Vec<(Rc<File>, bool)>,
}

impl Word {
    fn note(&mut self, file: &Rc<File>, usage: Usage) {
        self.mention.0[usage as usize] += 1;
        let is_definition = Usage::DEFINING.contains(&usage);
        match self.files.last_mut() {
            Some((last, defines)) if Rc::ptr_eq(last, file) => *defines |= is_definition,
            _ => self.files.push((file.clone(), is_definition)),
        }
    }
}

#[derive(Clone, Default)]
pub(crate) struct Mentions {
    words: HashMap<Box<str>, Word>,
    files: BTreeMap<PathBuf, Rc<File>>,
    /// The links to a file beside them. Its words count once, or no slip in it would be rare.
    links: BTreeMap<PathBuf, PathBuf>,
    plugin_names: BTreeSet<String>,
    roots: Vec<PathBuf>,
}

impl Mentions {
    pub fn below(roots: &[PathBuf]) -> Self {
        let mut mentions = Self { roots: roots.to_vec(), ..Self::default() };
        roots.iter().for_each(|root| mentions.add_directory(root));
        mentions
    }

    fn add_directory(&mut self, directory: &Path) {
        for (path, kind) in entries(directory) {
            if kind.is_dir() {
                if !files::is_foreign(&path) && !HISTORY.iter().any(|name| path.ends_with(name)) {
                    self.add_directory(&path);
                }
            } else if let Some(target) = kind.is_symlink().then(|| linked_sibling(&path)).flatten() {
                self.links.insert(path, target);
            } else if FileKind::of(&path).is_some()
                && path.metadata().is_ok_and(|file| file.is_file() && file.len() <= MAX_FILE_BYTES)
                && let Ok(bytes) = std::fs::read(&path)
                && !churten_vault::is_encrypted(&bytes)
            {
                self.set_text(&path, &String::from_utf8_lossy(&bytes));
            }
        }
    }

    /// Puts `text` in place of what was known of a file.
    pub fn set_text(&mut self, path: &Path, text: &str) {
        let path = &self.real_path(path).to_owned();
        let Some(kind) = FileKind::of(path) else { return };
        self.plugin_names.extend(plugin_name(path));
        let file = Rc::new(File { path: path.to_owned(), kind, text: text.to_owned() });
        if let Some(earlier) = self.files.insert(path.to_owned(), file.clone()) {
            kind.scan(&earlier.text, &mut |word, _, usage| {
                let Some(known) = self.words.get_mut(word) else { return };
                known.mention.0[usage as usize] -= 1;
                known.files.retain(|(file, _)| !Rc::ptr_eq(file, &earlier));
                if known.mention.0 == [0; Usage::COUNT] {
                    self.words.remove(word);
                }
            });
        }
        kind.scan(text, &mut |word, _, usage| match self.words.get_mut(word) {
            Some(known) => known.note(&file, usage),
            None => self.words.entry(word.into()).or_default().note(&file, usage),
        });
    }

    fn real_path<'p>(&'p self, path: &'p Path) -> &'p Path {
        self.links.get(path).map_or(path, PathBuf::as_path)
    }

    pub fn is_in_project(&self, path: &Path) -> bool {
        self.roots.iter().any(|root| path.starts_with(root))
    }

    pub fn of(&self, word: &str) -> Mention {
        self.words.get(word).map(|known| known.mention).unwrap_or_default()
    }

    fn words_where(&self, is_wanted: impl Fn(&str, Mention) -> bool) -> impl Iterator<Item = &str> {
        self.words.iter().filter(move |(word, known)| is_wanted(word, known.mention)).map(|(word, _)| &**word)
    }

    pub fn variables(&self) -> impl Iterator<Item = &str> {
        self.words_where(|_, mention| mention.is_defined())
    }

    /// The words that are written as keys, or read in several places.
    pub fn members(&self) -> impl Iterator<Item = &str> {
        self.words_where(|_, mention| mention.has(Usage::Key) || mention.reads() > 1)
    }

    /// The names that the project expects from its users: it reads them in several places, and defines none.
    pub fn inputs(&self) -> impl Iterator<Item = &str> {
        self.words_where(|word, mention| {
            let is_input = !mention.is_defined() && mention.reads() + u32::from(mention.is_documented()) > 1;
            word.contains('_') && word.contains(char::is_lowercase) && is_input
        })
    }

    /// The names that the project documents, and does not read.
    pub fn unread_inputs(&self) -> impl Iterator<Item = &str> {
        self.words_where(|word, mention| word.contains('_') && mention.is_documented() && mention.reads() == 0)
    }

    pub fn group_variables(&self) -> Vec<(String, Vec<Text>)> {
        let of_file = |(path, text)| {
            let group = files::owner_of("group_vars", path)?;
            let mut names = Vec::new();
            FileKind::Yaml(Usage::HostVariable).scan(text, &mut |word, _, usage| {
                names.extend((usage == Usage::HostVariable).then(|| Text::from(word)));
            });
            Some((group.to_owned(), names))
        };
        self.texts().filter_map(of_file).collect()
    }

    /// The files that give the variable a value.
    pub fn files_defining(&self, name: &str) -> Vec<&Path> {
        let mut files: Vec<&Path> =
            self.files_of(name).iter().filter(|(_, defines)| *defines).map(|(file, _)| &*file.path).collect();
        files.sort();
        files
    }

    /// The files other than manuals that use the variable.
    pub fn files_using(&self, name: &str) -> impl Iterator<Item = &Path> {
        self.files_of(name).iter().filter(|(file, _)| file.kind != FileKind::Manual).map(|(file, _)| &*file.path)
    }

    /// Whether a file below the directory reads the variable.
    pub fn is_read_below(&self, name: &str, directory: &Path) -> bool {
        let mut is_read = false;
        for (file, _) in self.files_of(name).iter().filter(|(file, _)| file.path.starts_with(directory)) {
            file.kind.scan(&file.text, &mut |word, _, usage| {
                is_read |= word == name && matches!(usage, Usage::Read | Usage::Scripted | Usage::Tested);
            });
        }
        is_read
    }

    /// Whether one file has the word, and reads it no more than twice. A slip is made once, and may be copied to a guard.
    pub fn is_rare(&self, word: &str) -> bool {
        self.of(word).reads() <= 2 && self.files_using(word).count() <= 1
    }

    fn files_of(&self, word: &str) -> &[(Rc<File>, bool)] {
        self.words.get(word).map_or(&[], |known| &known.files)
    }

    /// Whether the project has a module or a plugin of this name. Where Ansible does not look for it, the project's own
    /// set-up or packaging is likely to see to that.
    pub fn has_plugin_file(&self, name: &str) -> bool {
        self.plugin_names.contains(name)
    }

    /// Whether some file's path ends as `written` does, so that it is found from another directory.
    pub fn has_file_like(&self, written: &str) -> bool {
        let tail = written.trim_start_matches(['.', '/']);
        self.files.keys().chain(self.links.keys()).any(|path| path.ends_with(tail))
    }

    /// Whether a script names the file, and so may write it.
    pub fn is_in_script(&self, file_name: &str) -> bool {
        let mut scripts = self.files.values().filter(|file| matches!(file.kind, FileKind::Python | FileKind::Shell));
        scripts.any(|script| script.text.contains(file_name))
    }

    /// The files in which the word is used as a name, with their texts.
    pub fn texts_using(&self, name: &str) -> impl Iterator<Item = (&Path, &str)> {
        self.files_of(name).iter().map(|(file, _)| (&*file.path, &*file.text))
    }

    /// Empty for a file that is not the project's.
    pub fn text_of(&self, path: &Path) -> &str {
        self.files.get(self.real_path(path)).map_or("", |file| &file.text)
    }

    pub fn texts_below(&self, directory: &Path) -> impl Iterator<Item = (&Path, &str)> {
        let from_there = self.files.range(directory.to_owned()..).map(|(path, file)| (path.as_path(), &*file.text));
        from_there.take_while(move |(path, _)| path.starts_with(directory))
    }

    pub fn texts(&self) -> impl Iterator<Item = (&Path, &str)> {
        self.files.values().map(|file| (&*file.path, &*file.text))
    }
}

/// The file of YAML or the template that `link` leads to, if that lies beside it and is of the same kind.
fn linked_sibling(link: &Path) -> Option<PathBuf> {
    let name = link.read_link().ok().filter(|name| name.components().count() == 1)?;
    let (target, kind) = (link.with_file_name(name), FileKind::of(link)?);
    let is_alike = matches!(kind, FileKind::Yaml(_) | FileKind::Template(_)) && FileKind::of(&target) == Some(kind);
    // Each file of `group_vars` stands for its own group.
    (is_alike && kind != FileKind::Yaml(Usage::HostVariable) && !target.is_symlink()).then_some(target)
}

fn plugin_name(file: &Path) -> Option<String> {
    const DIRECTORIES: [&str; 5] = ["library", "modules", "_plugins", "plugins/action", "/strategy"];
    let (directory, name) = file.to_str()?.strip_suffix(".py")?.rsplit_once('/')?;
    DIRECTORIES.iter().any(|end| directory.ends_with(end)).then(|| name.to_owned())
}
