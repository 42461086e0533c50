//! A member who answers questions through the API.

use std::sync::LazyLock;
use std::time::{Duration, Instant};

use futures_util::future::try_join_all;
use serde::Deserialize;
use serde_json::json;
use tokio::time::sleep;
use viva::text::{prefix, printable};

use super::{Client, Connection, Miss, within};

const QUESTIONS: u32 = 5;
const ENROLLING_LANES: usize = 32;

const TEXT: &str = "An index is a sorted copy of some columns, usually a B-tree, so a look-up reads a few pages instead of \
    the whole table. It costs space, and every insert or update has to change it too, which also means more \
    write-ahead log. I would add one for a selective filter or a join key, check the plan with EXPLAIN ANALYZE, \
    and drop it again if the statistics show that nothing uses it.";
static ANSWER: LazyLock<String> = LazyLock::new(|| json!({ "text": TEXT }).to_string());
static STREAMED_ANSWER: LazyLock<String> = LazyLock::new(|| json!({ "text": TEXT, "stream": true }).to_string());

pub struct Member<'a> {
    client: &'a Client,
    id: String,
    authorization: String,
    interview: String,
    question: u32,
}

#[derive(Deserialize)]
struct Created {
    id: String,
    #[serde(default)]
    access_token: String,
}

#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Pending,
    Completed,
    Failed,
}

impl State {
    pub fn of(status: &[u8]) -> Result<Self, Miss> {
        #[derive(Deserialize)]
        struct Status {
            state: State,
            rank: Option<char>,
        }
        match decode(status)? {
            Status { state: Self::Completed, rank: None } => Err(Miss::Wrong("a completed answer has no rank".into())),
            Status { state, .. } => Ok(state),
        }
    }
}

/// Makes `count` members, each at the first question of an interview.
pub async fn enrol<'a>(client: &'a Client, admin_key: &str, count: usize) -> Result<Vec<Member<'a>>, Miss> {
    let headers = format!("Authorization: Bearer {admin_key}\r\nContent-Type: application/json\r\n");
    let request = client.request("POST", "/v1/admin/members", &headers, r#"{"name":"Benchmark","tokens":1000000}"#);
    let lanes = (0..ENROLLING_LANES).map(async |lane| {
        let (mut connection, mut members) = (client.connection(), Vec::new());
        for _ in (lane..count).step_by(ENROLLING_LANES) {
            let enrolling = async {
                let Created { id, access_token } = decode(insist(&mut connection, &request).await?)?;
                let authorization = format!("Authorization: Bearer {access_token}\r\n");
                let mut member = Member { client, id, authorization, interview: String::new(), question: 1 };
                member.start_interview(&mut connection).await.map(|()| member)
            };
            members.push(within(Instant::now(), Duration::from_secs(60), enrolling).await?);
        }
        Ok::<_, Miss>(members)
    });
    Ok(try_join_all(lanes).await?.into_iter().flatten().collect())
}

