use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

use serde_json::json;

use crate::fake::{PATIENCE, Peer, chzzk_frame, chzzk_line, chzzk_lookup, privmsg};
use crate::rig::{CHZZK, Rig, Viva, column, events};

/// Says `greeting` and no more, until viva connects again having logged `cause`. On a busy machine, a short time-out
/// may end a connection sooner and for another cause, so there can be several.
fn fall_silent_until_left_for(rig: &Rig, greeting: &str, cause: &str) {
    let began = Instant::now();
    while let stream = rig.twitch.stream()
        && !rig.read("log").contains(cause)
    {
        assert!(began.elapsed() < PATIENCE, "no {cause} in the log");
        let Ok(mut socket) = tungstenite::accept(stream) else { continue };
        let _ = socket.send(greeting.into());
        while socket.read().is_ok() && began.elapsed() < PATIENCE {}
    }
}

#[test]
fn a_reconnect_keeps_the_state_drops_repeats_and_reports_the_gap() {
    let rig = Rig::new();
    let viva = rig.start("https://www.twitch.tv/Demo --window 1h");
    let mut first = rig.twitch.accept().twitch();
    first.send(format!(":tmi.twitch.tv RECONNECT\r\n{}", privmsg(1, "ann", "before")));
    let mut second = rig.twitch.accept().twitch();
    second.send(privmsg(1, "ann", "before") + &privmsg(2, "bo", "after"));
    assert_eq!(viva.next("message")["text"], "before");
    assert_eq!(viva.next("gap")["reason"], "Twitch asked for a new connection");
    let after = viva.next("message");
    assert_eq!([&after["channel"], &after["user"], &after["text"]], ["twitch:demo", "bo", "after"]);
    assert_eq!(events(&viva.stop(), "analysis")[0]["messages"], 2);
}

#[test]
fn a_new_broadcast_is_followed_though_the_old_socket_stays_open() {
    static AGAIN: AtomicBool = AtomicBool::new(false);
    let ((asked, polls), (release, gate)) = (crossbeam_channel::unbounded(), crossbeam_channel::bounded::<()>(0));
    let rig = Rig::with_api(move |url, _, _| {
        if !AGAIN.load(SeqCst) {
            return chzzk_lookup(url, Some("N1abCd"));
        }
        let _ = (asked.send(()), gate.recv());
        chzzk_lookup(url, Some("N1wxYz"))
    });
    let viva = rig.start(&format!("chzzk:{CHZZK} --chzzk-poll 100ms"));
    let mut old = rig.chzzk.accept().chzzk("N1abCd");
    rig.wait_for_log("joined");
    AGAIN.store(true, SeqCst);
    polls.recv_timeout(PATIENCE).unwrap();
    let unsure_since = jiff::Timestamp::now();
    // A later sign of life from the old socket must not shorten the gap.
    std::thread::sleep(Duration::from_millis(200));
    old.send(json!({"cmd": 0}));
    old.expect("10000");
    drop(release);
    let mut new = rig.chzzk.accept().chzzk("N1wxYz");
    new.send(chzzk_frame(93101, json!([chzzk_line(1, "토끼", "다시")])));
    let gap = viva.next("gap");
    assert_eq!(gap["reason"], "a new broadcast began");
    assert!(gap["start"].as_str().unwrap().parse::<jiff::Timestamp>().unwrap() <= unsure_since);
    assert_eq!(viva.next("message")["user"], "토끼");
}

