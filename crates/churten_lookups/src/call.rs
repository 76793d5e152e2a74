//! One call of a lookup, and what most of them do with it.

use std::io::Read;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use churten_config::{Config, Overrides};
use churten_playbook::RAW_PARAMS;
use churten_playbook::split::key_values;
use churten_pystd::codec::Codec;
use churten_source::{Diagnostic, environment, notices};
use churten_template::limits::RENDER_SIZE;
use churten_template::{Argument, Error, LookupCall, Result, Val};
use churten_value::{Map, Text, Value, bytes};

use crate::{Context, Declaration};

/// The `resolve` function of a struct of options.
type Resolve<T> = fn(&Config, &Overrides) -> Result<T, Diagnostic>;

pub struct Call<'a> {
    pub given: &'a LookupCall<'a>,
    pub context: &'a dyn Context,
    pub declaration: &'static Declaration,
}

impl<'a> Deref for Call<'a> {
    type Target = LookupCall<'a>;

    fn deref(&self) -> &LookupCall<'a> {
        self.given
    }
}

impl Call<'_> {
    pub fn config(&self) -> &Config {
        self.context.loader().config()
    }

    /// One of the controller's environment variables, as plugins have left it.
    pub fn environment_variable(&self, name: &str) -> Option<Text> {
        match self.context.task_environment().get(name).or_else(|| environment::changed(name)) {
            Some(changed) => changed.map(|value| Text::from_bytes(value.as_encoded_bytes())),
            None => self.config().env(name).cloned(),
        }
    }

    /// The terms, which must all be strings.
    pub fn strings(&self) -> Result<Vec<Text>> {
        self.terms.iter().map(Text::from_val).collect()
    }

    pub fn keyword(&self, name: &str) -> Option<&Val> {
        self.keywords.iter().find(|(key, _)| key == name).map(|(_, value)| value)
    }

    pub fn options<T>(&self, resolve: Resolve<T>) -> Result<T> {
        self.options_with(&Map::new(), resolve)
    }

    /// The options, where those written inside a term win over the keywords.
    pub fn options_with<T>(&self, inline: &Map, resolve: Resolve<T>) -> Result<T> {
        let given = self.keywords.iter().filter(|(name, value)| self.is_option(name) && !matches!(value, Val::Omit));
        let mut direct = given.map(|(name, value)| Ok((name, value.to_value()?))).collect::<Result<Map>>()?;
        direct.update(inline);
        let variables = |name: &str| self.templar.variable(name);
        Ok(resolve(self.config(), &Overrides { direct: Some(&direct), ..Overrides::variables(&variables) })?)
    }

    pub fn is_option(&self, name: &str) -> bool {
        self.declaration.options.iter().any(|option| option.name == name || option.aliases.contains(&name))
    }

    /// Ansible ignores them, so they cannot be an error.
    pub fn warn_of_unknown_keywords(&self) {
        for (name, _) in self.keywords.iter().filter(|(name, _)| !self.is_option(name)) {
            let message = format!("The lookup '{}' has no option `{name}`, which is ignored.", self.declaration.name);
            let known = self.declaration.options.iter().map(|option| option.name);
            notices::warn(Diagnostic::warning(message).suggest(name, known.chain(["wantlist", "errors"])));
        }
    }

    /// The `name=value` options in a term, and the rest of it.
    pub fn split_term(&self, term: &Text) -> Result<(Map, Option<Value>)> {
        let mut options = key_values(term, false)?;
        let rest = options.remove(RAW_PARAMS);
        Ok((options, rest))
    }

    /// The first option in a term that this lookup does not have.
    pub fn unknown_option<'m>(&self, inline: &'m Map) -> Option<&'m str> {
        inline.names().find(|name| !self.is_option(name))
    }

    pub fn find_file(&self, subdirectory: &str, name: &str) -> Result<PathBuf> {
        Ok(self.context.search_path().find(subdirectory, name)?)
    }

    /// The text of a table or the like under `files`, without any byte order mark and with `\n` ending its lines.
    pub fn read_lines(&self, name: &str, encoding: &str) -> Result<String> {
        let path = self.find_file("files", name).map_err(|error| error.context("No such file or directory"))?;
        let contents = churten_loader::read(&path)?.bytes;
        let text = Codec::named(encoding).and_then(|codec| codec.decode(&contents));
        let text = text.map_err(|error| Error::new(format!("cannot read '{name}' as {encoding}: {error}")))?;
        Ok(churten_pystd::text::universal_newlines(text.trim_start_matches('\u{feff}').into()))
    }

    /// What a shell command prints when it is run in the playbook's directory.
    pub fn shell_output(&self, command: &str) -> Result<Text> {
        if self.context.is_plan() {
            return Err(Diagnostic::unforeseen(format!("the `{}` lookup runs a command", self.declaration.name)).into());
        }
        // A command line often holds a token, so errors do not repeat it.
        let name = "the command";
        let failed = |error: std::io::Error| Error::new(format!("{name} failed: {error}"));
        let mut shell = environment::command("/bin/sh");
        self.context.task_environment().apply_to(&mut shell);
        let mut child = shell
            .arg("-c")
            .arg(bytes::to_path(command))
            .current_dir(self.context.search_path().playbook_dir())
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .spawn()
            .map_err(failed)?;
        let mut output = Vec::new();
        let read = child.stdout.take().map(|pipe| pipe.take(RENDER_SIZE.get() as u64 + 1).read_to_end(&mut output));
        // The pipe is closed by now, which ends a command that has more to say.
        let status = child.wait().map_err(failed)?;
        RENDER_SIZE.check(read.transpose().map_err(failed)?.unwrap_or(0))?;
        match status.code() {
            Some(0) => Ok(Text::from_bytes(&output)),
            Some(code) => Err(Error::new(format!("{name} returned {code}"))),
            None => Err(Error::new(format!("{name} was ended by {status}"))),
        }
    }

    /// Hands the whole call to ansible-core's own lookup, which `reason` makes necessary.
    pub fn ask_python(&self, reason: &str) -> Result<Vec<Val>> {
        let lookup = self.context.python_lookup(self.declaration.name).map_err(Error::from);
        lookup.and_then(|lookup| lookup.run(self.given)).map_err(|error| error.context(reason))
    }
}

/// A file's contents, decrypted if need be.
pub fn read_text(path: &Path) -> Result<Text> {
    Ok(Text::from_bytes(&churten_loader::read(path)?.bytes))
}

/// The items, with those of any lists among them in the place of those lists.
pub fn spread(items: impl IntoIterator<Item = Val>) -> Result<Vec<Val>> {
    let mut spread = Vec::new();
    for item in items {
        match item.defined()? {
            list @ (Val::List(_) | Val::Tuple(_)) => spread.extend(list.to_vec()?),
            single => spread.push(single),
        }
        churten_template::limits::ITEMS.check(spread.len())?;
    }
    Ok(spread)
}
