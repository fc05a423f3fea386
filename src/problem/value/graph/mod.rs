//! Graphs that keep a promise. Apart from their notation, the nodes are numbered from 0.

mod construct;
mod notation;
mod promise;
mod removal;

pub use construct::{Plan, edges, parents};
pub use notation::{Graph, GraphForm, Nodes};
pub use promise::Promises;
pub use removal::{merged_into, renumbered};
