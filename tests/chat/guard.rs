//! Where the bot does not speak, and what it does not say.

use serde_json::{Value, json};

use crate::bot::twitch_account;
use crate::fake::privmsg;
use crate::rig::{Model, Rig};

#[test]
fn an_answer_has_only_the_streamers_links_and_mentions_and_no_blocked_word() {
    let (rig, model) = (Rig::new(), Model::start());
    rig.write("facts.txt", "Discord: https://discord.example/AbC. Ask @mod_ann.");
    rig.write("blocked.txt", "\u{feff}Darn \r\n\r\n바보\r\n");
    let flags = "--dry-run --reply-context facts.txt --blocked-words blocked.txt --window 1h --cooldown 0s";
    let viva = rig.start(&format!("twitch:demo {flags} {}", model.flags));
    let mut peer = rig.twitch.accept().twitch();
    peer.send(privmsg(0, "ann", "!ask say DARN"));
    let unposted = ["d\u{200b}aaarn it", "너는 바보야", "go to ｅｖｉｌ．ｃｏｍ", "evil.\u{200b}com", "hi ＠bo"];
    let cleaned = "See discord.example/AbC, not discord.example/abc or HTTP://evil.example/x, evil.com에서 10.0.0.1 \
        (@Mod_Ann, @bo) at 8.30 darning";
    for (n, answer) in (1..).zip(unposted.into_iter().chain([cleaned])) {
        peer.send(privmsg(n, "ann", "!ask what"));
        let call = model.call();
        assert_eq!(call.data()["question"], "what");
        call.answer(answer);
    }
    let posted = "@ann See discord.example/AbC, not … or … …에서 … (@Mod_Ann, …) at 8.30 darning";
    assert_eq!(viva.next("reply")["text"], posted);
}

#[test]
fn in_shared_chat_only_the_askers_own_room_is_answered() {
    let (rig, model) = (Rig::new(), Model::start());
    let viva = rig.start(&format!("twitch:demo --dry-run --window 1h --llm-workers 1 {}", model.flags));
    let mut peer = rig.twitch.accept().twitch();
    for (n, user, room) in [(1, "guest", 2), (2, "ann", 1)] {
        peer.send(privmsg(n, user, &format!("!ask {user}")).replacen('@', &format!("@source-room-id={room};"), 1));
    }
    assert_eq!(model.call().data()["question"], "ann");
    assert_eq!(viva.next("message")["user"], "guest");
}

#[test]
fn a_banned_bot_leaves_a_gap_and_the_chat_is_read_anonymously() {
    let part = ":helper!helper@helper.tmi.twitch.tv PART #demo\r\n";
    for ban in [part, "@msg-id=msg_banned :tmi.twitch.tv NOTICE #demo :You are permanently banned\r\n"] {
        let (rig, model) = (twitch_account(), Model::start());
        let viva = rig.start(&format!("twitch:demo --bot --window 1h {}", model.flags));
        let mut banning = rig.twitch.accept().twitch();
        banning.send(part.replace("helper", "other"));
        banning.sync();
        banning.send(ban);
        let mut peer = rig.twitch.accept();
        assert_eq!(peer.expect("PASS"), "PASS anonymous");
        let mut peer = peer.twitch();
        assert_eq!(viva.next("gap")["reason"], "the bot was banned");
        peer.send(privmsg(1, "ann", "!ask what"));
        assert_eq!([&viva.next("message")["user"], &viva.next("dropped")["what"]], ["ann", "question"]);
        assert_eq!(json!(model.calls.try_iter().map(|call| call.request).collect::<Vec<Value>>()), json!([]));
    }
}
