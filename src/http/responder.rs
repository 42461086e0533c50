//! Answering a request, at once or later, whole or as a stream.

use std::sync::Arc;

use parking_lot::Mutex;

use super::request::Manner;
use super::service::Shared;
use super::{Counters, Response};
use crate::pool::RequestId;

/// A stream's client is dropped when more than this is waiting for it, beyond the kernel's buffers.
pub(super) const BACKLOG_LIMIT: usize = 1 << 20;

/// A front end's way to one client.
pub(super) trait Outlet: Send + Sync {
    /// Writes what the socket takes now, and keeps the rest for later. False if the client is lost.
    fn send(self: Arc<Self>, bytes: &[u8], then: Then) -> bool;
    fn is_closed(&self) -> bool;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Then {
    More,
    NextRequest,
    Close,
}

/// The right to answer one request. No method waits for the client. Dropping it unused sends a 500.
pub struct Responder {
    id: RequestId,
    manner: Manner,
    shared: Arc<Shared>,
    outlet: Option<Arc<dyn Outlet>>,
}

impl Responder {
    pub(super) fn new(shared: Arc<Shared>, outlet: Arc<dyn Outlet>, manner: Manner) -> Self {
        Self { id: RequestId::random(), manner, shared, outlet: Some(outlet) }
    }

    pub fn request_id(&self) -> RequestId {
        self.id
    }

    pub fn send(mut self, response: Response) {
        self.reply(response);
    }

    /// Sends the head, and any body as the first piece. The body goes on until the stream is dropped.
    pub fn stream(mut self, head: Response) -> Stream {
        self.manner.keep_alive &= !self.manner.http_1_0;
        let then = self.settle(&head);
        let mut bytes = head.encode_stream_head(self.id, &self.manner);
        let chunked = !self.manner.http_1_0 && !self.manner.head_only;
        if !self.manner.head_only {
            append_piece(&mut bytes, &head.body, chunked);
        }
        let outlet = self.outlet.take().filter(|outlet| outlet.clone().send(&bytes, Then::More));
        let flow = Arc::new(Flow { outlet: Mutex::new(outlet), chunked, then });
        self.shared.streams.lock().insert(Arc::as_ptr(&flow).addr(), Arc::downgrade(&flow));
        if self.manner.head_only || self.shared.is_stopping() {
            flow.end();
        }
        Stream { flow, shared: self.shared.clone() }
    }

    /// Whether the client is known to have left. One that only closed its sending side may still be reading.
    pub fn is_closed(&self) -> bool {
        self.outlet.as_ref().is_none_or(|outlet| outlet.is_closed())
    }

    pub(super) fn counters(&self) -> &Counters {
        &self.shared.counters
    }

    fn reply(&mut self, response: Response) {
        if let Some(outlet) = self.outlet.take() {
            let then = self.settle(&response);
            let bytes = response.encode(self.id, &self.manner);
            outlet.send(&bytes, then);
        }
    }

    /// Records the reply, and decides whether the connection outlives it.
    fn settle(&mut self, response: &Response) -> Then {
        self.shared.record(self.id, &self.manner, response.status);
        let asks_to_close = response.headers.iter().any(|(name, value)| *name == "Connection" && value == "close");
        self.manner.keep_alive &= !asks_to_close && !self.shared.is_stopping();
        if self.manner.keep_alive { Then::NextRequest } else { Then::Close }
    }
}

impl Drop for Responder {
    fn drop(&mut self) {
        if self.outlet.is_some() {
            self.reply(Response::internal_error());
        }
    }
}

/// A body in progress. Dropping it ends the body.
pub struct Stream {
    flow: Arc<Flow>,
    shared: Arc<Shared>,
}

/// The part of a stream that a stopping server can reach.
pub(super) struct Flow {
    outlet: Mutex<Option<Arc<dyn Outlet>>>,
    chunked: bool,
    then: Then,
}

impl Stream {
    /// Never waits. False once the client has left or has fallen too far behind, or the server is stopping.
    pub fn write(&self, bytes: &[u8]) -> bool {
        let mut piece = Vec::with_capacity(bytes.len() + 12);
        append_piece(&mut piece, bytes, self.flow.chunked);
        let mut outlet = self.flow.outlet.lock();
        outlet.take_if(|outlet| !outlet.clone().send(&piece, Then::More));
        outlet.is_some()
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        self.shared.streams.lock().remove(&Arc::as_ptr(&self.flow).addr());
        self.flow.end();
    }
}

impl Flow {
    pub fn end(&self) {
        if let Some(outlet) = self.outlet.lock().take() {
            outlet.send(if self.chunked { b"0\r\n\r\n" } else { b"" }, self.then);
        }
    }
}

fn append_piece(out: &mut Vec<u8>, piece: &[u8], chunked: bool) {
    use std::io::Write;
    // An empty chunk would end the body.
    if chunked && !piece.is_empty() {
        let _ = write!(out, "{:x}\r\n", piece.len());
        out.extend_from_slice(piece);
        out.extend_from_slice(b"\r\n");
    } else {
        out.extend_from_slice(piece);
    }
}
