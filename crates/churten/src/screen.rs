//! The process's one report, through which every command prints.

use std::io::Write;
use std::process::{Command, Stdio};
use std::sync::{Arc, OnceLock};

use churten_config::Config;
use churten_events::{Event, Reporter};
use churten_report::stdio::Stream;
use churten_report::{Masked, Report, escapes};
use churten_source::{Diagnostic, notices, secrets};
use churten_value::bytes;

static REPORT: OnceLock<Arc<Report>> = OnceLock::new();

/// Shows warnings from now on, and those that were raised so far. Only the first call's settings count.
pub fn open(config: &Config) -> &'static Arc<Report> {
    REPORT.get_or_init(|| {
        let report = Arc::new(Report::new(config));
        let sink = report.clone();
        notices::set_sink(move |notice| sink.notice(&notice));
        report
    })
}

/// Where the configuration itself is at fault, this has the default settings.
pub fn report() -> &'static Arc<Report> {
    REPORT.get().unwrap_or_else(|| open(&Config::default()))
}

pub fn print(text: impl Into<Masked>) {
    report().print(text);
}

/// Prints a line at `verbosity` and above.
pub fn say(verbosity: u8, text: String) {
    report().report(&Event::Message { verbosity, host: None, text });
}

/// Passes on text with colours of its own, such as what a Python plugin wrote. It need not be whole lines.
pub fn relay(is_stderr: bool, text: &str) {
    relay_masked(is_stderr, &text.into());
}

pub fn relay_masked(is_stderr: bool, text: &Masked) {
    let stream = if is_stderr || report().is_stdout_reserved() { Stream::Stderr } else { Stream::Stdout };
    let text = if stream.is_terminal() { escapes::spelt_out_but_for_layout(text) } else { (**text).into() };
    report().lending_terminal(|| stream.send(&bytes::encode(&text)));
}

/// A line on standard error for the person who uses a command whose standard output is data.
pub fn tell(text: &str) {
    relay(true, &format!("{text}\n"));
}

pub fn error(error: Diagnostic) {
    report().notice(&error);
}

pub fn flush() {
    REPORT.get().inspect(|report| report.flush());
}

/// Prints a long text, through the pager if a person is reading.
pub fn page(text: &str, config: &Config) {
    if !Stream::Stdout.is_terminal() || !show_in_pager(secrets::mask(text).as_bytes(), config) {
        print(text.trim_end_matches('\n'));
    }
}

/// Whether there is a pager, which has then shown the text as it is.
pub fn show_in_pager(text: &[u8], config: &Config) -> bool {
    const NOT_FOUND: i32 = 127;
    if config.output.pager.is_empty() {
        return false;
    }
    flush();
    let mut command = Command::new("sh");
    command.args(["-c", &config.output.pager]).env("LESS", "FRSX").stdin(Stdio::piped());
    let Ok(mut pager) = command.spawn() else { return false };
    // The reader may quit before the end.
    pager.stdin.take().map(|mut input| input.write_all(text));
    pager.wait().is_ok_and(|status| status.code() != Some(NOT_FOUND))
}
