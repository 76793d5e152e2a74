use std::fs::{DirBuilder, File};
use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;

use churten_config::settings;
use churten_filters::crypt::{Scheme, Settings};
use churten_filters::entropy;
use churten_loader::paths;
use churten_pystd::random::Random;
use churten_source::{Diagnostic, secrets};
use churten_template::limits::ITEMS;
use churten_template::{Error, Result, Val};
use churten_value::{Map, Text, Value, bytes};
use churten_vault::replacement::{Access, Replacement};

use crate::{Call, Declaration};

pub const LOOKUP: Declaration = Declaration::new(
    "password",
    "The password in a file, which is made up and saved if there is none. With `/dev/null`, it is new each time.",
    run,
)
.options(Options::DECLARED)
.of_strings();

settings! {
    struct Options {
        /// How many characters a new password has.
        length: usize = "length", default("20");
        /// Its characters, or sets of them: `ascii_letters`, `ascii_lowercase`, `ascii_uppercase`, `digits`,
        /// `hexdigits`, `octdigits`, `punctuation`, `printable` and `whitespace`.
        characters: Vec<String> = "chars";
        /// Makes a new password the same each time, and so only as secret as this is.
        seed: Option<Text> = "seed";
        /// Gives a hash instead, such as `sha512_crypt`. Its salt is saved with the password.
        scheme: Option<String> = "encrypt";
        /// The variant of `bcrypt`.
        ident: Option<String> = "ident";
    }
}

/// The line in a password file: `password salt=… ident=…`.
#[derive(Clone, Default, PartialEq)]
struct Entry {
    password: String,
    salt: Option<String>,
    ident: Option<String>,
}

fn run(call: &Call) -> Result<Vec<Val>> {
    let mut results = Vec::new();
    for term in call.strings()? {
        let (name, inline) = split_term(call, &term)?;
        let options = call.options_with(&inline, Options::resolve)?;
        let scheme = match options.scheme.as_deref().filter(|name| !name.is_empty()) {
            None => None,
            Some(name) if let Some(scheme) = Scheme::named(name) => Some(scheme),
            Some(name) => return call.ask_python(&format!("the hash '{name}' needs passlib")),
        };
        let entry = match paths::resolve(&name, call.context.search_path().playbook_dir()) {
            path if path == Path::new("/dev/null") => complete(None, &options, scheme)?,
            path if call.context.is_plan() => load(&path, &options, scheme)?,
            path => load_or_save(&path, &options, scheme)?,
        };
        secrets::register(&entry.password);
        let settings = Settings { salt: entry.salt.as_deref(), ident: entry.ident.as_deref(), ..Settings::default() };
        results.push(match scheme {
            Some(scheme) => scheme.hash(&bytes::encode(&entry.password), &settings).map_err(Error::new)?.into(),
            None => entry.password.into(),
        });
    }
    Ok(results)
}

/// The file's name, which may have spaces, and the options after it.
fn split_term(call: &Call, term: &Text) -> Result<(String, Map)> {
    let Some((first, rest)) = term.split_once(' ') else { return Ok((term.to_string(), Map::new())) };
    let (mut options, more) = call.split_term(&rest.into())?;
    let name = more.map_or_else(|| first.to_owned(), |more| format!("{first} {more}"));
    if !term.starts_with(&name) {
        return Err(Error::new(
            "the `password` lookup takes a path and then only key=value pairs, but more text follows them",
        ));
    }
    if let Some(unknown) = call.unknown_option(&options) {
        return Err(Error::new(format!("the `password` lookup has no such parameter: {unknown}")));
    }
    if let Some(sets) = options.get_str("chars") {
        // Two commas stand for a comma.
        let sets: Value = sets.contains(",,").then_some(",").into_iter().chain(sets.split(',')).collect();
        options.insert("chars", sets);
    }
    Ok((name, options))
}

/// The entry, provided that a run would use it as it is.
fn load(path: &Path, options: &Options, scheme: Option<Scheme>) -> Result<Entry> {
    let saved =
        churten_source::read_file(path).ok().map(|contents| Entry::parse(&bytes::decode(contents.trim_ascii_end())));
    let entry = complete(saved.clone(), options, scheme)?;
    if saved.as_ref() != Some(&entry) {
        return Err(Diagnostic::unforeseen("the `password` lookup would make up a password or a salt").into());
    }
    Ok(entry)
}

