//! The `oneline` callback: one line for each result.

use churten_events::{Event, Status, TaskResult};

use crate::minimal::{shows_output, verdict};
use crate::options::Results;
use crate::results::{member, replay_mark, return_code};
use crate::screen::Screen;
use crate::{Format, Masked, masked_format};

pub(crate) struct OneLine;

impl Format for OneLine {
    fn show(&mut self, event: &Event, screen: &mut Screen) {
        let Event::TaskDone(result) = event else { return };
        let (word, hue) = verdict(result);
        let mark = replay_mark(result);
        let mut lines = Vec::new();
        match result.status {
            Status::Skipped => lines.push(Masked::already(format!("{word}{mark}"))),
            Status::Unreachable => lines.push(masked_format!("{word}{mark}: {}", member(result, "msg"))),
            Status::Ok | Status::Failed => {
                if shows_output(result) {
                    lines.push(masked_format!(
                        "{}{mark} | {}",
                        Masked::already(word.trim_end_matches('!')),
                        output(result)
                    ));
                }
                if lines.is_empty() || result.status == Status::Failed {
                    let values = Results::FIXED.write(&result.values, result.detail, Some(0), screen);
                    lines.push(Masked::already(format!("{word}{mark} => {}", values.replace('\n', ""))));
                }
            }
        }
        for line in lines {
            screen.line(masked_format!("{} | {line}", &result.host), Some(hue));
        }
    }
}

fn output(result: &TaskResult) -> Masked {
    let [stdout, stderr] =
        ["stdout", "stderr"].map(|key| member(result, key).replace('\n', "\\n").replace('\r', "\\r"));
    let stderr = if stderr.is_empty() { stderr } else { format!(" (stderr) {stderr}") };
    masked_format!("rc={} | (stdout) {}{}", return_code(result), stdout, stderr)
}
