//! The pages for instructors and assistants. They are in English only.

pub mod announcements;
mod assignment_fields;
pub mod assignment_form;
pub mod catalogue;
pub mod changes;
pub mod comments;
mod downloads;
pub mod exports;
mod extensions;
pub(super) mod fields;
pub mod gradebook;
pub mod last_draft;
pub mod lms;
pub mod lms_setup;
pub mod marking;
pub mod marking_queue;
mod paging;
pub mod people;
pub mod previews;
pub mod roster;
mod selection;
pub mod settings;
pub mod single_sign_on;
pub mod student;
