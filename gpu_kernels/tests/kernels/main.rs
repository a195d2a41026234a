//! Every kernel against the core, word for word, at the presets' own sizes.

mod decrypt;
mod encrypt;
mod keys;
mod support;
mod transform;
