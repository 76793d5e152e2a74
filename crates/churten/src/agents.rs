//! The agents that `build.rs` put into this binary.

use churten_transport::Image;

pub static IMAGES: &[Image] = include!(concat!(env!("OUT_DIR"), "/images.rs"));
