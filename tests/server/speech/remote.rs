use std::sync::Arc;
use std::sync::atomic::AtomicU16;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;
use serde_json::json;
use viva::http::{self, Request, Responder, Response, Server};
use viva::speech::Audio;
use viva::speech::audio::to_wav;

use super::{lend, sound, speech, spoken, text, tone, transcribe};
use crate::support::{Cluster, Node, PATIENCE, at_once};

/// A transcription server that hears each piece as its number.
struct Scribe {
    calls: Mutex<Vec<Heard>>,
    status: AtomicU16,
}

struct Heard {
    key: String,
    /// The form, up to its file.
    fields: String,
    audio: Audio,
}

impl http::Handler for Scribe {
    fn handle(&self, request: Request, responder: Responder) {
        assert_eq!(request.path(), "/v1/audio/transcriptions");
        let (fields, file) = request.body.split_at(memchr::memmem::find(&request.body, b"RIFF").unwrap());
        let (key, mut calls) = (request.header("Authorization").unwrap_or_default().into(), self.calls.lock());
        calls.push(Heard {
            key,
            fields: str::from_utf8(fields).unwrap().into(),
            audio: Audio::from_wav(file.into()).unwrap(),
        });
        responder
            .send(Response::json(self.status.load(Relaxed), &json!({"text": format!(" PRIVATE\0{}\n", calls.len())})));
    }

    fn body_limit(&self, _path: &str) -> usize {
        2 << 20
    }
}

/// The server, what it has heard, and the flags that name it.
fn scribe(model: &str) -> (Server, Arc<Scribe>, [String; 2]) {
    let listener = http::listen(([127, 0, 0, 1], 0).into()).unwrap();
    let flags = [format!("--speech-url=http://{}", listener.local_addr().unwrap()), format!("--speech-model={model}")];
    let scribe = Arc::new(Scribe { calls: Mutex::default(), status: 200.into() });
    let settings = http::Settings { front: Some(http::Front::Poller), queue_timeout: PATIENCE, ..Default::default() };
    (Server::start(listener, &settings, settings.pool(), Arc::default(), scribe.clone()).unwrap(), scribe, flags)
}

fn field(name: &str, value: &str) -> String {
    format!("name=\"{name}\"\r\n\r\n{value}\r\n")
}

#[test]
fn it_gets_the_question_but_no_key_point_and_nothing_is_logged_or_stored() {
    let (cluster, (_server, scribe, [url, model])) = (Cluster::start(), scribe("gpt-transcribe"));
    let mut command = cluster.serve(&[&url, &model]);
    command.env("RUST_LOG", "trace").env("VIVA_SPEECH_KEY", "SECRET-key");
    let node = Node::start(command);
    let member = node.member(0);
    let interview = member.start_with(json!({"topic": "databases", "language": "ko", "questions": 1}));
    let question = member.get(&interview).json["turns"][0]["question"].as_str().unwrap().replace(['`', '*'], "");
    let (before, file) = (cluster.dump(), spoken("ko", "안녕하세요"));

    assert_eq!(text(transcribe(&member, &lend(&interview), &file)), "PRIVATE1");
    text(transcribe(&member, &format!("language=en&{}", lend(&interview)), &file));
    scribe.status.store(500, Relaxed);
    assert_eq!(transcribe(&member, "", &file).expect(503)["reason"], "speech_server_failed");
    assert!(cluster.failure(&["check", &url, &model]).contains("it answered 500"));

    let calls = scribe.calls.lock();
    assert_eq!(calls[0].key, "Bearer SECRET-key");
    for expected in [field("model", "gpt-transcribe"), field("languages[]", "ko"), field("prompt", &question)] {
        assert!(calls[0].fields.contains(&expected), "{expected} in {}", calls[0].fields);
    }
    assert!(calls[1].fields.contains(&field("languages[]", "en")) && !calls[1].fields.contains("prompt"));
    let log = node.log();
    assert!(
        log.contains("it answered 500") && !["PRIVATE", "SECRET", "RIFF"].iter().any(|word| log.contains(word)),
        "{log}"
    );
    assert_eq!(cluster.dump(), before);
}

#[test]
fn five_minutes_reach_it_whole_in_pieces_and_noise_never_does() {
    let (cluster, (_server, scribe, [url, model])) = (Cluster::start(), scribe("whisper"));
    let node = cluster.node(&[&url, &model]);
    let (member, mut random, mut rumble) = (node.member(0), fastrand::Rng::with_seed(1), 0.0);
    let mut hiss = || random.f32() - 0.5;
    let noises = [
        to_wav(&[], 16_000),
        sound(|_| 0.0),
        sound(|_| hiss()),
        sound(|time| tone(120.0, time)),
        sound(|time| hiss() * (-40.0 * (time % 0.23)).exp()),
        sound(|time| {
            rumble = 0.98 * rumble + 0.1 * hiss();
            rumble * (4.0 * time).sin()
        }),
    ];
    assert_eq!(noises.map(|noise| text(transcribe(&member, "", &noise))), [""; 6]);

    // Slowed to 16 kHz, which makes a deep voice.
    let sentence = speech("An index keeps its keys sorted, so a query finds its rows without a scan.").samples;
    let samples = sentence.repeat((300 * 16_000_usize).div_ceil(sentence.len()));
    let words = text(transcribe(&member, "", &to_wav(&samples, 16_000)));

    let calls = scribe.calls.lock();
    assert_eq!(words, (1..=calls.len()).map(|n| format!("PRIVATE{n}")).collect::<Vec<_>>().join(" "));
    assert!(
        calls
            .iter()
            .all(|call| call.audio.samples.len() <= 30 * 16_000 && call.fields.contains(&field("language", "en")))
    );
    let sounding = |samples: &[i16]| samples.iter().copied().filter(|&sample| sample != 0).collect::<Vec<_>>();
    assert!(calls.iter().flat_map(|call| sounding(&call.audio.samples)).eq(sounding(&samples)));
    let ends = calls.iter().map(|call| call.audio.samples.last().unwrap().abs());
    assert!(ends.max().unwrap() < 50, "a piece ends within a word");
}

#[test]
fn a_members_minutes_hold_across_nodes_and_without_redis_and_a_failure_costs_none() {
    let (cluster, (_server, scribe, [url, model])) = (Cluster::start(), scribe("whisper"));
    let nodes = [(); 2].map(|()| cluster.node(&[&url, &model, "--speech-minutes=1"]));
    let (member, other) = (nodes[0].member(0), nodes[0].member(0));
    let Audio { samples, rate } = speech(&"Writes get slower. ".repeat(20));
    let file = to_wav(&samples[..18 * rate as usize], rate);
    scribe.status.store(429, Relaxed);
    transcribe(&member, "", &file).expect(503);
    scribe.status.store(200, Relaxed);

    let mut statuses = at_once(6, |index| transcribe(&member.at(&nodes[index % 2]), "", &file).status);
    statuses.sort();
    assert_eq!(statuses, [200, 200, 200, 429, 429, 429]);
    assert!(transcribe(&member, "", &file).refused(429, "rate_limited").contains("1 minutes"));

    drop(cluster.redis);
    assert_eq!([(); 4].map(|()| transcribe(&other, "", &file).status), [200, 200, 200, 429]);
    assert_eq!(scribe.calls.lock().len(), 7);
}
