use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::{Value, json};
use viva::http::{self, Front, Request, Responder, Response, Server, Stream};

use super::wait_until;

/// An OpenAI-compatible provider that a test can script and watch.
pub struct Model {
    pub url: String,
    state: Arc<State>,
    server: Option<Server>,
}

#[derive(Clone, Default)]
pub enum Behaviour {
    /// Rank B, with the answer quoted in the feedback.
    #[default]
    Grade,
    /// Keeps each call waiting until the behaviour changes.
    Hold,
    /// Like `Hold`, but a call that streams has first sent its text as far as the answer that it quotes.
    Begin,
    /// Ends each stream that has begun, without a stop reason.
    Cut,
    /// This is the message's content.
    Say(String),
    /// This status, with the answer quoted in the error.
    Fail(u16),
}

#[derive(Default)]
struct State(Mutex<Calls>);

#[derive(Default)]
struct Calls {
    behaviour: Behaviour,
    seen: Vec<Value>,
    held: Vec<(Value, Responder)>,
    /// With the rest of each one's text.
    begun: Vec<(Stream, String)>,
}

impl Model {
    pub fn start() -> Self {
        let listener = http::listen(([127, 0, 0, 1], 0).into()).unwrap();
        let (url, state) = (format!("http://{}/v1", listener.local_addr().unwrap()), Arc::<State>::default());
        let settings =
            http::Settings { front: Some(Front::Poller), queue_timeout: super::PATIENCE, ..Default::default() };
        let server = Server::start(listener, &settings, settings.pool(), Arc::default(), state.clone()).unwrap();
        Self { url, state, server: Some(server) }
    }

    /// Applies to the calls that are held, too.
    pub fn behave(&self, behaviour: Behaviour) {
        let mut calls = self.state.0.lock();
        calls.behaviour = behaviour;
        for (stream, rest) in std::mem::take(&mut calls.begun) {
            if !matches!(calls.behaviour, Behaviour::Cut) {
                stream.write(&event(&rest, Some("stop")));
            }
        }
        for (call, responder) in std::mem::take(&mut calls.held) {
            calls.answer(call, responder);
        }
    }

    /// The body of each call so far.
    pub fn calls(&self) -> Vec<Value> {
        self.state.0.lock().seen.clone()
    }

    #[track_caller]
    pub fn wait_for_calls(&self, count: usize) {
        wait_until("the model has had its calls", || self.state.0.lock().seen.len() >= count);
    }

    /// How many calls that are held, or have begun, still have a client.
    pub fn open_calls(&self) -> usize {
        let calls = self.state.0.lock();
        let held = calls.held.iter().filter(|(_, responder)| !responder.has_left());
        held.count() + calls.begun.iter().filter(|(stream, _)| stream.write(b":\n\n")).count()
    }

    /// What a call says of the interview.
    pub fn record(call: &Value) -> Value {
        serde_json::from_str(call["messages"][1]["content"].as_str().unwrap()).unwrap()
    }
}

impl Calls {
    fn answer(&mut self, call: Value, responder: Responder) {
        let record = Model::record(&call);
        let answer = record["answer"].as_str().unwrap_or_default();
        let content = match &self.behaviour {
            Behaviour::Hold | Behaviour::Cut => return self.held.push((call, responder)),
            Behaviour::Begin if call["stream"] != true => return self.held.push((call, responder)),
            Behaviour::Fail(status) => {
                let error = json!({"error": {"message": format!("provider's complaint about {answer}")}});
                return responder.send(Response::json(*status, &error).with_header("Retry-After", "0"));
            }
            Behaviour::Say(content) => content.clone(),
            Behaviour::Grade | Behaviour::Begin => json!({
                "rank": "B",
                "feedback": format!("On: {answer}"),
                "strengths": ["Clear"],
                "gaps": ["No example"],
                "strong_answer": "A strong answer",
                "next_question": format!("Follow-up {}?", record["earlier"].as_array().unwrap().len() + 1),
                "next_question_hint": "The model's hint",
                "summary": "The model's summary",
                "reply": format!("About: {}", record["remark"].as_str().unwrap_or_default()),
                "question": format!("Written {}?", record["earlier"].as_array().unwrap().len() + 1),
                "hint": "The written hint",
            })
            .to_string(),
        };
        if matches!(self.behaviour, Behaviour::Begin) {
            let lead = if record["remark"].is_string() { "About: " } else { "On: " };
            let (start, rest) = content.split_at(content.find(lead).unwrap() + lead.len());
            let stream = responder.stream(Response::new(200, "text/event-stream", event(start, None)));
            return self.begun.push((stream, rest.into()));
        }
        let choice = json!({"finish_reason": "stop", "message": {"role": "assistant", "content": content}});
        let usage = json!({"prompt_tokens": 100, "completion_tokens": 10});
        responder.send(Response::json(200, &json!({"choices": [choice], "usage": usage})));
    }
}

fn event(text: &str, stop: Option<&str>) -> Vec<u8> {
    format!("data: {}\n\n", json!({"choices": [{"delta": {"content": text}, "finish_reason": stop}]})).into()
}

impl http::Handler for State {
    fn handle(&self, request: Request, responder: Responder) {
        let (call, mut calls) = (serde_json::from_slice::<Value>(&request.body).unwrap(), self.0.lock());
        calls.seen.push(call.clone());
        calls.answer(call, responder);
    }

    fn body_limit(&self, _path: &str) -> usize {
        16 << 20
    }
}

impl Drop for Model {
    fn drop(&mut self) {
        self.server.take().into_iter().for_each(|server| server.stop(Duration::ZERO));
    }
}
