//! Applying the safe fixes. Each replaces one scalar, so comments and layout stay.

use std::collections::BTreeMap;

use churten_source::{Diagnostic, Result, SourceId};
use churten_value::bytes;
use churten_vault::replacement::{Access, Replacement};

use crate::model::finding::{Finding, Fix};

/// Rewrites each file that has fixable findings, whole or not at all.
pub fn apply(findings: &[Finding]) -> Result<()> {
    let mut by_file: BTreeMap<SourceId, Vec<&Fix>> = BTreeMap::new();
    for fix in findings.iter().filter_map(|finding| finding.fix.as_ref()) {
        by_file.entry(fix.span.source).or_default().push(fix);
    }
    for (source, mut fixes) in by_file {
        let source = source.get();
        if std::fs::read(source.path()).ok().as_deref() != Some(&bytes::encode(source.text())) {
            let message = format!("{} has changed since it was checked", source.short_path().display());
            return Err(Diagnostic::error(message).help("run the check again"));
        }
        fixes.sort_by_key(|fix| fix.span);
        fixes.dedup_by_key(|fix| fix.span);
        let mut text = source.text().to_owned();
        fixes.iter().rev().for_each(|fix| text.replace_range(fix.span.range(), &fix.replacement));
        Replacement::prepare(source.path(), Access::AsBefore)?.commit(&bytes::encode(&text))?;
    }
    Ok(())
}
