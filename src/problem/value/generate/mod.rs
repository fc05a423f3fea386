//! Draws random inputs that keep the constraints.

pub mod enumerate;
pub mod inputs;
pub mod pattern;
pub mod rng;
pub mod style;
pub mod values;
