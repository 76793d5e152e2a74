//! The one way out for text: masked, coloured, buffered and logged.

use std::borrow::Cow;
use std::io::{self, BufWriter, IsTerminal, Write};

use churten_config::Config;
use churten_source::Diagnostic;
use churten_value::bytes;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::escapes::spelt_out;
use crate::log::{Level, Log};
use crate::masking::Masked;
use crate::notices::Shown;
use crate::palette::{Hue, Palette};
use crate::stdio::Stream;

const BUFFER_SIZE: usize = 64 * 1024;
const NARROWEST: usize = 79;
const ERASE_LINE: &str = "\r\x1b[K";

pub(crate) struct Screen {
    out: BufWriter<Stream>,
    log: Option<Log>,
    /// `None` without colours.
    palette: Option<Palette>,
    is_out_terminal: bool,
    is_err_terminal: bool,
    /// Whether standard output is a terminal that can erase a line.
    pub can_redraw: bool,
    /// The status line. It is erased before anything else is written, and drawn again when that is flushed.
    status: Option<String>,
    is_status_drawn: bool,
    verbose_to_stderr: bool,
    /// Whether standard output is kept for [parts](Screen::parts), and lines go to standard error.
    pub is_out_reserved: bool,
    log_verbosity: usize,
    pub verbosity: usize,
    pub columns: usize,
    pub shown: Shown,
    /// `Some` under ansible-runner.
    pub runner: Option<crate::awx::Channel>,
}

impl Screen {
    pub fn new(config: &Config) -> Self {
        let (output, is_terminal) = (&config.output, io::stdout().is_terminal());
        let mut screen = Self {
            out: BufWriter::with_capacity(BUFFER_SIZE, Stream::Stdout),
            log: None,
            palette: None,
            is_out_terminal: is_terminal,
            is_err_terminal: io::stderr().is_terminal(),
            can_redraw: is_terminal && config.env("TERM").is_some_and(|term| !term.is_empty() && term != "dumb"),
            status: None,
            is_status_drawn: false,
            verbose_to_stderr: output.verbose_to_stderr,
            is_out_reserved: false,
            log_verbosity: output.log_verbosity.unwrap_or(0),
            verbosity: output.verbosity,
            columns: terminal_width().unwrap_or(0).saturating_sub(1).max(NARROWEST),
            shown: Shown::new(output.deprecation_warnings),
            runner: None,
        };
        if output.force_color || (screen.can_redraw && !output.no_color) {
            screen.use_colours(config);
        }
        if let Some(path) = output.log_path.as_ref().filter(|path| !path.as_os_str().is_empty()) {
            match Log::open(path, config) {
                Ok(log) => screen.log = Some(log),
                Err(error) => screen.warn(format!("cannot write the log file '{}': {error}", path.display())),
            }
        }
        screen
    }

    fn use_colours(&mut self, config: &Config) {
        let (palette, unknown) = Palette::new(&config.colors);
        self.palette = Some(palette);
        for name in unknown {
            self.warn(format!("'{name}' is not a colour; write one such as 'bright blue', 'rgb135' or 'color42'"));
        }
    }

    pub fn warn(&mut self, message: String) {
        self.notice(&Diagnostic::warning(message), true);
    }

    /// Shows and logs `text`, with a line end if it has none.
    pub fn line(&mut self, text: impl Into<Masked>, hue: Option<Hue>) {
        self.emit(text, hue, false, Level::Info);
    }

    pub fn emit(&mut self, text: impl Into<Masked>, hue: Option<Hue>, to_stderr: bool, level: Level) {
        let (text, to_stderr) = (text.into(), to_stderr || self.is_out_reserved);
        let painted = self.paint(text.strip_suffix('\n').unwrap_or(&text), hue, to_stderr);
        self.write_line(&painted, to_stderr);
        self.log(level, &text);
    }

    /// Shows one line, or several, made of differently coloured parts, and does not log it.
    pub fn parts(&mut self, parts: &[(Masked, Option<Hue>)]) {
        let text: String = parts.iter().map(|(part, hue)| self.paint(part, *hue, false)).collect();
        self.write_line(text.strip_suffix('\n').unwrap_or(&text), false);
    }

