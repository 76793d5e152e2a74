//! The configured colours.

use churten_config::base::Colors;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Hue {
    Ok,
    Changed,
    Skip,
    Included,
    Unreachable,
    Error,
    Warn,
    Deprecate,
    Verbose,
    Debug,
    DiffAdd,
    DiffRemove,
    DiffLines,
}

/// The terminal's code for each [`Hue`].
pub(crate) struct Palette([String; 13]);

impl Palette {
    /// Also gives the names that are no colours.
    pub fn new(colors: &Colors) -> (Self, Vec<&String>) {
        let names = [
            &colors.ok,
            &colors.changed,
            &colors.skip,
            &colors.included,
            &colors.unreachable,
            &colors.error,
            &colors.warn,
            &colors.deprecate,
            &colors.verbose,
            &colors.debug,
            &colors.diff_add,
            &colors.diff_remove,
            &colors.diff_lines,
        ];
        let unknown = names.into_iter().filter(|name| code(name).is_none()).collect();
        (Self(names.map(|name| code(name).unwrap_or_else(|| "0".to_owned()))), unknown)
    }

    /// Each line is coloured by itself, so that a pager can start anywhere.
    pub fn paint(&self, text: &str, hue: Hue) -> String {
        let code = &self.0[hue as usize];
        text.split('\n').map(|line| format!("\x1b[{code}m{line}\x1b[0m")).collect::<Vec<_>>().join("\n")
    }
}

fn code(name: &str) -> Option<String> {
    let number = |prefix: &str| name.strip_prefix(prefix)?.parse::<u16>().ok();
    let cube = number("rgb").map(|rgb| 16 + 36 * (rgb / 100) + 6 * (rgb / 10 % 10) + rgb % 10);
    if let Some(index) = number("color").or(cube).or_else(|| number("gray")?.checked_add(232)) {
        return Some(format!("38;5;{index}"));
    }
    let (weight, base) = match name {
        "normal" => return Some("0".to_owned()),
        "dark gray" => (1, "black"),
        "bright gray" => (0, "white"),
        "white" => (1, "white"),
        _ => name.strip_prefix("bright ").map_or((0, name), |base| (1, base)),
    };
    let base = if base == "magenta" { "purple" } else { base };
    let index = ["black", "red", "green", "yellow", "blue", "purple", "cyan", "white"]
        .iter()
        .position(|known| *known == base)?;
    Some(format!("{weight};{}", 30 + index))
}
