//! The modules that fetch things over the network.

mod body;
pub(crate) mod get_url;
pub(crate) mod git;
pub mod http;
mod media_types;
mod resolve;
pub(crate) mod uri;

pub use http::download;
pub use resolve::resolve;
