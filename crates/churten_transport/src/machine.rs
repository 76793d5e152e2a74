//! What the routes to one machine know of each other.
//!
//! A machine may be reached as several users, under several names, and by `raw` commands that pass no agent. A change
//! that is made through one route may outdate the agents of the others, and may remove the user of another.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::link::lock;
use crate::route::Route;

#[derive(Default)]
pub(crate) struct Machine {
    /// How many times it may have been changed.
    changes: AtomicU64,
    routes: Mutex<Vec<Route>>,
}

impl Machine {
    pub fn changes(&self) -> u64 {
        self.changes.load(Ordering::SeqCst)
    }

    pub fn note_change(&self) {
        self.changes.fetch_add(1, Ordering::SeqCst);
    }

    pub fn add_route(&self, route: &Route) {
        let mut routes = lock(&self.routes);
        if !routes.contains(route) {
            routes.push(route.clone());
        }
    }

    pub fn routes_beside(&self, own: &Route) -> Vec<Route> {
        lock(&self.routes).iter().filter(|route| *route != own).cloned().collect()
    }
}
