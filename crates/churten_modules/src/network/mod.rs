//! The modules that fetch things over the network.

mod resolve;

pub use resolve::resolve;
