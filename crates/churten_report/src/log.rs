//! The file that `log_path` names.

use std::fs::{File, OpenOptions};
use std::io::{self, Write};
use std::path::Path;

use churten_config::Config;

#[derive(Clone, Copy)]
pub(crate) enum Level {
    Info,
    Warning,
    Error,
}

pub(crate) struct Log {
    file: File,
    /// What each line says of the process.
    writer: String,
}

impl Log {
    pub fn open(path: &Path, config: &Config) -> io::Result<Self> {
        let named = ["LOGNAME", "USER", "LNAME", "USERNAME"].iter().find_map(|name| config.env(name));
        let user = named.map_or_else(|| format!("uid={}", rustix::process::getuid().as_raw()), ToString::to_string);
        let file = OpenOptions::new().create(true).append(true).open(path)?;
        Ok(Self { file, writer: format!("p={} u={user} n=ansible", std::process::id()) })
    }

    /// One write for each entry keeps those of concurrent runs whole.
    pub fn write(&mut self, level: Level, text: &str) -> io::Result<()> {
        let now = jiff::ZonedDateTime::now();
        let time = churten_pystd::time::strftime("%Y-%m-%d %H:%M:%S", &now);
        let level = match level {
            Level::Info => "INFO",
            Level::Warning => "WARNING",
            Level::Error => "ERROR",
        };
        let entry =
            format!("{time},{:03} {} {level}| {}\n", now.millisecond(), self.writer, text.trim_start_matches('\n'));
        self.file.write_all(&churten_value::bytes::encode(&entry))
    }
}
