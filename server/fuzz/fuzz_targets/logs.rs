//! Any bytes as another logger's file.

#![no_main]

use blockgauge::testing::play_log;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    // A file gives at least one step, or an error.
    if let Ok(moments) = play_log(file.path()) {
        assert!(!moments.is_empty() && moments.is_sorted());
    }
});
