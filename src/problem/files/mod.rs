//! Where a problem's files are, and which files it needs.

pub mod archive;
pub mod folder;
pub mod owned_files;
pub mod unpack;
