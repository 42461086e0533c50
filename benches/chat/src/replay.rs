//! Times the replay of a generated recording.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use jiff::Timestamp;
use serde_json::{Value, json};

use crate::client::{Process, Programs, Subject};
use crate::fake::EPOCH;
use crate::figures::Figures;
use crate::{Size, chatter};

/// The chat runs at five times its rate for this long, in the middle.
const BURST_SECONDS: u64 = 10;

pub struct Recording {
    file: String,
    title: String,
    burst: Timestamp,
}

pub fn generate(programs: &Programs, size: &Size, lines_a_second: u64) -> anyhow::Result<Recording> {
    let name = format!("chat-{lines_a_second}.jsonl");
    let mut file = BufWriter::new(File::create(programs.dir.path().join(&name))?);
    let (mut random, mut lines, middle) = (fastrand::Rng::with_seed(6), 0, size.recorded_seconds / 2);
    let time = |millis| Timestamp::from_millisecond((EPOCH + millis) as i64);
    for second in 0..size.recorded_seconds {
        let count = lines_a_second * if (middle..middle + BURST_SECONDS).contains(&second) { 5 } else { 1 };
        for n in 0..count {
            let ((user, text), at) = (chatter::line(&mut random), time(second * 1000 + n * 1000 / count)?);
            let line = json!({"event": "message", "channel": "twitch:demo", "at": at.to_string(), "user": user,
                "text": text, "id": format!("{lines:036}"), "user_id": user});
            writeln!(file, "{line}")?;
            lines += 1;
        }
    }
    file.flush()?;
    let title = format!("Replay of {} minutes, {lines} messages", size.recorded_seconds / 60);
    Ok(Recording { file: name, title, burst: time(middle * 1000)? })
}

/// With no model, and with every line, the highlights and the report written.
pub fn measure(programs: &Programs, recording: &Recording, out: &mut Figures) -> anyhow::Result<()> {
    let mut command = programs.viva_chat();
    command.args(["--replay", &recording.file, "--highlights", "best.json", "--report", "report.html"]);
    time(&mut command, &recording.title, Subject::Viva, out)?;
    let best: Value = serde_json::from_slice(&std::fs::read(programs.dir.path().join("best.json"))?)?;
    let [start, end] = ["start", "end"].map(|key| best[0][key].as_str().unwrap_or_default().parse::<Timestamp>());
    ensure!((start?..end?).contains(&recording.burst), "the replay's best highlight is not the burst");
    Ok(())
}

/// Runs it to its end, and adds its time and its memory.
pub fn time(command: &mut Command, title: &str, subject: Subject, out: &mut Figures) -> anyhow::Result<()> {
    let began = Instant::now();
    let (mut process, mut peak) = (Process(command.stdout(Stdio::null()).spawn()?), None);
    // The kernel's own figure for an ended child includes this process's memory from before the exec.
    while let Some(so_far) = process.peak_memory() {
        peak = Some(so_far);
        std::thread::sleep(Duration::from_millis(1));
    }
    ensure!(process.0.wait()?.success(), "{title}: {subject} failed");
    out.add(&format!("{title}: seconds"), subject, began.elapsed().as_secs_f64());
    out.add(&format!("{title}: peak memory, MiB"), subject, peak.context("no memory was read")?);
    Ok(())
}
