//! One finding for one cause.

use std::cmp::Reverse;

use churten_source::Span;
use foldhash::{HashMap, HashSet};

use crate::model::finding::Finding;

const MAX_OTHER_PLACES: usize = 5;

/// Keeps the gravest finding of each place and of each cause, which then lists the other places.
pub(crate) fn merge(findings: Vec<Finding>) -> Vec<Finding> {
    let order = |finding: &Finding| finding.diagnostic.span.map(|span| (span.path(), span.start));
    // Links may lead to one file by several paths.
    let real_place = |span: Span| (span.path().canonicalize().unwrap_or_else(|_| span.path().to_owned()), span.range());
    let mut findings =
        Vec::from_iter(findings.into_iter().map(|finding| (finding.diagnostic.span.map(real_place), finding)));
    findings.sort_by_key(|(real, finding)| {
        let is_linked = real.as_ref().zip(finding.diagnostic.span).is_some_and(|((real, _), span)| real != span.path());
        (Reverse(finding.diagnostic.severity), !finding.is_fixable(), is_linked)
    });
    let mut merged: Vec<(Finding, Vec<String>)> = Vec::new();
    let (mut places, mut causes) = (HashSet::default(), HashMap::default());
    for (real, finding) in findings {
        let span = finding.diagnostic.span;
        if real.is_some_and(|real| !places.insert(real)) {
            continue;
        }
        let first = finding.cause.clone().map(|cause| *causes.entry((finding.rule(), cause)).or_insert(merged.len()));
        match first.and_then(|first| merged.get_mut(first)) {
            Some((_, others)) => others.extend(span.map(Span::masked)),
            None => merged.push((finding, Vec::new())),
        }
    }
    let mut findings: Vec<Finding> = merged.into_iter().map(|(finding, others)| with_places(finding, others)).collect();
    findings.sort_by_key(order);
    findings
}

fn with_places(mut finding: Finding, mut others: Vec<String>) -> Finding {
    let own = finding.diagnostic.span.map(Span::masked);
    others.retain(|other| Some(other) != own.as_ref());
    others.dedup();
    if others.is_empty() {
        return finding;
    }
    let more = others.split_off(others.len().min(MAX_OTHER_PLACES)).len();
    let rest = if more > 0 { format!(" and {more} more") } else { String::new() };
    finding.diagnostic = finding.diagnostic.note(format!("also at {}{rest}", others.join(", ")));
    finding
}
