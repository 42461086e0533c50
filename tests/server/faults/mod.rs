//! Crashes, freezes and failing stores.
