//! A kept-alive HTTP/1.1 connection that sends ready-made bytes.

use std::io::{self, ErrorKind};

use nix::errno::Errno;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use super::{Client, Miss};

const REPLY_LIMIT: usize = 16 << 20;

pub struct Connection<'a> {
    client: &'a Client,
    stream: Option<TcpStream>,
    unread: Vec<u8>,
    rest: Framing,
    closing: bool,
    /// As much of the latest reply's body as has been read.
    pub body: Vec<u8>,
    pub is_event_stream: bool,
    pub times_opened: u32,
}

#[derive(Clone, Copy, PartialEq)]
enum Framing {
    Done,
    Length(usize),
    Chunked,
    UntilClose,
}

impl<'a> Connection<'a> {
    pub(super) fn new(client: &'a Client) -> Self {
        let (unread, body) = Default::default();
        Self {
            client,
            stream: None,
            unread,
            rest: Framing::Done,
            closing: false,
            body,
            is_event_stream: false,
            times_opened: 0,
        }
    }

    /// Reads a whole reply, which must be a success, and returns its body.
    pub async fn call(&mut self, request: &[u8]) -> Result<&[u8], Miss> {
        self.begin(request).await?;
        while self.read_more().await? {}
        Ok(&self.body)
    }

    /// Reads the head of a reply, which must be a success.
    pub async fn begin(&mut self, request: &[u8]) -> Result<(), Miss> {
        let status = self.send(request).await?;
        if (200..300).contains(&status) {
            return Ok(());
        }
        while self.read_more().await? {}
        Err(if matches!(status, 429 | 503) { Miss::Refused } else { Miss::unexpected(request, status, &self.body) })
    }

    /// Returns the status as soon as the reply's head has come.
    pub async fn send(&mut self, request: &[u8]) -> Result<u16, Miss> {
        if self.closing || self.rest != Framing::Done {
            self.stream = None;
        }
        let reused = self.stream.is_some();
        match self.exchange(request).await {
            // A server may close a kept connection at any moment.
            Err(Miss::Broken(_)) if reused && self.unread.is_empty() => {
                self.stream = None;
                self.exchange(request).await
            }
            outcome => outcome,
        }
    }

    async fn exchange(&mut self, request: &[u8]) -> Result<u16, Miss> {
        // Until a head says otherwise: an exchange that fails or is abandoned leaves the stream unusable.
        self.closing = true;
        self.unread.clear();
        self.body.clear();
        let stream = match &mut self.stream {
            Some(stream) => stream,
            closed => {
                self.times_opened += 1;
                closed.insert(connect(self.client).await?)
            }
        };
        stream.write_all(request).await?;
        loop {
            self.fill().await?;
            if let Some(status) = self.take_head()? {
                return Ok(status);
            }
        }
    }

    fn take_head(&mut self) -> Result<Option<u16>, Miss> {
        let mut headers = [httparse::EMPTY_HEADER; 64];
        let mut head = httparse::Response::new(&mut headers);
        let parsed =
            head.parse(&self.unread).map_err(|error| Miss::Wrong(format!("the reply is not HTTP: {error}")))?;
        let (httparse::Status::Complete(length), Some(status)) = (parsed, head.code) else { return Ok(None) };
        let header = |name: &str| head.headers.iter().find(|h| h.name.eq_ignore_ascii_case(name)).map(|h| h.value);
        let declared = header("content-length").and_then(|value| str::from_utf8(value).ok()?.parse().ok());
        self.rest = match declared {
            _ if matches!(status, 204 | 304) => Framing::Done,
            _ if header("transfer-encoding").is_some() => Framing::Chunked,
            Some(length) => Framing::Length(length),
            None => Framing::UntilClose,
        };
        self.closing = head.version == Some(0)
            || self.rest == Framing::UntilClose
            || header("connection").is_some_and(|value| value.eq_ignore_ascii_case(b"close"));
        self.is_event_stream = header("content-type").is_some_and(|value| value.starts_with(b"text/event-stream"));
        self.unread.drain(..length);
        Ok(Some(status))
    }