fn load_or_save(path: &Path, options: &Options, scheme: Option<Scheme>) -> Result<Entry> {
    let failed = |error: io::Error| Error::new(format!("cannot use the password file {}: {error}", path.display()));
    // Hosts that ask at once, in this run or another, must all get the first one's password.
    let directory = paths::parent(path);
    let lock = DirBuilder::new().recursive(true).mode(0o700).create(directory).and_then(|()| File::open(directory));
    let _lock = lock.and_then(|directory| directory.lock().map(|()| directory)).map_err(failed)?;
    let saved = match churten_source::read_file(path) {
        Ok(contents) => Some(Entry::parse(&bytes::decode(contents.trim_ascii_end()))),
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        Err(error) => return Err(failed(error)),
    };
    let entry = complete(saved.clone(), options, scheme)?;
    if saved.is_none_or(|saved| scheme.is_some() && saved != entry) {
        Replacement::prepare(path, Access::Private)?.commit(&bytes::encode(&entry.line()))?;
    }
    Ok(entry)
}

fn complete(saved: Option<Entry>, options: &Options, scheme: Option<Scheme>) -> Result<Entry> {
    let mut entry = saved.map_or_else(|| invent(options).map(|password| Entry { password, ..Entry::default() }), Ok)?;
    if let (Some(stored), Some(given)) = (&entry.ident, &options.ident)
        && stored != given
    {
        return Err(Error::new(format!(
            "`ident` is {given}, but the password file has {stored}: leave `ident` out, or remove the file"
        )));
    }
    if let Some(scheme) = scheme {
        entry.salt.get_or_insert_with(|| scheme.random_salt());
        let implied = (scheme == Scheme::Bcrypt).then(|| scheme.ident().to_owned());
        entry.ident = entry.ident.or(options.ident.clone()).or(implied);
    }
    Ok(entry)
}

fn invent(options: &Options) -> Result<String> {
    let letters: String = match &options.characters[..] {
        [] => ["ascii_letters", "digits", ".,:-_"].map(characters_of).concat(),
        sets => sets.iter().map(|set| characters_of(set)).collect(),
    };
    let letters: Vec<char> = letters.chars().filter(|letter| !matches!(letter, '"' | '\'')).collect();
    if letters.is_empty() {
        return Err(Error::new("`chars` leaves no characters for a password"));
    }
    ITEMS.check(options.length)?;
    let mut seeded = options.seed.as_ref().map(|seed| Random::from_text(&seed.to_bytes()));
    let mut draw = || {
        seeded
            .as_mut()
            .map_or_else(|| entropy::below(letters.len()), |random| random.below(letters.len() as u128) as usize)
    };
    Ok((0..options.length).map(|_| letters[draw()]).collect())
}

/// A constant of Python's `string` module, or else the characters themselves.
fn characters_of(set: &str) -> String {
    match set {
        "ascii_lowercase" => ('a'..='z').collect(),
        "ascii_uppercase" => ('A'..='Z').collect(),
        "ascii_letters" => ('a'..='z').chain('A'..='Z').collect(),
        "digits" => ('0'..='9').collect(),
        "octdigits" => ('0'..='7').collect(),
        "hexdigits" => ('0'..='9').chain('a'..='f').chain('A'..='F').collect(),
        "punctuation" => ('!'..='~').filter(char::is_ascii_punctuation).collect(),
        "whitespace" => " \t\n\r\x0b\x0c".into(),
        "printable" => ["digits", "ascii_letters", "punctuation", "whitespace"].map(characters_of).concat(),
        letters => letters.into(),
    }
}

impl Entry {
    fn parse(line: &str) -> Self {
        let (password, rest) = line.rsplit_once(" salt=").unwrap_or((line, ""));
        let (salt, ident) = rest.rsplit_once(" ident=").unwrap_or((rest, ""));
        let [salt, ident] = [salt, ident].map(|part| (!part.is_empty()).then(|| part.to_owned()));
        Self { password: password.into(), salt, ident }
    }

    fn line(&self) -> String {
        let part =
            |name, value: &Option<String>| value.as_ref().map(|value| format!(" {name}={value}")).unwrap_or_default();
        format!("{}{}{}\n", self.password, part("salt", &self.salt), part("ident", &self.ident))
    }
}
