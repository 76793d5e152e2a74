//! Python and binary modules.

use churten_protocol::python::{Reply, Request};

use crate::call::Call;

#[derive(Default)]
pub struct Server {}

impl Server {
    pub fn serve(&self, request: Request, _call: &Call) -> std::io::Result<Reply> {
        match request {}
    }

    pub fn shut_down(&self) {}
}
