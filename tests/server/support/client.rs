use std::io::{BufRead, BufReader};

use serde_json::{Value, json};

use super::{Node, PATIENCE, wait_until};

#[derive(Clone)]
pub struct Client {
    agent: ureq::Agent,
    url: String,
    headers: Vec<(&'static str, String)>,
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: http::HeaderMap,
    pub text: String,
    pub json: Value,
}

impl Client {
    pub fn new(url: &str) -> Self {
        let config = ureq::Agent::config_builder().http_status_as_error(false).proxy(None);
        let agent = config.timeout_recv_response(Some(PATIENCE)).timeout_recv_body(Some(PATIENCE)).build().into();
        Self { agent, url: url.into(), headers: Vec::new() }
    }

    pub fn with(&self, name: &'static str, value: &str) -> Self {
        let others = self.headers.iter().filter(|header| header.0 != name).cloned();
        Self { headers: others.chain([(name, value.into())]).collect(), ..self.clone() }
    }

    pub fn get(&self, path: &str) -> Reply {
        self.send("GET", path, b"").unwrap()
    }

    pub fn post(&self, path: &str, body: Value) -> Reply {
        self.send("POST", path, body.to_string().as_bytes()).unwrap()
    }

    pub fn put(&self, path: &str, body: Value) -> Reply {
        self.send("PUT", path, body.to_string().as_bytes()).unwrap()
    }

    pub fn delete(&self, path: &str) -> Reply {
        self.send("DELETE", path, b"").unwrap()
    }

    /// A header that it sends.
    pub fn header(&self, name: &str) -> &str {
        &self.headers.iter().find(|header| header.0 == name).unwrap().1
    }

    #[track_caller]
    pub fn join(&self, link: &str, name: &str, password: &str) -> Member {
        self.keep_cookie(self.post("/v1/members", json!({"link": link, "name": name, "password": password})))
    }

    #[track_caller]
    pub fn sign_in(&self, body: Value) -> Member {
        self.keep_cookie(self.post("/v1/session", body))
    }

    #[track_caller]
    fn keep_cookie(&self, reply: Reply) -> Member {
        assert_eq!(reply.status, 201, "{}", reply.text);
        let cookie = reply.headers["Set-Cookie"].to_str().unwrap().split(';').next().unwrap();
        Member { id: reply.json["id"].as_str().unwrap().into(), client: self.with("Cookie", cookie) }
    }

    pub fn send(&self, method: &str, path: &str, body: &[u8]) -> Result<Reply, ureq::Error> {
        let (head, mut body) = self.open(method, path, body)?.into_parts();
        let text = body.read_to_string()?;
        Ok(Reply {
            status: head.status.into(),
            headers: head.headers,
            json: serde_json::from_str(&text).unwrap_or_default(),
            text,
        })
    }

    /// The data of each `answer` event.
    pub fn events(&self, interview: &str) -> impl Iterator<Item = Value> + use<> {
        self.all_events(interview).filter(|(name, _)| name == "answer").map(|(_, data)| data)
    }

    /// The name and the data of each event.
    pub fn all_events(&self, interview: &str) -> impl Iterator<Item = (String, Value)> + use<> {
        let reply = self.open("GET", &format!("{interview}/events"), b"").unwrap();
        assert_eq!(reply.headers()["Content-Type"], "text/event-stream");
        let mut lines = BufReader::new(reply.into_body().into_reader()).lines().map(Result::unwrap);
        std::iter::from_fn(move || {
            let name = lines.find_map(|line| line.strip_prefix("event: ").map(String::from))?;
            Some((name, serde_json::from_str(lines.next()?.strip_prefix("data: ").unwrap()).unwrap()))
        })
    }

    fn open(&self, method: &str, path: &str, body: &[u8]) -> Result<http::Response<ureq::Body>, ureq::Error> {
        let request = http::Request::builder().method(method).uri(format!("{}{path}", self.url));
        let request = self.headers.iter().fold(request, |request, (name, value)| request.header(*name, value));
        if matches!(method, "GET" | "DELETE") {
            self.agent.run(request.body(())?)
        } else {
            self.agent.run(request.body(body)?)
        }
    }
}

impl Reply {
    #[track_caller]
    pub fn expect(self, status: u16) -> Value {
        assert_eq!(self.status, status, "{}", self.text);
        self.json
    }

    /// Checks that this is the problem document with `code`, and gives its detail.
    #[track_caller]
    pub fn refused(self, status: u16, code: &str) -> String {
        assert_eq!((self.status, &self.json["code"]), (status, &json!(code)), "{}", self.text);
        assert_eq!(self.headers["Content-Type"], "application/problem+json");
        assert_eq!(self.headers.contains_key("Retry-After"), matches!(status, 429 | 503));
        self.json["detail"].as_str().unwrap().into()
    }
}

/// An interview is named by its path throughout.
#[derive(Clone)]
pub struct Member {
    pub id: String,
    pub client: Client,
}

impl std::ops::Deref for Member {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}

impl Member {
    /// The same member, talking to another node.
    pub fn at(&self, node: &Node) -> Self {
        Self { id: self.id.clone(), client: Client { headers: self.headers.clone(), ..Client::new(&node.url) } }
    }

    pub fn start(&self, questions: u32) -> String {
        self.start_with(json!({"topic": "databases", "questions": questions}))
    }

    pub fn start_with(&self, body: Value) -> String {
        format!("/v1/interviews/{}", self.post("/v1/interviews", body).expect(201)["id"].as_str().unwrap())
    }

    pub fn answer(&self, interview: &str, n: u32, text: &str) -> Reply {
        self.put(&format!("{interview}/answers/{n}"), json!({"text": text}))
    }

    /// Skips, retakes or ends.
    pub fn act(&self, interview: &str, action: &str) -> Reply {
        self.send("POST", &format!("{interview}/{action}"), b"").unwrap()
    }

    /// Waits until the answer is no longer pending.
    pub fn result(&self, interview: &str, n: u32) -> Value {
        self.outcome(&format!("{interview}/answers/{n}"))
    }

    /// Waits until the job at `path` is no longer pending.
    pub fn outcome(&self, path: &str) -> Value {
        let mut status = Value::Null;
        wait_until("the answer has a result", || {
            let reply = self.get(&format!("{path}?wait=20"));
            status = if reply.status == 503 { json!({"state": "pending"}) } else { reply.expect(200) };
            status["state"] != "pending"
        });
        status
    }

    /// Answers, and waits for the result.
    #[track_caller]
    pub fn turn(&self, interview: &str, n: u32, text: &str) -> Value {
        self.answer(interview, n, text).expect(202);
        self.result(interview, n)
    }

    pub fn tokens(&self) -> i64 {
        self.get("/v1/me").expect(200)["tokens"].as_i64().unwrap()
    }
}
