//! What is known of a name that a template gives.

/// The text before a template's first markup and after its last.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Wildcard {
    pub start: String,
    pub end: String,
}

impl Wildcard {
    pub fn of(template: &str) -> Self {
        let start = template.split('{').next().unwrap_or_default();
        let end = template.trim_end().rsplit('}').next().unwrap_or_default();
        Self { start: start.to_owned(), end: end.to_owned() }
    }

    pub fn fits(&self, name: &str) -> bool {
        name.starts_with(&self.start) && name.ends_with(&self.end)
    }

    pub fn fits_anything(&self) -> bool {
        self.start.is_empty() && self.end.is_empty()
    }
}
