//! What every test rig needs.

#![allow(dead_code, reason = "no rig needs all of it")]

use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, kill};

/// Far above any wait that a working program needs, even on a loaded machine.
pub const PATIENCE: Duration = Duration::from_secs(240);

#[track_caller]
pub fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    let (started, mut pause) = (Instant::now(), Duration::from_millis(2));
    while !condition() {
        assert!(started.elapsed() < PATIENCE, "gave up waiting until {what}");
        std::thread::sleep(pause);
        pause = (pause * 2).min(Duration::from_millis(50));
    }
}

pub fn try_signal(pid: u32, signal: Signal) -> nix::Result<()> {
    kill(nix::unistd::Pid::from_raw(pid.cast_signed()), signal)
}

#[track_caller]
pub fn signal(pid: u32, signal: Signal) {
    try_signal(pid, signal).unwrap();
}

pub fn reserve_port() -> u16 {
    viva::local::reserve_address().unwrap().port()
}
