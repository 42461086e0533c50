use serde_json::json;
use tungstenite::Message;
use tungstenite::protocol::frame::{Frame, coding};

use crate::fake::{chzzk_frame, chzzk_line, privmsg};
use crate::rig::{CHZZK, Rig, Viva, column, events};

#[test]
fn odd_and_bad_chzzk_lines_cost_only_themselves() {
    let rig = Rig::new();
    let viva = rig.start(&format!("chzzk:{CHZZK} --window 1h"));
    let mut peer = rig.chzzk.accept().chzzk("N1abCd");
    let [mut bare, mut hidden, mut gift] =
        [(2, "no emojis"), (3, "hidden"), (4, "힘내요")].map(|(n, text)| chzzk_line(n, "a", text));
    bare["extras"] = r#"{"chatType":"STREAMING"}"#.into();
    hidden["msgStatusType"] = "CBOTBLIND".into();
    (gift["uid"], gift["profile"], gift["msgTypeCode"]) = ("anonymous".into(), json!(null), 10.into());
    gift["extras"] = r#"{"isAnonymous":true,"payAmount":1000}"#.into();
    peer.send(chzzk_frame(93101, json!([chzzk_line(1, "b", "ㅋㅋ{:d_1:}"), bare, {"msg": 7}, hidden])));
    peer.send("{not json");
    peer.0.send(Message::Frame(Frame::message(vec![0xff], coding::OpCode::Data(coding::Data::Text), true))).unwrap();
    peer.send(chzzk_frame(93102, json!([gift])));
    peer.send(chzzk_frame(94008, json!({"userId": "a", "messageTime": crate::fake::EPOCH + 2, "blindType": "BLIND"})));
    peer.send(json!({"cmd": 0}));
    peer.expect("10000");
    let lines = viva.stop();
    let messages = events(&lines, "message");
    assert_eq!(messages.iter().map(|it| &it["text"]).collect::<Vec<_>>(), ["ㅋㅋ{:d_1:}", "no emojis", "힘내요"]);
    assert_eq!((&messages[2]["user"], &messages[2]["amount"]), (&json!(null), &json!(1000)));
    assert_eq!(events(&lines, "deletion")[0]["id"], messages[1]["id"]);
    assert_eq!(events(&lines, "dropped").iter().map(|it| it["count"].as_u64().unwrap()).sum::<u64>(), 3);
    let analysis = &events(&lines, "analysis")[0];
    assert_eq!([&analysis["laughs"], &analysis["donations"]], [1, 1]);
    assert_eq!(analysis["emotes"], json!([{"text": "d_1", "count": 1}]));
}

#[test]
fn a_blocked_terminal_stalls_neither_pongs_nor_the_recording() {
    let rig = Rig::new();
    let (unread, pipe) = std::io::pipe().unwrap();
    let viva = Viva::start(rig.command("twitch:demo --json --record chat.jsonl").stdout(pipe).stderr(rig.log_file()));
    let mut peer = rig.twitch.accept().twitch();
    (0..3000).for_each(|n| peer.send(privmsg(n, "ann", "more than a pipe holds")));
    peer.sync();
    drop(unread);
    viva.finish();
    assert_eq!(rig.read("chat.jsonl").lines().count(), 3000);
}

#[test]
fn output_that_nobody_reads_is_bounded_and_the_loss_is_counted() {
    let rig = Rig::new();
    let (unread, pipe) = std::io::pipe().unwrap();
    let viva = Viva::start(rig.command("twitch:demo --json --window 1h").stdout(pipe).stderr(rig.log_file()));
    let mut peer = rig.twitch.accept().twitch();
    // JSON makes six bytes of each, so this is 36 MB of output.
    (0..600).for_each(|n| peer.send(privmsg(n, "ann", &"\x02".repeat(10_000))));
    peer.sync();
    viva.interrupt();
    let output = std::io::read_to_string(unread).unwrap();
    let (chat, results): (Vec<_>, Vec<_>) = output.lines().map(String::from).partition(|line| line.len() > 10_000);
    let dropped = events(&results, "dropped");
    assert!(!dropped.is_empty() && dropped.iter().all(|it| it["what"] == "output"));
    assert_eq!(chat.len() as u64 + dropped.iter().map(|it| it["count"].as_u64().unwrap()).sum::<u64>(), 600);
    assert_eq!(events(&results, "analysis")[0]["messages"], 600);
}

#[test]
fn each_kind_of_twitch_event_is_told_apart_and_json_holds_no_raw_control() {
    let rig = Rig::new();
    let viva = rig.start("twitch:demo");
    let mut peer = rig.twitch.accept().twitch();
    let lines = [
        "@id=1 :a!a@a PRIVMSG #demo :hi ;mod=1;bits=x PRIVMSG #demo :bye",
        "@id=2 :a!a@a PRIVMSG",
        r"@reply-parent-msg-body=x=1\sok;id=3;bits=100 :a!a@a PRIVMSG #demo :Cheer100",
        r"@id=4;login=bo;msg-id=resub;msg-param-cumulative-months=6;system-msg=x=1\sok :tmi.twitch.tv USERNOTICE #demo",
        "@id=5 :a!a@a PRIVMSG #demo :é\u{9b}2J\u{2028}…\x7f",
        "@login=a;target-msg-id=1 :tmi.twitch.tv CLEARMSG #demo :hi",
    ];
    peer.send(lines.join("\r\n"));
    peer.sync();
    let lines = viva.stop();
    let messages = events(&lines, "message");
    let texts = json!(["hi ;mod=1;bits=x PRIVMSG #demo :bye", "Cheer100", "x=1 ok", "é\u{9b}2J\u{2028}…\x7f"]);
    assert_eq!(column(&messages, "text"), texts);
    assert_eq!(column(&messages, "kind"), json!([null, "donation", "subscription", null]));
    assert_eq!(column(&messages, "amount"), json!([null, 100, 6, null]));
    assert_eq!(column(&events(&lines, "deletion"), "id"), json!(["1"]));
    assert_eq!(column(&events(&lines, "dropped"), "what"), json!(["unreadable"]));
    assert!(!lines.concat().contains(['\u{9b}', '\u{2028}', '\x7f']));
}
