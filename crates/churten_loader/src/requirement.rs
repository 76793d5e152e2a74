//! A collection's `requires_ansible`, which is a list of Python version specifiers.

/// Whether `version` meets every clause, or `None` if one cannot be read.
pub(crate) fn is_met(requirement: &str, version: &str) -> Option<bool> {
    let version = release(version)?;
    let mut clauses = requirement.split(',').map(str::trim).filter(|clause| !clause.is_empty());
    clauses.try_fold(true, |met, clause| Some(meets(clause, &version)? && met))
}

fn meets(clause: &str, version: &[u64]) -> Option<bool> {
    let (operator, bound) = clause.split_at(clause.find(|c| !"<>=!~".contains(c))?);
    let bound = bound.trim();
    let wanted = release(bound)?;
    let padded = |parts: &[u64]| [0, 1, 2, 3].map(|index| parts.get(index).copied().unwrap_or(0));
    // A bound such as 2.22.0rc1 comes before its release.
    let is_early = bound.contains(|c: char| c.is_ascii_alphabetic()) && !bound.contains("post");
    let order = padded(version).cmp(&padded(&wanted)).then(is_early.cmp(&false));
    let is_same = if bound.ends_with(".*") { version.starts_with(&wanted) } else { order.is_eq() };
    Some(match operator {
        "==" | "===" => is_same,
        "!=" => !is_same,
        ">=" => order.is_ge(),
        ">" => order.is_gt(),
        "<=" => order.is_le(),
        "<" => order.is_lt(),
        "~=" => order.is_ge() && version.starts_with(&wanted[..wanted.len() - 1]),
        _ => return None,
    })
}

/// The leading numbers of a version; there is at least one.
fn release(version: &str) -> Option<Vec<u64>> {
    let numbers = version.split(|c: char| c != '.' && !c.is_ascii_digit()).next()?;
    numbers.trim_end_matches('.').split('.').map(|part| part.parse().ok()).collect()
}
