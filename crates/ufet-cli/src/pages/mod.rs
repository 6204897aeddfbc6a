//! Pages that need no network. Users' text reaches them through askama's escaping alone, and their
//! scripts read it from the document, never from a script tag.

pub mod document;
pub mod domains;
pub mod report;