    /// Adds the next piece to `body`. False once there is no more.
    pub async fn read_more(&mut self) -> Result<bool, Miss> {
        match self.rest {
            Framing::Done => return Ok(false),
            Framing::Length(length) => {
                self.take(length).await?;
                self.rest = Framing::Done;
            }
            Framing::Chunked => self.take_chunk().await?,
            Framing::UntilClose => {
                if self.unread.is_empty() && self.read().await? == 0 {
                    self.rest = Framing::Done;
                }
                self.take(self.unread.len()).await?;
            }
        }
        Ok(true)
    }

    async fn take_chunk(&mut self) -> Result<(), Miss> {
        let size = loop {
            match httparse::parse_chunk_size(&self.unread) {
                Ok(httparse::Status::Complete((line, size))) => {
                    self.unread.drain(..line);
                    break size as usize;
                }
                Ok(httparse::Status::Partial) => self.fill().await?,
                Err(_) => return Err(Miss::Wrong("the reply has a bad chunk size".into())),
            }
        };
        self.take(size.saturating_add(2)).await?;
        self.body.truncate(self.body.len() - 2);
        if size == 0 {
            self.rest = Framing::Done;
        }
        Ok(())
    }

    async fn take(&mut self, length: usize) -> Result<(), Miss> {
        if self.body.len().saturating_add(length) > REPLY_LIMIT {
            return Err(Miss::Wrong("the reply is over 16 MiB".into()));
        }
        while self.unread.len() < length {
            self.fill().await?;
        }
        self.body.extend_from_slice(&self.unread[..length]);
        self.unread.drain(..length);
        Ok(())
    }

    async fn fill(&mut self) -> io::Result<()> {
        if self.read().await? == 0 { Err(ErrorKind::UnexpectedEof.into()) } else { Ok(()) }
    }

    async fn read(&mut self) -> io::Result<usize> {
        self.unread.reserve(2048);
        self.stream.as_mut().ok_or(ErrorKind::NotConnected)?.read_buf(&mut self.unread).await
    }
}

async fn connect(client: &Client) -> io::Result<TcpStream> {
    let stream = TcpStream::connect(client.address).await.inspect_err(|error| {
        let errno = error.raw_os_error().map(Errno::from_raw);
        if matches!(errno, Some(Errno::EADDRNOTAVAIL | Errno::EMFILE | Errno::ENFILE)) {
            client.exhausted.update(|count| count + 1);
        }
    })?;
    stream.set_nodelay(true)?;
    Ok(stream)
}

#[cfg(test)]
mod tests {
    use tokio::net::TcpListener;

    use super::*;

    /// Sends `reply` a byte at a time on each of two connections, and closes them.
    async fn call_twice(reply: &'static str) -> Vec<Result<String, String>> {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let client = Client::new(listener.local_addr().unwrap());
        tokio::spawn(async move {
            for _ in 0..2 {
                let (mut stream, _) = listener.accept().await.unwrap();
                assert!(stream.read(&mut [0; 1024]).await.unwrap() > 0);
                for byte in reply.bytes() {
                    let _ = stream.write_u8(byte).await;
                    tokio::task::yield_now().await;
                }
            }
        });
        let (mut connection, mut outcomes) = (client.connection(), Vec::new());
        for _ in 0..2 {
            let outcome = connection.call(&client.request("GET", "/x", "", "")).await;
            outcomes.push(outcome.map(|body| String::from_utf8_lossy(body).into()).map_err(|miss| miss.to_string()));
        }
        outcomes
    }

    #[tokio::test]
    async fn every_framing_gives_the_same_body_and_a_closed_connection_is_reopened() {
        for reply in [
            "HTTP/1.1 200 OK\r\ncontent-length: 5\r\n\r\nhello",
            "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nhe\r\n3\r\nllo\r\n0\r\n\r\n",
            "HTTP/1.0 200 OK\r\n\r\nhello",
        ] {
            assert_eq!(call_twice(reply).await, [Ok("hello".into()), Ok("hello".into())], "{reply}");
        }
    }

    #[tokio::test]
    async fn refusals_errors_and_short_bodies_are_not_successes() {
        for (reply, miss) in [
            ("HTTP/1.1 503 Busy\r\nContent-Length: 0\r\n\r\n", "refused"),
            ("HTTP/1.1 500 Oh\r\nContent-Length: 2\r\n\r\nno", "GET /x got 500: no"),
            ("HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\nhe", "the connection failed: unexpected end of file"),
        ] {
            assert_eq!(call_twice(reply).await[0], Err(miss.into()));
        }
    }
}
