//! A thread for each request in flight, kept for the next one.

use std::io;
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex};

use crate::lock;

/// As much as a main thread has, since values and regular expressions recurse.
const STACK_SIZE: usize = 8 << 20;

type Closure = Box<dyn FnOnce() + Send>;

#[derive(Default)]
pub struct Workers {
    idle: Arc<Mutex<Vec<Sender<Closure>>>>,
}

impl Workers {
    pub fn run(&self, work: impl FnOnce() + Send + 'static) -> io::Result<()> {
        let idle = lock(&self.idle).pop();
        let worker = idle.map_or_else(|| self.hire(), Ok)?;
        worker.send(Box::new(work)).map_err(|_| io::ErrorKind::BrokenPipe.into())
    }

    fn hire(&self) -> io::Result<Sender<Closure>> {
        let (worker, queue) = mpsc::channel::<Closure>();
        let (idle, itself) = (self.idle.clone(), worker.clone());
        std::thread::Builder::new().stack_size(STACK_SIZE).spawn(move || {
            for work in queue {
                work();
                lock(&idle).push(itself.clone());
            }
        })?;
        Ok(worker)
    }
}
