use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::fake::{PATIENCE, chzzk_content, chzzk_frame, chzzk_line, chzzk_lookup, privmsg};
use crate::rig::{CHZZK, Model, Rig, events};

fn store_tokens(rig: &Rig, platform: &str, expires_at: u64) {
    std::fs::create_dir(rig.dir.path().join("data")).unwrap();
    let tokens = json!({"client_id": "app", "client_secret": "", "access_token": "a1", "refresh_token": "r1", "expires_at": expires_at});
    rig.write(&format!("data/{platform}-tokens.json"), &tokens.to_string());
}

/// The stored token has expired, and its renewal is `a2`.
pub fn twitch_account() -> Rig {
    let rig = Rig::with_api(|url, key, _| match (url, key) {
        ("/oauth2/token", _) => (200, json!({"access_token": "a2", "refresh_token": "r2", "expires_in": 9000})),
        (_, "OAuth a2") => (200, json!({"login": "helper", "user_id": "id-helper"})),
        _ => (401, json!({"message": "invalid access token"})),
    });
    store_tokens(&rig, "twitch", 0);
    rig
}

#[test]
fn twitch_login_renewal_and_a_long_answer() {
    static APPROVED: AtomicBool = AtomicBool::new(false);
    let tokens =
        |n| (200, json!({"access_token": format!("a{n}"), "refresh_token": format!("r{n}"), "expires_in": 9000}));
    let rig = Rig::with_api(move |url, key, body| match url {
        "/oauth2/device" => {
            (200, json!({"device_code": "d", "user_code": "ABCD", "verification_uri": "here", "interval": 1}))
        }
        "/oauth2/validate" if key == "OAuth a1" => (200, json!({"login": "helper", "user_id": "id-helper"})),
        _ if body.contains("refresh_token=r1") => tokens(2),
        _ if body.contains("device_code=d") && APPROVED.swap(true, SeqCst) => tokens(1),
        _ => (400, json!({"status": 400, "message": "authorization_pending"})),
    });
    assert!(rig.start("login twitch --client-id app").finish()[0].contains("ABCD"));
    let stored = rig.dir.path().join("data/twitch-tokens.json").metadata().unwrap();
    assert_eq!(stored.permissions().mode() & 0o777, 0o600);

    let model = Model::start();
    let viva = rig.start(&format!("twitch:demo --bot --window 1h --llm-workers 1 {}", model.flags));
    let mut refusing = rig.twitch.accept();
    assert_eq!(refusing.expect("PASS"), "PASS oauth:a1");
    refusing.send(":tmi.twitch.tv NOTICE * :Login authentication failed\r\n");
    let mut peer = rig.twitch.accept();
    assert_eq!(peer.expect("PASS"), "PASS oauth:a2");
    let mut peer = peer.twitch();
    peer.send(privmsg(1, "helper", "!ask myself") + &privmsg(2, "ann", "!ASK why") + &privmsg(3, "ann", "!ask again"));
    let call = model.call();
    assert_eq!(call.data()["question"], "why");
    call.answer(&format!("/ban bo\r\nJOIN #x {}", "가".repeat(900)));
    let sent = peer.expect("PRIVMSG").split_off("PRIVMSG #demo :".len());
    assert!(sent.starts_with("@ann /ban bo JOIN #x 가") && sent.chars().count() == 500, "{sent}");
    assert_eq!(viva.next("reply")["sent"], true);
    assert!(rig.read("data/twitch-tokens.json").contains("r2"));
    // One worker takes calls in order, so one for another question would come before the last window's.
    viva.interrupt();
    assert_eq!(model.call().data()["counts"]["messages"], 3);
}

