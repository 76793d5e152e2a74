//! Reads any bytes as frames and as messages, as the controller and the agent do.
#![no_main]

use churten_protocol::{FrameReader, Reply, Request, decode};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let mut frames = FrameReader::new(data);
    while frames.read().is_ok() {}
    drop((decode::<Request>(data), decode::<Reply>(data)));
});
