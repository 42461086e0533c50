//! The clients under test, as processes.

use std::fmt;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use anyhow::{Context, ensure};
use serde_json::json;

use crate::fake::{self, Peer, Server};

#[derive(Clone, Copy, PartialEq)]
pub enum Subject {
    Viva,
    VivaOnChzzk,
    Inline,
    Tmi,
    Python,
}

pub struct Programs {
    viva: PathBuf,
    pub dir: tempfile::TempDir,
}

/// Dropping it kills it.
pub struct Process(pub Child);

/// A client that has joined the fake's chat.
pub struct Client {
    pub process: Process,
    pub peer: Peer,
    printed: Arc<AtomicU64>,
    calls: Arc<AtomicU64>,
}

impl Programs {
    pub fn new(viva: PathBuf) -> anyhow::Result<Self> {
        let viva = viva.canonicalize().with_context(|| format!("cannot find {}", viva.display()))?;
        Ok(Self { viva, dir: tempfile::tempdir()? })
    }

    pub fn install_tmi(&self) -> anyhow::Result<()> {
        let dir = &self.dir;
        for name in ["package.json", "package-lock.json", "tmi.js"] {
            std::fs::copy(Path::new(env!("CARGO_MANIFEST_DIR")).join(name), dir.path().join(name))?;
        }
        let npm = Command::new("npm").args(["ci", "--ignore-scripts", "--no-audit"]).current_dir(dir).output();
        let npm = npm.context("cannot run npm, which installs tmi.js")?;
        ensure!(npm.status.success(), "cannot install tmi.js: {}", String::from_utf8_lossy(&npm.stderr));
        Ok(())
    }

    /// It has none of the caller's settings, keys or proxies.
    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(&self.dir).env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        command.env("RUST_LOG", "error").stdin(Stdio::null());
        command
    }

    pub fn viva_chat(&self) -> Command {
        let mut command = self.command(&self.viva);
        command.args(["chat", "--json"]);
        command
    }
}

impl Client {
    /// It calls the model once a `window`, and the model answers after `call`.
    pub fn start(programs: &Programs, subject: Subject, window: Duration, call: Duration) -> anyhow::Result<Self> {
        let (server, calls) = (Server::start(), Arc::<AtomicU64>::default());
        let counted = calls.clone();
        let api = fake::api(move |url, _, _| {
            if !url.starts_with("/v1/") {
                return fake::chzzk_lookup(url, Some("N1abCd"));
            }
            counted.fetch_add(1, Relaxed);
            std::thread::sleep(call);
            fake::completion(&json!({"mood": "glad", "topics": [], "questions": [], "summary": "A boss fight."}))
        });
        let (socket, millis) = (server.url(), window.as_millis());
        let shared =
            format!("--twitch-url {socket} --window {millis}ms --llm openai --llm-model bench --llm-url {api}/v1");
        let viva = format!("{shared} --chzzk-chat-url {socket} --chzzk-api-url {api} --calls-per-minute 600");
        let (mut command, flags) = match subject {
            Subject::Viva => (programs.viva_chat(), format!("twitch:demo {viva}")),
            Subject::VivaOnChzzk => (programs.viva_chat(), format!("chzzk:{:032} {viva}", 0)),
            Subject::Inline => (programs.command(std::env::current_exe()?), format!("inline {shared}")),
            Subject::Tmi => (programs.command("node"), format!("tmi.js {socket} {api}/v1 {millis}")),
            Subject::Python => anyhow::bail!("Python only loads files here"),
        };
        let mut process = Process(command.args(flags.split(' ')).stdout(Stdio::piped()).spawn()?);
        let printed = count_messages(process.0.stdout.take().context("no output")?);
        let peer = server.accept();
        let peer = if subject == Subject::VivaOnChzzk { peer.chzzk("N1abCd") } else { peer.twitch() };
        Ok(Self { process, peer, printed, calls })
    }

    pub fn printed(&self) -> u64 {
        self.printed.load(Relaxed)
    }

    pub fn calls(&self) -> u64 {
        self.calls.load(Relaxed)
    }
}

fn count_messages(output: std::process::ChildStdout) -> Arc<AtomicU64> {
    let count = Arc::<AtomicU64>::default();
    let shared = count.clone();
    std::thread::spawn(move || {
        let (mut output, mut line) = (BufReader::with_capacity(64 << 10, output), Vec::new());
        while output.read_until(b'\n', &mut line).is_ok_and(|length| length > 0) {
            shared.fetch_add(line.starts_with(br#"{"event":"message""#).into(), Relaxed);
            line.clear();
        }
    });
    count
}

impl Process {
    /// The most resident memory that it has had so far, in MiB. None once it has ended.
    pub fn peak_memory(&self) -> Option<f64> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.0.id())).ok()?;
        let kib: f64 = status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse().ok()?;
        Some(kib / 1024.0)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Viva => "viva",
            Self::VivaOnChzzk => "viva on CHZZK",
            Self::Inline => "model on the IO thread",
            Self::Tmi => "tmi.js",
            Self::Python => "Python's json.load",
        })
    }
}