#[test]
fn chzzk_login_and_a_send_that_renews_an_expired_token() {
    let (sender, sent) = crossbeam_channel::unbounded();
    let tokens = |n| {
        chzzk_content(json!({"accessToken": format!("a{n}"), "refreshToken": format!("r{n}"), "expiresIn": "86400"}))
    };
    let rig = Rig::with_api(move |url, key, body| {
        let body: Value = serde_json::from_str(body).unwrap_or_default();
        match (url, key) {
            ("/auth/v1/token", _) if body["code"] == "c" && body["clientSecret"] == "hush" => tokens(1),
            ("/auth/v1/token", _) if body["refreshToken"] == "r1" => tokens(2),
            ("/open/v1/users/me", _) => chzzk_content(json!({"channelId": CHZZK, "channelName": "주인"})),
            ("/open/v1/chats/send", "Bearer a2") => (sender.send(body), chzzk_content(json!({"messageId": "m"}))).1,
            ("/open/v1/chats/send", _) => (401, json!({"code": 401, "message": "INVALID_TOKEN"})),
            _ => chzzk_lookup(url, Some("N1abCd")),
        }
    });
    let login = rig.start("login chzzk --client-id app --redirect-url http://127.0.0.1:0/back");
    let page: url::Url = login.line().rsplit(' ').next().unwrap().parse().unwrap();
    let query: std::collections::HashMap<_, _> = page.query_pairs().collect();
    let back = query["redirectUri"].parse::<url::Url>().unwrap().socket_addrs(|| None).unwrap()[0];
    for (code, state) in [("forged", "wrong"), ("c", &*query["state"])] {
        let mut browser = std::net::TcpStream::connect(back).unwrap();
        write!(browser, "GET /back?code={code}&state={state} HTTP/1.0\r\n\r\n").unwrap();
        let _ = std::io::read_to_string(browser);
    }
    assert!(login.finish()[0].contains("주인"));

    let model = Model::start();
    let _viva = rig.start(&format!("chzzk:{CHZZK} --bot --window 1h {}", model.flags));
    let mut peer = rig.chzzk.accept().chzzk("N1abCd");
    peer.send(chzzk_frame(93101, json!([chzzk_line(1, "토끼", "!ask 언제")])));
    model.call().answer(&"😀".repeat(900));
    assert_eq!(sent.recv_timeout(PATIENCE).unwrap()["message"], format!("@토끼 {}…", "😀".repeat(47)));
}

#[test]
fn a_dry_run_uses_the_facts_and_skips_a_hidden_question() {
    let (rig, model) = (Rig::new(), Model::start());
    rig.write("facts.txt", "\u{feff} Streams at 8 \r\n\r\n토요일 휴방\r\n");
    let viva = rig.start(&format!("twitch:demo --dry-run --reply-context facts.txt --window 1h {}", model.flags));
    let mut peer = rig.twitch.accept().twitch();
    peer.send(privmsg(1, "troll", "!ask nasty"));
    let hidden = model.call();
    peer.send(format!(":tmi.twitch.tv CLEARCHAT #demo\r\n{}", privmsg(2, "ann", "!ask when")));
    let call = model.call();
    assert_eq!(call.data(), json!({"facts": "Streams at 8\n토요일 휴방", "question": "when"}));
    hidden.answer("no");
    call.answer("At 8");
    let reply = viva.next("reply");
    assert_eq!((&reply["text"], &reply["sent"]), (&json!("@ann At 8"), &json!(false)));
}

#[test]
fn answers_leave_in_order_of_asking_and_at_most_one_a_second() {
    let (rig, model) = (twitch_account(), Model::start());
    let _viva = rig.start(&format!("twitch:demo --bot --window 1h --cooldown 0s {}", model.flags));
    let mut peer = rig.twitch.accept().twitch();
    let calls = [1, 2, 3].map(|n| (peer.send(privmsg(n, "ann", "!ask what")), model.call()).1);
    let began = Instant::now();
    calls.into_iter().zip(["one", "two", "three"]).rev().for_each(|(call, text)| call.answer(text));
    for text in ["one", "two", "three"] {
        assert_eq!(peer.expect("PRIVMSG"), format!("PRIVMSG #demo :@ann {text}"));
    }
    assert!(began.elapsed() >= Duration::from_secs(2));
}

#[test]
fn the_bot_is_off_by_default_even_with_a_login_and_a_model() {
    let (rig, model) = (twitch_account(), Model::start());
    let viva = rig.start(&format!("twitch:demo --window 1h {}", model.flags));
    let mut peer = rig.twitch.accept();
    assert_eq!(peer.expect("PASS"), "PASS anonymous");
    let mut peer = peer.twitch();
    peer.send(privmsg(1, "ann", "!ask what"));
    peer.sync();
    viva.interrupt();
    let call = model.call();
    assert_eq!(call.data()["lines"], json!([["ann", "!ask what"]]));
    call.answer("a question");
    assert!(events(&viva.finish(), "reply").is_empty() && model.calls.is_empty());
}

