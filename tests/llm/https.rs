//! Trusted roots and proxies come from the environment, so the client runs in a process of its own.

use std::process::Command;
use std::sync::Arc;

use rustls::pki_types::PrivatePkcs8KeyDer;

use crate::support::*;

#[test]
fn https_trusts_the_given_roots_alone_and_loopback_skips_the_proxy() {
    if let Ok(url) = std::env::var("SCRIPT_URL") {
        let client = client("openai", &url, "");
        // More than rustls takes in one write.
        let prompt = viva::prompt::Prompt { user: "긴 답변 ".repeat(20_000), ..prompt() };
        for _ in 0..2 {
            println!("{:?}", client.ask(&prompt).map(|reply| reply.json == verdict()));
        }
        return;
    }
    let [ours, other] = [(); 2].map(|()| rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap());
    let key = PrivatePkcs8KeyDer::from(ours.signing_key.serialize_der()).into();
    let config = rustls::ServerConfig::builder_with_provider(Arc::new(rustls::crypto::aws_lc_rs::default_provider()));
    let config = config.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
    let config = config.with_single_cert(vec![ours.cert.der().clone()], key).unwrap();
    let script = Script::with_tls(Some(Arc::new(config)), [good(), Step::SendAndClose(String::new()), good()]);
    let proxy = Script::new([]);

    let run_trusting = |root: &rcgen::Certificate| {
        let roots = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&roots, root.pem()).unwrap();
        let mut child = Command::new(std::env::current_exe().unwrap());
        child.args(["https_trusts_the_given_roots", "--nocapture"]).env_clear();
        child.env("SCRIPT_URL", &script.url).env("SSL_CERT_FILE", roots.path()).env("ALL_PROXY", &proxy.url);
        String::from_utf8(child.output().unwrap().stdout).unwrap()
    };
    let output = run_trusting(&other.cert);
    assert!(output.contains("Unreachable: TLS failed") && !output.contains("attempts"), "{output}");
    assert!(script.seen().is_empty());

    let output = run_trusting(&ours.cert);
    assert_eq!(output.matches("Ok(true)").count(), 2, "{output}");
    let seen = script.seen();
    assert_eq!((seen.len(), seen[0].connection), (3, seen[1].connection));
    assert_eq!(seen[2].body["messages"][1]["content"], "긴 답변 ".repeat(20_000));
}

#[test]
fn a_handshake_that_gets_no_answer_ends_at_the_deadline() {
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("https://{}", silent.local_addr().unwrap());
    let failure = client("openai", &url, "--llm-timeout 1s").ask(&prompt()).unwrap_err();
    assert_eq!(failure.cause, viva::llm::Cause::Timeout, "{failure}");
}
