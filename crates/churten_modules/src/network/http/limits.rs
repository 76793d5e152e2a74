//! Bounds on what a server may send. Each is a row of `docs/limits.md`.
//!
//! An agent serves many tasks and lacks the controller's environment, so each request reads them from its own.

use std::fmt;

use crate::{Context, Failure};

#[derive(Clone, Copy)]
pub struct Limits {
    pub redirects: Limit,
    pub head_size: Limit,
    pub headers: Limit,
}

/// It is shown as the refusal of anything past it.
#[derive(Clone, Copy)]
pub struct Limit {
    pub max: usize,
    what: &'static str,
    setting: &'static str,
}

impl Limits {
    pub fn of(context: &Context) -> Result<Self, Failure> {
        let limit = |what, setting: &'static str, default| {
            let parse = |text: String| {
                text.trim().parse().map_err(|_| Failure::new(format!("{setting} is `{text}`, not a whole number")))
            };
            context.env_text(setting).map_or(Ok(default), parse).map(|max| Limit { max, what, setting })
        };
        Ok(Limits {
            redirects: limit("redirects of one HTTP request", "CHURTEN_MAX_HTTP_REDIRECTS", 10)?,
            head_size: limit("bytes in the head of an HTTP response", "CHURTEN_MAX_HTTP_HEAD", 1 << 20)?,
            headers: limit("headers in an HTTP response", "CHURTEN_MAX_HTTP_HEADERS", 200)?,
        })
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "more than {} {} (the limit is set by {})", self.max, self.what, self.setting)
    }
}
