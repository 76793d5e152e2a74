//! What becomes of the findings: they are silenced, fixed or written out.

pub mod baseline;
pub mod fix;
pub(crate) mod formats;
pub(crate) mod merging;
pub(crate) mod selection;
pub(crate) mod strangers;
