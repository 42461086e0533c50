use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::{Arc, LazyLock};

use clap::{Args, FromArgMatches};
use crossbeam_channel::{Receiver, unbounded};
use serde_json::{Value, json};
use viva::bank::Bank;
use viva::graders::model::ModelGrader;
use viva::interview::{Case, NewInterview, Verdict};
use viva::llm::wire::Wire;
use viva::llm::{Client, Failure, Reply, Settings};
use viva::prompt::{Budget, Prompt, Schema};

pub const VERDICT: &str = r#"{"rank":"B","feedback":"좋아요 🙂 \"ok\"","next_question":"Why?"}"#;
pub const KEY: &str = "sk-private-key";
pub const ANSWER: &str = "my private answer";

pub static SCHEMA: LazyLock<Schema> = LazyLock::new(|| {
    let text = json!({"type": "string"});
    let rank = json!({"type": "string", "enum": ["A", "B"]});
    Schema::object("verdict", json!({"rank": rank, "feedback": text, "next_question": text}))
});

pub fn prompt() -> Prompt {
    Prompt { system: "Grade it.".into(), user: ANSWER.into(), schema: &SCHEMA }
}

pub fn verdict() -> Value {
    serde_json::from_str(VERDICT).unwrap()
}

/// From flags alone, whatever the environment holds.
pub fn settings(flags: &str) -> anyhow::Result<Settings> {
    let command = Settings::augment_args(clap::Command::new("viva")).mut_args(|arg| arg.env(None));
    let matches = command.try_get_matches_from(["viva"].into_iter().chain(flags.split_whitespace()))?;
    Ok(Settings::from_arg_matches(&matches)?)
}

/// A wire does no IO, so it is how the tests see what would go to a vendor's own host.
pub fn try_wire(flags: &str, variables: &[(&str, &str)]) -> anyhow::Result<Option<Wire>> {
    settings(flags)?.wire(&|name| variables.iter().find(|(key, _)| *key == name).map(|(_, value)| value.to_string()))
}

pub fn wire(flags: &str, variables: &[(&str, &str)]) -> Wire {
    try_wire(flags, variables).unwrap().unwrap()
}

pub fn client(provider: &str, url: &str, more_flags: &str) -> Client {
    let model = if more_flags.contains("--llm-model") { "" } else { "--llm-model m" };
    let flags = format!("--llm {provider} --llm-url {url} {model} {more_flags}");
    Client::new(wire(&flags, &[("VIVA_LLM_KEY", KEY)]), settings(&flags).unwrap().llm_timeout)
}

pub fn local() -> Wire {
    wire("--llm openai --llm-model m --llm-url http://127.0.0.1", &[])
}

/// What the grader makes of one reply to `answer`, with no IO. An error is the doubt for which it would ask again.
pub fn grade(answer: &str, content: &str) -> Result<Verdict, String> {
    static BANK: LazyLock<Bank> = LazyLock::new(|| Bank::load(&[]).unwrap());
    static GRADER: LazyLock<ModelGrader> =
        LazyLock::new(|| ModelGrader::new(client("openai", "http://127.0.0.1", ""), Budget::USUAL_CHARS));
    let interview = NewInterview { topic: Some("databases".into()), questions: Some(2), ..Default::default() };
    let case = Case::first(interview.plan(uuid::Uuid::nil(), &BANK, true).unwrap(), answer);
    let body = json!({"choices": [{"message": {"content": content}, "finish_reason": "stop"}]}).to_string();
    let outcome = GRADER.start(&case, &BANK).unwrap().decode(200, &Default::default(), body.as_bytes());
    outcome.map_err(|setback| {
        assert_eq!(setback.retry, viva::llm::wire::Retry::Reworded, "{content}");
        setback.failure.detail
    })
}

pub enum Step {
    Send(String),
    SendAndClose(String),
    /// Says nothing until the client leaves.
    Hang,
}

pub fn raw(status: u16, headers: &str, body: &str) -> String {
    format!("HTTP/1.1 {status} X\r\n{headers}Content-Length: {}\r\n\r\n{body}", body.len())
}

pub fn reply(status: u16, body: Value) -> Step {
    Step::Send(raw(status, "", &body.to_string()))
}

pub fn completion(content: impl Into<Value>, finish_reason: &str) -> Step {
    reply(200, json!({"choices": [{"message": {"content": content.into()}, "finish_reason": finish_reason}]}))
}

pub fn good() -> Step {
    completion(VERDICT, "stop")
}

pub struct Seen {
    pub connection: usize,
    pub path: String,
    pub body: Value,
}

/// A server that answers each request with its next step, and any further one with a 418.
pub struct Script {
    pub url: String,
    seen: Receiver<Seen>,
}

trait Socket: Read + Write {}
impl<T: Read + Write> Socket for T {}

impl Script {
    pub fn new(steps: impl IntoIterator<Item = Step>) -> Self {
        Self::with_tls(None, steps)
    }

    pub fn with_tls(tls: Option<Arc<rustls::ServerConfig>>, steps: impl IntoIterator<Item = Step>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http{}://{}", if tls.is_some() { "s" } else { "" }, listener.local_addr().unwrap());
        let mut steps = Vec::from_iter(steps).into_iter();
        let (report, seen) = unbounded();
        std::thread::spawn(move || {
            for (connection, socket) in listener.incoming().flatten().enumerate() {
                let mut socket = BufReader::<Box<dyn Socket>>::new(match tls.clone() {
                    Some(tls) => {
                        Box::new(rustls::StreamOwned::new(rustls::ServerConnection::new(tls).unwrap(), socket))
                    }
                    None => Box::new(socket),
                });
                while let Some((line, body)) = read_message(&mut socket) {
                    let _ = report.send(Seen { connection, path: line.split(' ').nth(1).unwrap().into(), body });
                    let step = steps.next().unwrap_or_else(|| reply(418, json!({})));
                    if let Step::Send(text) | Step::SendAndClose(text) = &step {
                        let _ = socket.get_mut().write_all(text.as_bytes());
                    }
                    if matches!(step, Step::SendAndClose(_)) {
                        break;
                    }
                }
            }
        });
        Self { url, seen }
    }

    /// The requests since the last look.
    pub fn seen(&self) -> Vec<Seen> {
        self.seen.try_iter().collect()
    }
}

/// The first line and the JSON body of a request or a response.
pub fn read_message(socket: &mut impl BufRead) -> Option<(String, Value)> {
    let head: Vec<_> = socket.lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let length = head.iter().find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok())?;
    let mut body = vec![0; length];
    socket.read_exact(&mut body).ok()?;
    Some((head[0].clone(), serde_json::from_slice(&body).unwrap()))
}

/// One call to a scripted OpenAI server, and how many requests it took.
pub fn ask(steps: impl IntoIterator<Item = Step>) -> (Result<Reply, Failure>, usize) {
    let script = Script::new(steps);
    (client("openai", &script.url, "").ask(&prompt()), script.seen().len())
}
