use churten_config::settings;
use churten_pystd::csv;
use churten_template::{Effect, Error, Result, Val};
use churten_value::{Map, Value};

use crate::{Call, Declaration};

pub const LOOKUP: Declaration =
    Declaration::new("csvfile", "A field of the first row of a table that has the key.", run)
        .options(Options::DECLARED)
        .only(Effect::ReadsFile);

settings! {
    struct Options {
        /// The table, under `files`.
        file: String = "file", default("ansible.csv");
        /// The character between fields, or `TAB`.
        delimiter: String = "delimiter", default("TAB");
        /// The column of the result, counted from 0.
        column: i64 = "col", default("1");
        /// The column of the keys.
        key_column: i64 = "keycol", default("0");
        /// The result for a key that is not there.
        default: Value = "default";
        /// The file's encoding.
        encoding: String = "encoding", default("utf-8");
    }
}

fn run(call: &Call) -> Result<Vec<Val>> {
    // Upstream's `lookup_csvfile` target matches on these words.
    let no_key = || Error::new("Search key is required but was not found");
    let (mut inline, mut results) = (Map::new(), Vec::new());
    for term in Some(call.strings()?).filter(|terms| !terms.is_empty()).ok_or_else(no_key)? {
        let (given, key) = call.split_term(&term)?;
        let key = key.ok_or_else(no_key)?.to_text();
        if let Some(name) = call.unknown_option(&given) {
            return Err(Error::new(format!("'{name}' is not a valid option")));
        }
        inline.update(&given);
        let options = call.options_with(&inline, Options::resolve)?;
        results.extend(search(call, &options, &key)?.as_items().iter().map(Val::from));
    }
    Ok(results)
}

fn search(call: &Call, options: &Options, key: &str) -> Result<Value> {
    let delimiter = match options.delimiter.as_str() {
        "TAB" => '\t',
        other => other.parse().map_err(|_| Error::new("the delimiter must be one character, or TAB"))?,
    };
    let text = call.read_lines(&options.file, &options.encoding)?;
    for (row, number) in csv::rows(&text, delimiter).zip(1..).filter(|(row, _)| !row.is_empty()) {
        let field = |column: i64| {
            let index = usize::try_from(if column < 0 { column + row.len() as i64 } else { column }).ok();
            index.and_then(|index| row.get(index)).ok_or_else(|| {
                Error::new(format!(
                    "row {number} of '{}' has no column {column}: list index out of range",
                    options.file
                ))
                .help("columns count from 0, and the delimiter is a tab unless it is given")
            })
        };
        if field(options.key_column)? == key {
            return Ok(field(options.column)?.into());
        }
    }
    Ok(options.default.clone())
}