    pub fn banner(&mut self, title: impl Into<Masked>) {
        let title = title.into();
        let title = title.trim();
        let stars = "*".repeat(self.columns.saturating_sub(title.width()).max(3));
        self.line(Masked::already(format!("\n{title} {stars}")), None);
    }

    pub fn message(&mut self, verbosity: usize, host: Option<&str>, text: &str) {
        let text = host.map_or_else(|| text.into(), |host| crate::masked_format!("<{}> {}", host, text));
        if verbosity == 0 {
            self.line(&text, None);
        } else if verbosity <= self.verbosity {
            self.emit(&text, Some(Hue::Verbose), self.verbose_to_stderr, Level::Info);
        } else if verbosity <= self.log_verbosity {
            self.log(Level::Info, &text);
        }
    }

    /// Writes terminal codes of our own.
    pub fn write_raw(&mut self, codes: &str) {
        let _ = self.out.write_all(codes.as_bytes());
    }

    pub fn is_logging(&self) -> bool {
        self.log.is_some()
    }

    pub fn log(&mut self, level: Level, text: &Masked) {
        if let Some(Err(error)) = self.log.as_mut().map(|log| log.write(level, text)) {
            self.log = None;
            self.warn(format!("cannot write to the log file any more: {error}"));
        }
    }

    /// Writing to a [`Stream`] does not fail; it tells of its own troubles.
    pub fn flush(&mut self) {
        if let Some(status) = self.status.as_ref().filter(|_| !self.is_status_drawn) {
            self.is_status_drawn = true;
            let _ = self.out.write_all(status.as_bytes());
        }
        let _ = self.out.flush();
    }

    /// Replaces the status line. It is cut to the terminal's width, since only one row can be erased.
    pub fn set_status(&mut self, text: Option<Masked>) {
        let status = text.filter(|_| is_in_foreground()).map(|text| {
            let mut room = terminal_width().unwrap_or(NARROWEST).saturating_sub(1);
            let fits = |c: &char| room.checked_sub(c.width().unwrap_or(0)).map(|left| room = left).is_some();
            self.paint(&text, None, false).replace(['\n', '\t'], " ").chars().take_while(fits).collect()
        });
        if status != self.status {
            self.erase_status();
            self.status = status;
        }
        self.flush();
    }

    fn erase_status(&mut self) {
        if std::mem::take(&mut self.is_status_drawn) {
            let _ = self.out.write_all(ERASE_LINE.as_bytes());
        }
    }

    fn write_line(&mut self, text: &str, to_stderr: bool) {
        let text = bytes::encode(text);
        self.erase_status();
        if to_stderr {
            let _ = self.out.flush();
            Stream::Stderr.send(&[&text[..], b"\n"].concat());
        } else {
            let _ = self.out.write_all(&text).and_then(|()| self.out.write_all(b"\n"));
        }
    }

    fn paint<'a>(&self, text: &'a str, hue: Option<Hue>, to_stderr: bool) -> Cow<'a, str> {
        let mut text = Cow::Borrowed(text);
        if text.contains("\r\n") {
            text = text.replace("\r\n", "\n").into();
        }
        let is_terminal = if to_stderr { self.is_err_terminal } else { self.is_out_terminal };
        if is_terminal && let Cow::Owned(harmless) = spelt_out(&text) {
            text = harmless.into();
        }
        match (&self.palette, hue) {
            (Some(palette), Some(hue)) => palette.paint(&text, hue).into(),
            _ => text,
        }
    }
}

fn terminal_width() -> Option<usize> {
    rustix::termios::tcgetwinsize(io::stdout()).ok().map(|size| size.ws_col.into()).filter(|width| *width > 0)
}

/// A job in the background must not draw over the shell's prompt.
fn is_in_foreground() -> bool {
    rustix::termios::tcgetpgrp(io::stdout()).is_ok_and(|group| group == rustix::process::getpgrp())
}
