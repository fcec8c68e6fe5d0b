//! However Callsheet or an agent ends, no process is left behind and none is waited for in vain.

use std::process::Command;
use std::time::{Duration, Instant};

pub fn wait_until(condition: impl Fn() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(
            started.elapsed() < Duration::from_secs(30),
            "it never happened"
        );
        std::thread::sleep(Duration::from_millis(20));
    }
}

pub fn send(signal: &str, process: u32) {
    let kill = format!("kill -s {signal} {process}");
    assert!(
        Command::new("sh")
            .args(["-c", &kill])
            .status()
            .unwrap()
            .success()
    );
}
