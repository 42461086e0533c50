use std::fs::File;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use crossbeam_channel::{Receiver, Sender, bounded, unbounded};
use nix::sys::signal::Signal;
use serde_json::{Value, json};
use wait_timeout::ChildExt;

use crate::common::{signal, wait_until};
use crate::fake::{self, PATIENCE, Server};

pub const CHZZK: &str = "0123456789abcdef0123456789abcdef";

/// One test's platforms and directory.
pub struct Rig {
    pub twitch: Server,
    pub chzzk: Server,
    pub api: String,
    pub dir: tempfile::TempDir,
}

pub struct Viva {
    pub child: Child,
    pub lines: Receiver<String>,
}

/// A model that answers a call only when the test does.
pub struct Model {
    pub flags: String,
    pub calls: Receiver<Call>,
}

pub struct Call {
    pub request: Value,
    reply: Sender<Value>,
}

impl Rig {
    pub fn new() -> Self {
        Self::with_api(|url, _, _| fake::chzzk_lookup(url, Some("N1abCd")))
    }

    pub fn with_api(answer: impl Fn(&str, &str, &str) -> (u16, Value) + Send + Sync + 'static) -> Self {
        Self {
            twitch: Server::start(),
            chzzk: Server::start(),
            api: fake::api(answer),
            dir: tempfile::tempdir().unwrap(),
        }
    }

    /// Every host is one of this rig's.
    pub fn command(&self, flags: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_viva"));
        command.arg("chat").args(flags.split_whitespace()).current_dir(&self.dir).env_clear();
        command.env("VIVA_TWITCH_URL", self.twitch.url()).env("VIVA_CHZZK_CHAT_URL", self.chzzk.url());
        command.env("VIVA_TWITCH_AUTH_URL", &self.api).env("VIVA_CHZZK_API_URL", &self.api);
        command.envs([("VIVA_DATA_DIR", "data"), ("VIVA_SERVER_TIMEOUT", "60s"), ("VIVA_GRACE", "60s"), ("TZ", "UTC")]);
        command.env("VIVA_CLIENT_SECRET", "hush").stdout(Stdio::piped());
        command
    }

    pub fn start(&self, flags: &str) -> Viva {
        Viva::start(self.command(flags).env("VIVA_JSON", "1").stderr(self.log_file()))
    }

    /// The events of a replay of this recording, whose video begins at `EPOCH`.
    pub fn replay(&self, recording: &str, flags: &str) -> Vec<String> {
        self.write("chat.jsonl", recording);
        self.start(&format!("--replay chat.jsonl --quiet --stream-start 2027-01-15T08:00:00Z {flags}")).finish()
    }

    pub fn log_file(&self) -> File {
        File::options().append(true).create(true).open(self.dir.path().join("log")).unwrap()
    }

    pub fn wait_for_log(&self, needle: &str) {
        wait_until(&format!("the log says {needle}"), || self.read("log").contains(needle));
    }

    /// Runs to a failure, and gives what it said.
    pub fn refusal(&self, flags: &str) -> String {
        let output = self.command(flags).env("VIVA_DURATION", "60s").output().unwrap();
        assert!(!output.status.success(), "{flags}");
        String::from_utf8(output.stderr).unwrap()
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.dir.path().join(name)).unwrap()
    }

    pub fn write(&self, name: &str, text: &str) {
        std::fs::write(self.dir.path().join(name), text).unwrap();
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        // The test runner shows it if the test fails.
        print!("{}", std::fs::read_to_string(self.dir.path().join("log")).unwrap_or_default());
    }
}

impl Viva {
    pub fn start(command: &mut Command) -> Self {
        let mut child = command.spawn().unwrap();
        let (sender, lines) = unbounded();
        if let Some(output) = child.stdout.take().map(BufReader::new) {
            std::thread::spawn(move || output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        }
        Self { child, lines }
    }

    pub fn line(&self) -> String {
        self.lines.recv_timeout(PATIENCE).expect("another line of output")
    }

    /// The events of that kind, as they come.
    pub fn events(&self, kind: &str) -> impl Iterator<Item = Value> {
        let events = std::iter::repeat_with(|| serde_json::from_str::<Value>(&self.line()).unwrap());
        events.filter(move |event| event["event"] == kind)
    }

    pub fn next(&self, kind: &str) -> Value {
        self.events(kind).next().unwrap()
    }

    /// Presses Ctrl-C, and gives the lines not yet read.
    pub fn stop(self) -> Vec<String> {
        self.interrupt();
        self.finish()
    }

    pub fn interrupt(&self) {
        signal(self.child.id(), Signal::SIGINT);
    }

    /// Waits for a clean end, and gives the lines not yet read.
    pub fn finish(mut self) -> Vec<String> {
        assert!(self.child.wait_timeout(PATIENCE).unwrap().expect("an end").success());
        self.lines.iter().collect()
    }
}

impl Drop for Viva {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

pub fn events(lines: &[String], kind: &str) -> Vec<Value> {
    lines.iter().map(|line| serde_json::from_str::<Value>(line).unwrap()).filter(|it| it["event"] == kind).collect()
}

pub fn column(events: &[Value], key: &str) -> Value {
    events.iter().map(|event| event[key].clone()).collect()
}

impl Model {
    pub fn start() -> Self {
        let (sender, calls) = unbounded();
        let url = fake::api(move |_, _, body| {
            let (reply, answer) = bounded(1);
            let _ = sender.send(Call { request: serde_json::from_str(body).unwrap(), reply });
            fake::completion(&answer.recv().unwrap_or_default())
        });
        Self { flags: format!("--llm openai --llm-model test --llm-url {url}/v1"), calls }
    }

    pub fn call(&self) -> Call {
        self.calls.recv_timeout(PATIENCE).expect("a call")
    }
}

impl Call {
    /// What the prompt holds as data.
    pub fn data(&self) -> Value {
        serde_json::from_str(self.request["messages"][1]["content"].as_str().unwrap()).unwrap()
    }

    /// Replies with JSON that is no analysis and no answer.
    pub fn fail(self) {
        self.reply.send(json!({"mood": "glad"})).unwrap();
    }

    pub fn answer(self, text: &str) {
        let answer = json!({"mood": "glad", "topics": ["boss"], "questions": [], "summary": text, "answer": text});
        self.reply.send(answer).unwrap();
    }
}
