//! What is done before or after a module, in the same request.

use std::fs::File;
use std::io::{self, Read, Write};

use churten_modules::Context;
use churten_protocol::{Errand, MOST_ENCLOSED, ModuleCall, Outcome};
use churten_value::bytes::to_path;
use churten_value::{Map, Text, map};

use crate::files::{make_temp_dir, temporary_file, write};

/// `run_module` pays no heed to the errand.
pub fn run(mut module: ModuleCall, run_module: impl Fn(&ModuleCall) -> Outcome) -> Outcome {
    match module.errand.take() {
        None => run_module(&module),
        Some(Errand::Enclose { argument, name, mode, content }) => {
            let enclose = || -> io::Result<Outcome> {
                let folder = make_temp_dir(&module.temp)?;
                let path = temporary_file(folder.path(), &name);
                write(&path, mode, |file| file.write_all(&{ content }))?;
                module.args.insert(argument, path);
                Ok(run_module(&module))
            };
            // The controller then uploads the file, and reports what is wrong.
            enclose().unwrap_or_else(|error| Outcome::Fallback(error.to_string()))
        }
        Some(Errand::Presume { fact, value }) => {
            let args = Errand::gathering(&fact);
            let setup = run_module(&ModuleCall { name: "setup".into(), args, live: false, ..module.clone() });
            match setup {
                Outcome::Done(result) if Errand::gathered(&fact, &result).as_ref() == Some(&value) => {
                    run_module(&module)
                }
                _ => Outcome::Fallback(format!("`{fact}` is not {value}")),
            }
        }
        Some(Errand::Unless { path, lacks_content }) => match Context::default().expand_user(&path) {
            path if to_path(&path).exists() => Outcome::Done(map! { Errand::FOUND => path }),
            _ if lacks_content => Outcome::Done(map! { Errand::WANTS_CONTENT => true }),
            _ => run_module(&module),
        },
        Some(Errand::BringBack { unless_checksum }) => match run_module(&module) {
            Outcome::Done(mut result) => {
                let content = content_of(&result, unless_checksum.as_deref());
                result.extend(content.map(|content| (Errand::CONTENT, content)));
                Outcome::Done(result)
            }
            fallback => fallback,
        },
    }
}

fn content_of(result: &Map, unless_checksum: Option<&str>) -> Option<Text> {
    let status = result.get("stat")?.as_map()?;
    let is_small = status.get("size")?.as_int()?.unsigned_abs() <= MOST_ENCLOSED;
    let is_wanted = is_small && status.is_true("isreg") && status.get_str("checksum") != unless_checksum;
    let path = to_path(status.get_str("path").filter(|_| is_wanted)?);
    let mut content = Vec::new();
    // A file in /proc says that it is empty, and any file may have grown.
    let size = File::open(path).ok()?.take(MOST_ENCLOSED + 1).read_to_end(&mut content).ok()?;
    (size as u64 <= MOST_ENCLOSED).then(|| Text::from_bytes(&content))
}
