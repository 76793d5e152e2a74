//! Python's `ntpath`: Windows paths, taken apart on any system.

const SEPARATORS: [char; 2] = ['\\', '/'];

/// The drive (`C:`) or share (`\\server\share`), and the rest.
pub fn splitdrive(path: &str) -> (&str, &str) {
    let mut letters = path.char_indices();
    let end = match (letters.next(), letters.next()) {
        (Some((_, '\\' | '/')), Some((_, '\\' | '/'))) => {
            let is_long_form =
                path.get(..8).is_some_and(|head| head.replace('/', "\\").eq_ignore_ascii_case(r"\\?\UNC\"));
            let start = if is_long_form { 8 } else { 2 };
            path[start..].match_indices(SEPARATORS).nth(1).map_or(path.len(), |(at, _)| start + at)
        }
        (Some((_, '\\' | '/')), _) => 0,
        (_, Some((at, ':'))) => at + 1,
        _ => 0,
    };
    path.split_at(end)
}

/// The directory and the last name.
pub fn split(path: &str) -> (&str, &str) {
    let (drive, rest) = splitdrive(path);
    let root = drive.len() + usize::from(rest.starts_with(SEPARATORS));
    let name = path[root..].rfind(SEPARATORS).map_or(root, |at| root + at + 1);
    let directory = root + path[root..name].trim_end_matches(SEPARATORS).len();
    (&path[..directory], &path[name..])
}
