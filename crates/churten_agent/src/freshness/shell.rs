//! What a shell reads before it runs a command.
//!
//! A start-up file is a program, and only a simple one can be followed: one that sets variables, tests for files and
//! includes others, all by names that are written out. Every path in it is watched. Whatever else it does, such as
//! running a program, counts as reading something unknown.

use std::path::{Path, PathBuf};

use churten_pystd::fnmatch::has_magic;
use churten_pystd::glob::glob;
use churten_value::bytes::{from_path, to_path};

use super::inputs::Inputs;
use super::{file_name, home};
use crate::process;

/// Words that may come before a command.
const KEYWORDS: [&str; 10] = ["if", "then", "elif", "else", "fi", "do", "done", "!", "{", "}"];

/// Builtins that read nothing.
const INERT_COMMANDS: [&str; 12] =
    [":", "alias", "echo", "exit", "export", "return", "set", "shopt", "true", "ulimit", "umask", "unset"];

/// Lines, without their spaces, after which only an interactive shell goes on.
const INTERACTIVE_GUARDS: [&str; 5] = [
    "case$-in*i*);;*)return;;esac",
    "[-z\"$PS1\"]&&return",
    "[[-z\"$PS1\"]]&&return",
    "[[$-!=*i*]]&&return",
    "if[[$-!=*i*]];thenreturnfi",
];

/// What Red Hat's family has every bash run. These start programs, but only to read files that they name.
#[rustfmt::skip]
const DISTRIBUTION_SCRIPTS: [&str; 13] = [
    "/etc/bashrc", "/etc/profile.d/256term.sh", "/etc/profile.d/bash_completion.sh", "/etc/profile.d/colorgrep.sh",
    "/etc/profile.d/colorls.sh", "/etc/profile.d/colorxzgrep.sh", "/etc/profile.d/colorzgrep.sh",
    "/etc/profile.d/debuginfod.sh", "/etc/profile.d/gawk.sh", "/etc/profile.d/lang.sh", "/etc/profile.d/less.sh",
    "/etc/profile.d/vim.sh", "/etc/profile.d/which2.sh",
];

/// For the user's own shell, as `sshd` and `su` start it.
pub fn watch_for_session(inputs: &mut Inputs) {
    let shell = std::env::var("SHELL").unwrap_or_default();
    if file_name(Path::new(&shell)) == "bash" {
        watch_start_up_file(inputs, Path::new("/etc/bash.bashrc"));
        watch_start_up_file(inputs, &home().join(".bashrc"));
    }
    watch_for_script(inputs, &shell);
}

/// For a shell that is given a command with `-c`.
pub fn watch_for_script(inputs: &mut Inputs, shell: &str) {
    for path in process::paths_tried_for(shell, None) {
        inputs.watch_program(path);
    }
    let files: Vec<PathBuf> = match file_name(Path::new(shell)) {
        "sh" | "ash" | "dash" | "ksh" | "mksh" => Vec::new(),
        "bash" => std::env::var_os("BASH_ENV").map(PathBuf::from).into_iter().collect(),
        "zsh" => {
            let directory = std::env::var_os("ZDOTDIR").map_or_else(home, PathBuf::from);
            vec!["/etc/zshenv".into(), "/etc/zsh/zshenv".into(), home().join(".zshenv"), directory.join(".zshenv")]
        }
        _ => {
            inputs.has_unknown = true;
            Vec::new()
        }
    };
    for file in files {
        watch_start_up_file(inputs, &file);
    }
}

pub fn watch_start_up_file(inputs: &mut Inputs, path: &Path) {
    let text = inputs.read(path).replace("\\\n", " ");
    let lines: Vec<_> = text.lines().filter(|line| !line.trim().is_empty() && !line.trim().starts_with('#')).collect();
    let end = (0..lines.len()).find(|start| begins_with_guard(&lines[*start..])).unwrap_or(lines.len());
    let mut script = Script { inputs, loop_variables: Vec::new(), is_understood: true };
    for line in &lines[..end] {
        script.follow_line(line);
    }
    if !script.is_understood && !DISTRIBUTION_SCRIPTS.iter().any(|known| Path::new(known) == path) {
        inputs.has_unknown = true;
    }
}

/// One that is indented may be inside a condition.
fn begins_with_guard(lines: &[&str]) -> bool {
    let compact: String = lines.iter().take(4).flat_map(|line| line.split_whitespace()).collect();
    !lines[0].starts_with([' ', '\t']) && INTERACTIVE_GUARDS.iter().any(|guard| compact.starts_with(guard))
}

struct Script<'a> {
    inputs: &'a mut Inputs,
    /// As they are used, such as `$file`. Each stands for files that have been followed.
    loop_variables: Vec<String>,
    is_understood: bool,
}

impl Script<'_> {
    fn follow_line(&mut self, line: &str) {
        let home = format!("{}/", from_path(&home()));
        let mut line = line.replace(['"', '\''], "");
        for spelling in ["${HOME}/", "$HOME/", "~/"] {
            line = line.replace(spelling, &home);
        }
        if line.contains(['`', '(', '<']) {
            self.is_understood = false;
        }
        for word in line.split(|letter: char| letter.is_whitespace() || ";:=()<>|&`".contains(letter)) {
            for path in self.paths_of(word).unwrap_or_default() {
                self.inputs.watch(path);
            }
        }
        for command in line.split([';', '&', '|']) {
            let words: Vec<_> = command.split_whitespace().take_while(|word| !word.starts_with('#')).collect();
            let start = words.iter().position(|word| !KEYWORDS.contains(word) && !word.contains('='));
            self.follow_command(&words[start.unwrap_or(words.len())..]);
        }
    }

    fn follow_command(&mut self, words: &[&str]) {
        match words {
            [] => {}
            ["." | "source", file, ..] => self.include(file),
            ["for", variable, "in", files @ ..] => {
                for file in files {
                    self.include(file);
                }
                self.loop_variables.extend([format!("${variable}"), format!("${{{variable}}}")]);
            }
            ["[" | "[[" | "test", operands @ ..] => {
                let tests_file =
                    |operator: &str| matches!(operator.as_bytes(), [b'-', letter] if !b"aonz".contains(letter));
                for pair in operands.windows(2).filter(|pair| tests_file(pair[0])) {
                    self.is_understood &= self.paths_of(pair[1]).is_some();
                }
            }
            [command, ..] => self.is_understood &= INERT_COMMANDS.contains(command),
        }
    }

    fn include(&mut self, word: &str) {
        let Some(paths) = self.paths_of(word) else {
            self.is_understood = false;
            return;
        };
        for path in paths {
            watch_start_up_file(self.inputs, &path);
        }
    }

    /// The files that a word stands for and that are not yet followed. None if it is no path that is written out.
    fn paths_of(&mut self, word: &str) -> Option<Vec<PathBuf>> {
        if self.loop_variables.iter().any(|variable| variable == word) {
            return Some(Vec::new());
        }
        let path = to_path(word);
        let is_of_kernel = ["/dev", "/proc", "/sys"].iter().any(|directory| path.starts_with(directory));
        if !path.is_absolute() || word.contains(['$', '{']) || is_of_kernel {
            return None;
        }
        if !has_magic(word) {
            return Some(vec![path]);
        }
        self.inputs.list(path.parent().filter(|parent| !has_magic(&from_path(parent)))?);
        Some(glob(path))
    }
}
