//! The template language from the outside: against ansible-core's recorded answers, and on its own terms.

mod corpus;
mod harness;
mod limits;
mod messages;
mod properties;
mod replay;
mod templar;
