//! The browser viewer, embedded as static files.
