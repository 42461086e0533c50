//! Times the reading of each tool's log, and Python's `json.load` of TwitchDownloader's.

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::process::Command;

use anyhow::ensure;
use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::Value;

use crate::client::{Programs, Subject};
use crate::figures::Figures;
use crate::writers::{Said, TWITCH_DOWNLOADER, WRITERS, Writer};
use crate::{Size, chatter, replay};

const LINES_A_SECOND: u64 = 5;
const PYTHON: &str = "import json; json.load(open('log', encoding='utf-8'))";

/// One file at a time, since together they would take gigabytes.
pub fn measure(programs: &Programs, size: &Size, rounds: u16, out: &mut Figures) -> anyhow::Result<()> {
    let create = || File::create(programs.dir.path().join("log")).map(BufWriter::new);
    let has_python = Command::new("python3").arg("--version").output().is_ok_and(|it| it.status.success());
    let mut time = |name: &str, lines: u64, beside_python: bool| {
        let title =
            format!("{name}, {lines} lines, {:.1} MB", programs.dir.path().join("log").metadata()?.len() as f64 / 1e6);
        for _ in 0..rounds {
            let mut viva = programs.viva_chat();
            viva.args(["--replay", "log", "--quiet", "--highlights", "best.json", "--report", "report.html"]);
            replay::time(&mut viva, &title, Subject::Viva, out)?;
            let best: Value = serde_json::from_slice(&std::fs::read(programs.dir.path().join("best.json"))?)?;
            let report = std::fs::read_to_string(programs.dir.path().join("report.html"))?;
            ensure!(report.contains(&format!("Messages: {lines} ")), "{title}: not every line was read");
            ensure!(best[0]["samples"][0]["text"] == "clip it", "{title}: the best highlight is not the burst");
            if beside_python && has_python {
                replay::time(programs.command("python3").args(["-c", PYTHON]), &title, Subject::Python, out)?;
            }
        }
        Ok(())
    };
    for &lines in size.log_lines {
        for writer in &WRITERS {
            write(writer, lines, &mut create()?)?;
            time(writer.name, lines, writer.name == TWITCH_DOWNLOADER.name)?;
        }
        let mut gzipped = BufWriter::new(GzEncoder::new(create()?, Compression::default()));
        write(&TWITCH_DOWNLOADER, lines, &mut gzipped)?;
        drop(gzipped);
        time("TwitchDownloader gzipped", lines, false)?;
    }
    // The images come first here, so that they cannot be left unread.
    let mut file = create()?;
    file.write_all(br#"{"embeddedData":{"thirdParty":[{"data":""#)?;
    io::copy(&mut io::repeat(b'A').take(size.image_bytes), &mut file)?;
    write(&Writer { frame: [r#""}]},"comments":["#, ",", "]}"], ..TWITCH_DOWNLOADER }, size.log_lines[0], &mut file)?;
    time("TwitchDownloader with images", size.log_lines[0], false)
}

/// Two hundred lines in the middle come at once, and ask for a clip.
fn write(writer: &Writer, lines: u64, file: &mut impl Write) -> io::Result<()> {
    let (mut random, burst) = (fastrand::Rng::with_seed(6), lines / 2..lines / 2 + 200);
    let said = |n: u64| {
        let (user, text) = chatter::line(&mut random);
        let millis = (n - (n.clamp(burst.start, burst.end) - burst.start)) * 1000 / LINES_A_SECOND;
        Said { millis, user, text: if burst.contains(&n) { "clip it".into() } else { text } }
    };
    writer.write(file, (0..lines).map(said))?;
    file.flush()
}
