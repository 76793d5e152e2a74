//! The counts at the end of a playbook.

use churten_events::{Counts, Detail, Recap};

use crate::log::Level;
use crate::masked_format;
use crate::masking::Masked;
use crate::options::Results;
use crate::palette::Hue;
use crate::screen::Screen;

const HOST_WIDTH: usize = 26;
/// The key of what `set_stats` recorded for the whole run.
const RUN: &str = "_run";

pub(crate) fn show_counts(recap: &Recap, screen: &mut Screen) {
    screen.banner(Masked::already("PLAY RECAP"));
    for (host, counts) in &recap.hosts {
        let parts = host_line(host, counts);
        screen.parts(&parts);
        if screen.is_logging() {
            screen.log(Level::Info, &parts.iter().map(|(part, _)| part.clone()).collect());
        }
    }
    screen.parts(&[(Masked::default(), None)]);
}

fn host_line(host: &str, counts: &Counts) -> Vec<(Masked, Option<Hue>)> {
    let hue = match (counts.failed + counts.unreachable, counts.changed) {
        (1.., _) => Hue::Error,
        (_, 1..) => Hue::Changed,
        _ => Hue::Ok,
    };
    let padding = " ".repeat(HOST_WIDTH.saturating_sub(host.chars().count()));
    let mut parts = vec![(host.into(), Some(hue)), (masked_format!("{padding} :"), None)];
    for (name, count, hue) in [
        ("ok", counts.ok, Hue::Ok),
        ("changed", counts.changed, Hue::Changed),
        ("unreachable", counts.unreachable, Hue::Unreachable),
        ("failed", counts.failed, Hue::Error),
        ("skipped", counts.skipped, Hue::Skip),
        ("rescued", counts.rescued, Hue::Ok),
        ("ignored", counts.ignored, Hue::Warn),
    ] {
        parts.extend([(Masked::already(" "), None), (masked_format!("{name}={count:<4}"), (count > 0).then_some(hue))]);
    }
    parts
}

pub(crate) fn show_custom(recap: &Recap, results: &Results, screen: &mut Screen) {
    screen.banner("CUSTOM STATS:");
    let (of_run, of_hosts): (Vec<_>, Vec<_>) = recap.custom.iter().partition(|(owner, _)| *owner == RUN);
    for (owner, stats) in of_hosts.into_iter().chain(of_run) {
        let stats = results.write(stats, Detail::WhenVerbose, Some(1), screen).replace('\n', "");
        if owner == RUN {
            screen.parts(&[(Masked::default(), None)]);
        }
        screen.line(masked_format!("\t{}: {stats}", if owner == RUN { "RUN" } else { owner }), None);
    }
    screen.parts(&[(Masked::default(), None)]);
}