#[test]
fn a_quiet_chzzk_socket_is_pinged_and_its_pings_are_answered() {
    let rig = Rig::new();
    let _viva = rig.start(&format!("chzzk:{CHZZK} --keepalive 100ms"));
    let mut peer = rig.chzzk.accept().chzzk("N1abCd");
    for _ in 0..3 {
        peer.expect(r#""cmd":0"#);
    }
    peer.send(json!({"ver": "2", "cmd": 0}));
    peer.expect(r#""cmd":10000"#);
}

#[test]
fn a_server_that_falls_silent_is_left_for_a_new_connection() {
    let rig = Rig::new();
    let _viva = rig.start("twitch:demo --keepalive 100ms --server-timeout 500ms");
    let joined = ":tmi.twitch.tv 001 a :-\r\n@room-id=1 :tmi.twitch.tv ROOMSTATE #demo\r\n";
    fall_silent_until_left_for(&rig, joined, "the server stopped answering pings");
}

#[test]
fn an_adult_channel_says_why_keeps_polling_and_leaves_the_others_running() {
    let (sender, polls) = crossbeam_channel::unbounded();
    let rig = Rig::with_api(move |url, _, _| (sender.send(()), chzzk_lookup(url, None)).1);
    let viva = rig.start(&format!("chzzk:{CHZZK} twitch:demo"));
    let mut peer = rig.twitch.accept().twitch();
    (0..3).for_each(|_| polls.recv_timeout(PATIENCE).unwrap());
    peer.send(privmsg(1, "ann", "hi"));
    viva.next("message");
    viva.interrupt();
    assert!(viva.next("gap")["reason"].as_str().unwrap().contains("for adults only"));
    viva.finish();
    assert_eq!(rig.read("log").matches("for adults only").count(), 1);
}

#[test]
fn an_unknown_channel_alone_is_an_error() {
    let rig = Rig::with_api(|_, _, _| (404, json!({"code": 404, "message": "none"})));
    assert!(rig.refusal(&format!("chzzk:{CHZZK}")).contains("no such channel"));
}

#[test]
fn wss_needs_a_trusted_certificate_and_the_live_view_has_no_control_characters() {
    let rig = Rig::new();
    let own = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    rig.write("ca.pem", &own.cert.pem());
    let config = rustls::ServerConfig::builder_with_provider(Arc::new(rustls::crypto::aws_lc_rs::default_provider()));
    let config = config.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
    let config =
        config.with_single_cert(vec![own.cert.der().clone()], own.signing_key.serialize_der().try_into().unwrap());
    let flags = format!("twitch:demo --twitch-url {}", rig.twitch.url().replace("ws:", "wss:"));
    let viva = Viva::start(rig.command(&flags).env("SSL_CERT_FILE", "ca.pem").stderr(rig.log_file()));
    let config = Arc::new(config.unwrap());
    let secured =
        || rustls::StreamOwned::new(rustls::ServerConnection::new(config.clone()).unwrap(), rig.twitch.stream());
    let mut peer = Peer::new(secured()).twitch();
    // Reads time out in between, which must not disturb TLS.
    std::thread::sleep(Duration::from_millis(200));
    peer.send(privmsg(1, "ann", "a\x1b[2J\x07\u{202e}b"));
    assert_eq!(viva.line(), "08:00:00 twitch:demo <ann> a[2Jb");
    drop(viva);

    let _distrustful = rig.start(&flags);
    assert!(tungstenite::accept(secured()).is_err());
    rig.wait_for_log("certificate");
}

#[test]
fn a_server_that_keeps_hanging_up_is_tried_ever_more_slowly_and_makes_one_gap() {
    let rig = Rig::new();
    let viva = rig.start("twitch:demo");
    let mut stream = rig.twitch.stream();
    for least in [250, 500, 1000] {
        let refused = Instant::now();
        drop(stream);
        stream = rig.twitch.stream();
        assert!(refused.elapsed() >= Duration::from_millis(least));
    }
    Peer::new(stream).twitch().sync();
    let gap = viva.next("gap");
    let [start, end] = ["start", "end"].map(|key| gap[key].as_str().unwrap().parse::<jiff::Timestamp>().unwrap());
    assert!(end.duration_since(start).as_millis() >= 1750);
}

#[test]
fn a_suspended_channel_is_given_up_while_the_others_go_on() {
    let rig = Rig::new();
    let viva = rig.start(&format!("twitch:demo chzzk:{CHZZK}"));
    let mut twitch = rig.twitch.accept();
    twitch.send("@msg-id=msg_channel_suspended :tmi.twitch.tv NOTICE #demo :Suspended.\r\n");
    rig.wait_for_log("twitch:demo: the channel is suspended\n");
    let mut chzzk = rig.chzzk.accept().chzzk("N1abCd");
    chzzk.send(chzzk_frame(93101, json!([chzzk_line(1, "토끼", "안녕")])));
    assert_eq!(viva.next("message")["channel"], format!("chzzk:{CHZZK}"));
    assert_eq!(column(&events(&viva.stop(), "gap"), "channel"), json!(["twitch:demo"]));
}

#[test]
fn a_join_that_is_ignored_or_refused_says_so() {
    let rig = Rig::new();
    let _twitch = rig.start("twitch:nobody --server-timeout 500ms");
    fall_silent_until_left_for(&rig, "", "is the channel's name right?");
    let _chzzk = rig.start(&format!("chzzk:{CHZZK}"));
    let mut peer = rig.chzzk.accept();
    peer.send(json!({"cmd": 10100, "retCode": 105, "retMsg": "Incorrect parameter"}));
    rig.wait_for_log("refused the join with code 105");
    rig.chzzk.accept().chzzk("N1abCd");
}

#[test]
fn a_chzzk_cookie_joins_as_its_user_and_a_blank_one_is_unset() {
    for (cookie, sent, user, auth) in [
        (" NID_AUT=a; NID_SES=b ", Some("NID_AUT=a; NID_SES=b"), json!("u1"), "SEND"),
        (" ", None, json!(null), "READ"),
    ] {
        let (rig, api) = (Rig::new(), tiny_http::Server::http("127.0.0.1:0").unwrap());
        let mut command = rig.command(&format!("chzzk:{CHZZK} --chzzk-api-url http://{}", api.server_addr()));
        let _viva = Viva::start(command.env("VIVA_CHZZK_COOKIE", cookie).stderr(rig.log_file()));
        for _ in 0..2 + usize::from(sent.is_some()) {
            let request = api.recv_timeout(crate::fake::PATIENCE).unwrap().unwrap();
            let header = request.headers().iter().find(|header| header.field.equiv("Cookie"));
            assert_eq!(header.map(|header| header.value.as_str()), sent);
            let (_, answer) = match request.url() {
                "/nng_main/v1/user/getUserStatus" => crate::fake::chzzk_content(json!({"userIdHash": "u1"})),
                url => chzzk_lookup(url, Some("N1abCd")),
            };
            request.respond(tiny_http::Response::from_string(answer.to_string())).unwrap();
        }
        let join: serde_json::Value = serde_json::from_str(&rig.chzzk.accept().expect("accTkn")).unwrap();
        assert_eq!((&join["bdy"]["uid"], &join["bdy"]["auth"]), (&user, &json!(auth)));
    }
}
