//! Octal and symbolic file modes.

use std::sync::LazyLock;

use churten_params::RawMode;

const PERMISSIONS: u32 = 0o7777;
const OPERATORS: [char; 3] = ['+', '-', '='];

/// The process's umask.
pub fn umask() -> u32 {
    static UMASK: LazyLock<Option<u32>> = LazyLock::new(churten_os::umask);
    UMASK.unwrap_or(0o022)
}

/// A mode as results show it, such as `0644` or `01777`.
pub fn octal(mode: u32) -> String {
    format!("0{:03o}", mode & PERMISSIONS)
}

/// The permissions that `mode` gives a file that now has `current`.
pub fn resolve_mode(mode: &RawMode, current: u32, is_directory: bool) -> Result<u32, String> {
    let text = match mode {
        RawMode::Number(bits) => {
            return u32::try_from(*bits).map(|bits| bits & PERMISSIONS).map_err(|_| format!("{bits} is no mode"));
        }
        RawMode::Text(text) => text,
    };
    match u32::from_str_radix(text.trim().trim_start_matches("0o"), 8) {
        Ok(bits) => Ok(bits & PERMISSIONS),
        Err(_) => text.split(',').try_fold(current & PERMISSIONS, |mode, clause| {
            apply_clause(clause, mode, is_directory)
                .ok_or_else(|| format!("bad symbolic permission for mode: {clause}"))
        }),
    }
}

/// Owner, group or others.
#[derive(Clone, Copy)]
struct Class {
    shift: u32,
    special_letter: char,
    special_bit: u32,
}

impl Class {
    fn named(letter: char) -> Option<Class> {
        let (shift, special_letter, special_bit) = match letter {
            'u' => (6, 's', 0o4000),
            'g' => (3, 's', 0o2000),
            'o' => (0, 't', 0o1000),
            _ => return None,
        };
        Some(Class { shift, special_letter, special_bit })
    }
}

/// One clause, such as `ug+rw-x`. Without classes it is for all, as far as the umask allows.
fn apply_clause(clause: &str, mut mode: u32, is_directory: bool) -> Option<u32> {
    let mut parts = clause.split(OPERATORS);
    let who = parts.next()?;
    let allowed = if who.is_empty() { !umask() } else { PERMISSIONS };
    let who = if matches!(who, "" | "a") { "ugo" } else { who };
    let classes: Vec<Class> = who.chars().map(Class::named).collect::<Option<_>>()?;
    for (operator, letters) in clause.matches(OPERATORS).zip(parts) {
        for class in &classes {
            let bits_of = |letter| match letter {
                'r' => Some(4 << class.shift & allowed),
                'w' => Some(2 << class.shift & allowed),
                'x' => Some(1 << class.shift & allowed),
                'X' => Some(u32::from(is_directory || mode & 0o111 != 0) << class.shift),
                's' | 't' => Some(if letter == class.special_letter { class.special_bit } else { 0 }),
                other => Class::named(other).map(|model| (mode >> model.shift & 7) << class.shift),
            };
            let bits = letters.chars().try_fold(0, |bits, letter| Some(bits | bits_of(letter)?))?;
            mode = match operator {
                "+" => mode | bits,
                "-" => mode & !bits,
                _ => mode & !(7 << class.shift | class.special_bit) | bits,
            };
        }
    }
    Some(mode)
}