impl Member<'_> {
    pub fn me_request(&self) -> Vec<u8> {
        self.get("/v1/me")
    }

    pub fn status_request(&self, query: &str) -> Vec<u8> {
        self.get(&format!("{}{query}", self.answer_path()))
    }

    /// Opens the interview's event stream.
    pub async fn listen(&self, connection: &mut Connection<'_>) -> Result<(), Miss> {
        match connection.begin(&self.get(&format!("/v1/interviews/{}/events", self.interview))).await {
            Ok(()) if connection.is_event_stream => Ok(()),
            Ok(()) | Err(Miss::Unsupported(_)) => Err(Miss::Unsupported("the server has no event stream".into())),
            miss => miss,
        }
    }

    pub async fn delete_interview(&self, connection: &mut Connection<'_>) -> Result<(), Miss> {
        let path = format!("/v1/interviews/{}", self.interview);
        insist(connection, &self.client.request("DELETE", &path, &self.authorization, "")).await.map(drop)
    }

    /// Sends a ready-made [`Self::me_request`], and checks that the reply is about this member.
    pub async fn read_me(&self, connection: &mut Connection<'_>, request: &[u8]) -> Result<(), Miss> {
        let found = memchr::memmem::find(connection.call(request).await?, self.id.as_bytes());
        found.map(drop).ok_or_else(|| Miss::Wrong("/v1/me lacks the member's id".into()))
    }

    pub async fn submit(&mut self, connection: &mut Connection<'_>) -> Result<State, Miss> {
        self.send_answer(connection, &ANSWER).await
    }

    /// The feedback then comes on the event stream as it is written.
    pub async fn submit_streamed(&mut self, connection: &mut Connection<'_>) -> Result<State, Miss> {
        self.send_answer(connection, &STREAMED_ANSWER).await
    }

    /// Long-polls an answer that was last seen in `state` until it is graded. Returns how many requests that took.
    pub async fn result(&mut self, connection: &mut Connection<'_>, mut state: State) -> Result<u32, Miss> {
        let (request, mut requests) = (self.status_request("?wait=25"), 0);
        while state == State::Pending {
            if requests > 0 {
                // A server that refuses to wait must not be flooded.
                sleep(Duration::from_millis(100)).await;
            }
            requests += 1;
            state = poll(connection, &request).await?;
        }
        self.settle(state).map(|()| requests)
    }

    /// Moves on to the next question if the answer was graded.
    pub fn settle(&mut self, state: State) -> Result<(), Miss> {
        if state != State::Completed {
            return Err(Miss::Failed);
        }
        self.question += 1;
        Ok(())
    }

    pub async fn turn(&mut self, connection: &mut Connection<'_>) -> Result<(), Miss> {
        let state = self.submit(connection).await?;
        self.result(connection, state).await.map(drop)
    }

    /// Starts a new interview first if the last one is finished.
    async fn send_answer(&mut self, connection: &mut Connection<'_>, body: &str) -> Result<State, Miss> {
        if self.question > QUESTIONS {
            self.start_interview(connection).await?;
        }
        State::of(connection.call(&self.with_body("PUT", &self.answer_path(), body)).await?)
    }

    async fn start_interview(&mut self, connection: &mut Connection<'_>) -> Result<(), Miss> {
        let body = format!(r#"{{"topic":"databases","questions":{QUESTIONS}}}"#);
        let created: Created = decode(insist(connection, &self.with_body("POST", "/v1/interviews", &body)).await?)?;
        (self.interview, self.question) = (created.id, 1);
        Ok(())
    }

    fn answer_path(&self) -> String {
        format!("/v1/interviews/{}/answers/{}", self.interview, self.question)
    }

    fn get(&self, path: &str) -> Vec<u8> {
        self.client.request("GET", path, &self.authorization, "")
    }

    fn with_body(&self, method: &str, path: &str, body: &str) -> Vec<u8> {
        self.client.request(method, path, &format!("{}Content-Type: application/json\r\n", self.authorization), body)
    }
}

/// A refused poll says nothing of the answer, which is still pending as far as the client knows.
pub async fn poll(connection: &mut Connection<'_>, request: &[u8]) -> Result<State, Miss> {
    match connection.call(request).await {
        Err(Miss::Refused) => Ok(State::Pending),
        reply => State::of(reply?),
    }
}

/// Repeats a refused request. The caller bounds the time.
async fn insist<'c>(connection: &'c mut Connection<'_>, request: &[u8]) -> Result<&'c [u8], Miss> {
    loop {
        match connection.call(request).await.map(drop) {
            Err(Miss::Refused) => sleep(Duration::from_millis(100)).await,
            outcome => return outcome.map(|()| connection.body.as_slice()),
        }
    }
}

fn decode<T: serde::de::DeserializeOwned>(body: &[u8]) -> Result<T, Miss> {
    serde_json::from_slice(body).map_err(|error| {
        Miss::Wrong(printable(&format!("{error}, in the reply {}", prefix(&String::from_utf8_lossy(body), 200))))
    })
}
