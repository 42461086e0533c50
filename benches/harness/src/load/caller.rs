//! Whoever makes a server call the model: a member in an interview, or a sender of a request file's requests.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::interview::{Member, State};
use super::request_file::RequestFile;
use super::{Client, Connection, Miss};

static STATE: LazyLock<Finder> = LazyLock::new(|| Finder::new(r#""state""#));

pub enum Caller<'a> {
    Member(Member<'a>),
    File(&'a Client, &'a RequestFile),
}

impl<'a> Caller<'a> {
    /// A request that needs no model.
    pub async fn light(&self, connection: &mut Connection<'_>) -> Result<(), Miss> {
        match self {
            Self::Member(member) => member.read_me(connection, &member.me_request()).await,
            Self::File(client, file) => connection.call(&file.light.next(client)).await.map(drop),
        }
    }

    /// The reply to a file's request is its result.
    pub async fn submit(&mut self, connection: &mut Connection<'_>) -> Result<State, Miss> {
        match self {
            Self::Member(member) => member.submit(connection).await,
            Self::File(client, file) => connection.call(&file.slow.next(client)).await.map(|_| State::Completed),
        }
    }

    /// Leaves the result in the connection's body.
    pub async fn result(&mut self, connection: &mut Connection<'_>, state: State) -> Result<(), Miss> {
        match self {
            Self::Member(member) => member.result(connection, state).await.map(drop),
            Self::File(..) => Ok(()),
        }
    }

    pub async fn turn(&mut self, connection: &mut Connection<'_>) -> Result<(), Miss> {
        let state = self.submit(connection).await?;
        self.result(connection, state).await
    }

    /// What comes before [`Self::ask_for_text`], and is not timed.
    pub async fn listen(&self, stream: &mut Connection<'_>) -> Result<(), Miss> {
        match self {
            Self::Member(member) => member.listen(stream).await,
            Self::File(..) => Ok(()),
        }
    }

    /// After this, the model's text comes in the body of `stream`.
    pub async fn ask_for_text(&mut self, stream: &mut Connection<'_>, other: &mut Connection<'_>) -> Result<(), Miss> {
        match self {
            Self::Member(member) => member.submit_streamed(other).await.map(drop),
            Self::File(client, file) => {
                stream.begin(&file.stream.as_ref().expect("the options were checked").next(client)).await
            }
        }
    }

    /// Whether these whole lines of the stream say that the text is over. A file's reply just ends.
    pub fn is_told_of_end(&self, lines: &[u8]) -> Result<bool, Miss> {
        if matches!(self, Self::File(..)) || STATE.find(lines).is_none() {
            return Ok(false);
        }
        let events = lines.split(|&byte| byte == b'\n').filter_map(|line| line.strip_prefix(b"data:"));
        match events.rev().find(|event| STATE.find(event).is_some()).map(State::of).transpose()? {
            Some(State::Failed) => Err(Miss::Failed),
            state => Ok(state == Some(State::Completed)),
        }
    }

    /// A member's answer outlives its stream, so the interview is deleted. A file's request is hung up on.
    pub async fn cancel(&self, stream: &mut Connection<'a>, other: &mut Connection<'_>) -> Result<(), Miss> {
        match self {
            Self::Member(member) => member.delete_interview(other).await?,
            Self::File(client, _) => *stream = client.connection(),
        }
        Ok(())
    }
}
