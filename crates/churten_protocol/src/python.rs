//! Messages about Python and binary modules.

use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub enum Request {}

#[derive(Serialize, Deserialize)]
pub enum Reply {}
