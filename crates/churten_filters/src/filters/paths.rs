//! File names. Those filters that look at the disk or the environment see the controller's.

use churten_pystd::{glob, ntpath, path, pwd};
use churten_template::{Effect, Error, Function, Result, Val};
use churten_value::{Text, bytes};

use crate::{failure, types};

pub fn family() -> Vec<Function> {
    let pair = |(first, second): (&str, &str)| Val::tuple(vec![first.into(), second.into()]);
    vec![
        Function::new("basename(p)", "The last name in a path.", |file: Text| Text::from(path::basename(&file))),
        Function::new("dirname(p)", "A path without its last name.", |file: Text| Text::from(path::dirname(&file))),
        Function::new("splitext(p)", "A path's root and its extension.", move |file: Text| pair(path::splitext(&file)))
            .returns(types::strings),
        Function::new("normpath(path)", "A path without `.`, `..` and double slashes.", |file: Text| {
            path::normpath(&file)
        }),
        Function::new("path_join(paths)", "A list of names as one path. An absolute one starts afresh.", join)
            .input(|| types::any_list().or(churten_value::Type::Str)),
        Function::new("commonpath(paths)", "The longest path that all of a list lie in.", common)
            .input(types::any_list),
        Function::new("relpath(path, start)", "The way to a path from `start` or the working directory.", relative),
        Function::new("realpath(filename)", "The absolute path, with symbolic links resolved.", real)
            .with_effect(Effect::ReadsFile),
        Function::new("expanduser(path)", "A path with `~` as the home directory.", |file: Text| {
            path::expanduser(&file, pwd::home_of)
        })
        .with_effect(Effect::ReadsFile),
        Function::new("expandvars(path)", "Text with `$NAME` as the environment variable.", expand_variables),
        Function::new("fileglob(pathname)", "The files, but not directories, that match a pattern.", matching_files)
            .with_effect(Effect::ReadsFile),
        Function::new("win_basename(p)", "The last name in a Windows path.", |file: Text| {
            Text::from(ntpath::split(&file).1)
        }),
        Function::new("win_dirname(p)", "A Windows path without its last name.", |file: Text| {
            Text::from(ntpath::split(&file).0)
        }),
        Function::new("win_splitdrive(p)", "A Windows path's drive and the rest.", move |file: Text| {
            pair(ntpath::splitdrive(&file))
        })
        .returns(types::strings),
    ]
}

fn names(list: &Val, refusal: &str) -> Result<Vec<Text>> {
    match list {
        Val::List(_) | Val::Tuple(_) => {
            churten_template::Argument::from_val(list).map_err(|error: Error| error.blame(0))
        }
        other => Err(Error::new(format!("{refusal}, got {} instead.", other.kind())).blame(0)),
    }
}

fn join(parts: Val) -> Result<Text> {
    if let Val::Str(only) = parts {
        return Ok(only);
    }
    let parts = names(&parts, "|path_join expects string or sequence")?;
    let joined = parts.into_iter().reduce(|directory, name| path::join(&directory, &name).into());
    joined.ok_or_else(|| Error::new("there is nothing to join").blame(0))
}

fn common(paths: Val) -> Result<String> {
    path::commonpath(&names(&paths, "|commonpath expects sequence")?)
        .ok_or_else(|| Error::new("expected some paths, all absolute or all relative").blame(0))
}

fn relative(file: Text, start: Option<Text>) -> Result<String> {
    if file.is_empty() {
        return Err(Error::new("no path specified").blame(0));
    }
    let directory = std::env::current_dir().map_err(failure)?;
    Ok(path::relpath(&file, start.as_deref().unwrap_or("."), &bytes::from_path(&directory)))
}

fn real(file: Text) -> Text {
    path::realpath(file.to_path()).as_path().into()
}

fn expand_variables(text: Text) -> String {
    path::expandvars(&text, |name| {
        Some(bytes::decode(churten_source::environment::var(name)?.as_encoded_bytes()).into_owned())
    })
}

fn matching_files(pattern: Text) -> Vec<Text> {
    glob::glob(pattern.to_path()).iter().filter(|found| found.is_file()).map(|found| found.as_path().into()).collect()
}
