//! The requests that the model takes, and the bytes of its replies.

use std::convert::Infallible;

use futures_util::stream::unfold;
use futures_util::{StreamExt, stream::LocalBoxStream};
use http_body_util::{BodyExt, Either, Full, Limited, StreamBody};
use hyper::body::{Bytes, Frame, Incoming};
use hyper::{Request, Response};
use tokio::time::Instant;
use viva::llm::mock::replies::{self, Said};
use viva::llm::mock::streams;
use viva::llm::wire::Protocol::OpenAi;
use viva_bench_provider::Pace;
use viva_bench_provider::stamp::{self, Stamp};

use crate::calls::{Call, Model};

const BODY_LIMIT: usize = 4 << 20;

type Body = Either<Full<Bytes>, StreamBody<LocalBoxStream<'static, Result<Frame<Bytes>, Infallible>>>>;
type Reply = hyper::http::Result<Response<Body>>;

pub async fn answer(model: &'static Model, request: Request<Incoming>, has_tls: bool) -> Reply {
    let (head, body) = request.into_parts();
    let bad = |error: &dyn std::fmt::Display| whole(replies::error(OpenAi, 400, &format!("Bad request body: {error}")));
    let body = match Limited::new(body, BODY_LIMIT).collect().await {
        Ok(body) => body.to_bytes(),
        Err(error) => return bad(&error),
    };
    match (head.method.as_str(), head.uri.path()) {
        ("POST", "/v1/chat/completions") => match model.replies.answer(&body) {
            Ok(said) => {
                model.count(|report| report.calls_without_tls += u64::from(!has_tls));
                return complete(model.begin(), said).await;
            }
            Err(error) => return bad(&error),
        },
        ("GET", "/stats") => return whole(model.report()),
        ("DELETE", "/stats") => model.reset(),
        ("PUT", "/plan") => match serde_json::from_slice(&body) {
            Ok(plan) => model.follow(plan),
            Err(error) => return bad(&error),
        },
        _ => return whole(replies::error(OpenAi, 404, "The mock serves POST /v1/chat/completions.")),
    }
    whole(viva::http::Response::empty(204))
}

async fn complete(mut call: Call, mut said: Said) -> Reply {
    let start = call.think().await;
    let reply = match (said.wants_stream, call.plan.pace) {
        (true, Some(pace)) => return paced(call, &said, pace, start),
        (true, None) => {
            let (head, pieces) = streams::of(OpenAi, &said);
            viva::http::Response { body: pieces.concat().into(), ..head }
        }
        (false, _) => {
            if call.plan.tells_latency {
                let word = Stamp::new(0, stamp::ticks(call.latency)).word();
                said.quoted = said.quoted.replace(&replies::sentence("feedback"), &String::from_utf8_lossy(&word));
            }
            said.whole(OpenAi)
        }
    };
    call.end();
    whole(reply)
}

/// The stamps take the place of the feedback, or of all the text if the schema has none.
fn paced(call: Call, said: &Said, pace: Pace, start: Instant) -> Reply {
    let (text, blank) = (said.text(), "#".repeat(stamp::LENGTH));
    let (before, after) = text.split_once(&replies::sentence("feedback")).unwrap_or_default();
    let (head, pieces) =
        streams::of_tokens(OpenAi, said, [before.into(), format!(" {blank}"), after.into()].into_iter());
    let [opening, token, closing] = <[Vec<u8>; 3]>::try_from(pieces).expect("a piece for each token").map(Bytes::from);
    let at = memchr::memmem::find(&token, blank.as_bytes()).expect("the blank needs no escaping");
    let frames = unfold(Some((call, 0)), move |state| {
        let (opening, token, closing) = (opening.clone(), token.clone(), closing.clone());
        async move {
            let (call, place) = state?;
            if place == pace.tokens {
                call.end();
                return Some((closing, None));
            }
            let mut piece = Vec::with_capacity(token.len());
            match place {
                0 => piece.extend_from_slice(&opening),
                _ => call.wait_until(start + pace.gap * place).await,
            }
            let at = piece.len() + at;
            piece.extend_from_slice(&token);
            piece[at..at + stamp::LENGTH].copy_from_slice(&Stamp::new(place, stamp::now()).word());
            Some((piece.into(), Some((call, place + 1))))
        }
    });
    head_of(&head).body(Either::Right(StreamBody::new(frames.map(|bytes| Ok(Frame::data(bytes))).boxed_local())))
}

fn whole(reply: viva::http::Response) -> Reply {
    head_of(&reply).body(Either::Left(reply.body.into_owned().into()))
}

fn head_of(reply: &viva::http::Response) -> hyper::http::response::Builder {
    let head = Response::builder().status(reply.status);
    reply.headers.iter().fold(head, |head, (name, value)| head.header(*name, value.as_ref()))
}
