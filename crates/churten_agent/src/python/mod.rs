//! Python and binary modules.

use churten_protocol::python::{Reply, Request};

use crate::call::Call;

#[derive(Default)]
pub struct Server {}

impl Server {
    pub fn serve(&self, _request: Request, _call: &Call) -> std::io::Result<Reply> {
        Err(std::io::Error::other("This agent cannot run Python modules."))
    }

    pub fn shut_down(&self) {}
}
