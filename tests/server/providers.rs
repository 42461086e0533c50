//! A whole turn, on providers that behave as real ones do.

use std::net::TcpListener;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};
use viva::http::{self, Front, Request, Responder, Response, Server};
use viva::llm::mock::{self, Latency, Mock};

use crate::support::{Behaviour, Cluster, Model, Node, PATIENCE};

const VERDICT: &str = r#"{"rank":"B","feedback":"It is \(n \times \frac{m}{2}\).\nSay why.","next_question":"Why?"}"#;
const FEEDBACK: &str = "It is \\(n \\times \\frac{m}{2}\\).\nSay why.";

/// Behaves as the provider that the answer names.
#[derive(Default)]
struct Providers(AtomicUsize);

impl http::Handler for Providers {
    fn handle(&self, request: Request, responder: Responder) {
        let call: Value = serde_json::from_slice(&request.body).unwrap();
        let is_first = self.0.fetch_add(1, Ordering::SeqCst) == 0;
        let says = |message: Value| Response::json(200, &json!({"choices": [{"message": message}]}));
        let refuses = |status, error: Value| Response::json(status, &json!({"error": error}));
        let quota = |id| json!({"details": [{"violations": [{"quotaId": id}]}, {"retryDelay": "1s"}]});
        let has_schema = call.get("response_format").is_some();
        responder.send(match Model::record(&call)["answer"].as_str().unwrap() {
            "streams" if call["stream"] != false => Response::new(200, "text/event-stream", b"data: [DONE]".to_vec()),
            "lm studio" => says(json!({"content": "", "reasoning_content": VERDICT})),
            "only thinks" => says(json!({"content": "", "reasoning_content": "PRIVATE thoughts\nRank: B"})),
            "wraps" => says(json!({"content": json!({"result": [VERDICT.replace(r#"rank":"B"#, r#"Grade":"B+"#)]})})),
            "no feedback" if has_schema => says(json!({"content": r#"{"rank":"A","next_question":"Why?"}"#})),
            "two ranks" => says(json!({"content": format!("{VERDICT} or {}", VERDICT.replace('B', "D"))})),
            "gemini minute" if is_first => refuses(429, quota("RequestsPerMinute")),
            "gemini day" => refuses(429, quota("RequestsPerDay")),
            "groq json" if is_first => refuses(400, json!({"code": "json_validate_failed"})),
            "groq free" if call["max_tokens"].as_u64() > Some(7000) => {
                refuses(413, json!({"message": "Request too large for model `m` on tokens per minute: Limit 8000"}))
            }
            "moderated" => refuses(403, json!({"message": "m requires moderation. Your PRIVATE input was flagged"})),
            _ => says(json!({"content": VERDICT})),
        });
    }
}

fn node_at(cluster: &Cluster, provider: &str, listener: &TcpListener) -> Node {
    let url = format!("http://{}", listener.local_addr().unwrap());
    Node::start(cluster.command(&["serve", "--llm", provider, "--llm-model", "m", "--llm-url", &url]))
}

#[test]
fn a_clear_verdict_costs_one_token_and_anything_else_none() {
    let (cluster, providers) = (Cluster::start(), Arc::<Providers>::default());
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let node = node_at(&cluster, "openai", &listener);
    let settings = http::Settings { front: Some(Front::Poller), queue_timeout: PATIENCE, ..Default::default() };
    let server = Server::start(listener, &settings, settings.pool(), Arc::default(), providers.clone()).unwrap();
    for (provider, calls, error) in [
        ("streams", 1, None),
        ("lm studio", 1, None),
        ("wraps", 1, None),
        ("no feedback", 2, None),
        ("gemini minute", 2, None),
        ("groq json", 2, None),
        ("groq free", 2, None),
        ("groq free", 1, None),
        ("only thinks", 2, Some("could not be read")),
        ("two ranks", 2, Some("could not be read")),
        ("gemini day", 1, Some("quota")),
        ("moderated", 1, Some("declined")),
    ] {
        let member = node.member(2);
        let interview = member.start(2);
        let status = member.turn(&interview, 1, provider);
        match error {
            None => assert_eq!([&status["rank"], &status["feedback"]], ["B", FEEDBACK], "{provider}: {status}"),
            Some(error) => assert!(status["error"].as_str().unwrap().contains(error), "{provider}: {status}"),
        }
        assert!(!member.get(&interview).text.contains("PRIVATE"));
        assert_eq!((providers.0.swap(0, Ordering::SeqCst), member.tokens()), (calls, 1 + i64::from(error.is_some())));
    }
    let failures = |cause| node.metric(&format!(r#"viva_llm_failures_total{{cause="{cause}"}}"#));
    assert_eq!(["unreadable", "quota", "refused"].map(failures), [2.0, 1.0, 1.0]);
    assert!(!node.log().contains("PRIVATE"));
    cluster.assert_audit_is_clean();
    server.stop(std::time::Duration::ZERO);
}

#[test]
fn the_model_is_asked_for_quotes_in_a_strict_schema_and_its_corrections_are_gaps() {
    fn is_strict(schema: &Value) -> bool {
        let keywords = ["type", "enum", "items", "properties", "required", "additionalProperties"];
        let is_closed = schema["properties"].as_object().is_none_or(|properties| {
            schema["additionalProperties"] == false
                && schema["required"] == Value::from_iter(properties.keys().cloned())
                && properties.values().all(is_strict)
        });
        let is_plain = schema.as_object().unwrap().keys().all(|key| keywords.contains(&key.as_str()));
        is_plain && is_closed && schema["type"].is_string() && schema.get("items").is_none_or(is_strict)
    }
    let cluster = Cluster::start();
    let node = cluster.node(&[]);
    let member = node.member(1);
    let mistakes = json!([{"quote": "is free", "correction": "An index slows writes."}]);
    let verdict = json!({"rank": "D", "feedback": "No.", "gaps": ["No example"], "mistakes": mistakes});
    cluster.model.behave(Behaviour::Say(verdict.to_string()));

    let status = member.turn(&member.start(1), 1, "An index is free.");

    assert_eq!(status["gaps"], json!(["An index slows writes.", "No example"]));
    let schema = &cluster.model.calls()[0]["response_format"]["json_schema"]["schema"];
    assert_eq!(schema["properties"]["mistakes"]["items"]["required"], json!(["correction", "quote"]));
    assert!(is_strict(schema), "{schema}");
}

#[test]
fn the_mock_grades_in_every_protocol() {
    let cluster = Cluster::start();
    for provider in ["openai", "anthropic", "bedrock"] {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let node = node_at(&cluster, provider, &listener);
        let behaviour = mock::Behaviour {
            latency: Latency::fixed(Default::default()),
            token_rate: None,
            failure_rate: 0.0,
            seed: 0,
        };
        let (mock, member) = (Mock::start(listener, behaviour).unwrap(), node.member(2));
        let status = member.turn(&member.start(2), 1, "An answer");
        assert!(status["rank"] == "A" && status["gaps"][0].as_str().unwrap().contains("correction"), "{status}");
        mock.stop();
    }
}
