//! The media type of a file's name, as Python's `mimetypes` guesses it on this host.

use churten_pystd::path::splitext;

/// The types that Python knows without any file, in the form of `mime.types`.
const BUILT_IN: &str = include_str!("media_types.txt");

/// A later one overrides those before it.
const FILES: [&str; 7] = [
    "/etc/mime.types",
    "/etc/httpd/mime.types",
    "/etc/httpd/conf/mime.types",
    "/etc/apache/mime.types",
    "/etc/apache2/mime.types",
    "/usr/local/etc/httpd/conf/mime.types",
    "/usr/local/etc/mime.types",
];

/// A compressed file has the type of what is inside it.
pub fn guess(name: &str) -> Option<String> {
    let (stem, extension) = splitext(name);
    let extension = match extension.to_lowercase().as_str() {
        ".tgz" | ".taz" | ".tz" | ".tbz2" | ".txz" => ".tar".to_owned(),
        ".svgz" => ".svg".to_owned(),
        _ if matches!(extension, ".gz" | ".Z" | ".bz2" | ".xz" | ".br") => splitext(stem).1.to_lowercase(),
        other => other.to_owned(),
    };
    let extension = extension.strip_prefix('.')?;
    let mut tables = FILES.iter().rev().filter_map(|path| std::fs::read_to_string(path).ok());
    tables.find_map(|table| look_up(&table, extension)).or_else(|| look_up(BUILT_IN, extension))
}

fn look_up(table: &str, extension: &str) -> Option<String> {
    table.lines().rev().find_map(|line| {
        let mut words = line.split_whitespace().take_while(|word| !word.starts_with('#'));
        let kind = words.next()?;
        words.any(|word| word == extension).then(|| kind.to_owned())
    })
}