#[test]
fn viewers_get_half_of_the_calls_and_the_rest_of_their_questions_are_counted() {
    let (rig, model) = (Rig::new(), Model::start());
    let viva = rig.start(&format!("twitch:demo --dry-run --window 1h --calls-per-minute 2 {}", model.flags));
    let mut peer = rig.twitch.accept().twitch();
    peer.send(privmsg(1, "ann", "!ask one") + &privmsg(2, "bo", "!ask two"));
    let dropped = viva.next("dropped");
    assert_eq!((&dropped["what"], &dropped["count"]), (&json!("question"), &json!(1)));
    let call = model.call();
    assert_eq!(call.data()["question"], "one");
    call.answer("yes");
    viva.interrupt();
    assert_eq!(model.call().data()["counts"]["messages"], 2);
}

#[test]
fn a_login_that_twitch_keeps_refusing_leaves_the_chat_readable() {
    let (rig, model) = (twitch_account(), Model::start());
    let viva = rig.start(&format!("twitch:demo --bot --window 1h {}", model.flags));
    for _ in 0..2 {
        let mut peer = rig.twitch.accept();
        peer.expect("NICK helper");
        peer.send(":tmi.twitch.tv NOTICE * :Login authentication failed\r\n");
    }
    let mut peer = rig.twitch.accept();
    assert_eq!(peer.expect("PASS"), "PASS anonymous");
    let mut peer = peer.twitch();
    peer.send(privmsg(1, "ann", "hi"));
    viva.next("message");
    rig.wait_for_log("viva chat login twitch");
}

#[test]
fn on_chzzk_the_bot_is_silent_in_another_streamers_chat() {
    let rig = Rig::with_api(|url, _, _| match url {
        "/open/v1/users/me" => chzzk_content(json!({"channelId": "f".repeat(32), "channelName": "남"})),
        _ => chzzk_lookup(url, Some("N1abCd")),
    });
    store_tokens(&rig, "chzzk", u64::from(u32::MAX));
    let model = Model::start();
    let viva = rig.start(&format!("chzzk:{CHZZK} --bot --window 1h --llm-workers 1 {}", model.flags));
    let mut peer = rig.chzzk.accept().chzzk("N1abCd");
    peer.send(chzzk_frame(93101, json!([chzzk_line(1, "토끼", "!ask 언제")])));
    viva.next("message");
    viva.interrupt();
    assert_eq!(model.call().data()["lines"], json!([["토끼", "!ask 언제"]]));
    rig.wait_for_log("the bot is silent here");
}

#[test]
fn a_revoked_login_stops_the_start_and_stays_on_disk() {
    let rig = Rig::with_api(|_, _, _| (400, json!({"message": "Invalid refresh token"})));
    store_tokens(&rig, "twitch", 0);
    let said = rig.refusal(&format!("twitch:demo --bot {}", Model::start().flags));
    assert!(said.contains("viva chat login twitch") && said.contains("Invalid refresh token"), "{said}");
    assert!(rig.read("data/twitch-tokens.json").contains("r1"));
}

#[test]
fn one_twitch_account_sends_at_most_twenty_lines_in_thirty_seconds_over_all_channels() {
    let (rig, model) = (twitch_account(), Model::start());
    let channels: String = (0..11).map(|n| format!("twitch:c{n} ")).collect();
    let flags = "--bot --window 1h --cooldown 0s --calls-per-minute 99 --llm-workers 1 --grace 0s";
    let viva = rig.start(&format!("{channels} {flags} {}", model.flags));
    let mut peers: Vec<_> = (0..11).map(|_| rig.twitch.accept().twitch()).collect();
    // The one worker takes a 22nd call only once the 21st answer is ready to leave.
    let mut ask = |n: usize| (peers[n % 11].send(privmsg(n as u64, "ann", "!ask what")), model.call()).1;
    (0..21).for_each(|n| ask(n).answer("this"));
    let _unanswered = ask(21);
    assert!(viva.events("reply").take(20).all(|reply| reply["sent"] == true));
    // Longer than a channel rests between lines. A thread looks for a reply between two reads.
    std::thread::sleep(Duration::from_millis(1300));
    peers.iter_mut().for_each(|peer| (0..2).for_each(|_| peer.sync()));
    let lines = viva.stop();
    assert_eq!(events(&lines, "reply"), [Value::Null; 0]);
    let unsent = events(&lines, "dropped").into_iter().filter(|it| it["what"] == "question");
    assert_eq!(unsent.map(|it| it["count"].as_u64().unwrap()).sum::<u64>(), 2);
}
