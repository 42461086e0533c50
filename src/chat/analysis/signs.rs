//! What a line shows at a glance: laughter, a question, or a bot at work.

use crate::chat::quote::Quote;

#[rustfmt::skip]
const BOTS: [&str; 14] = [
    "nightbot", "streamelements", "streamlabs", "moobot", "fossabot", "wizebot", "botrix", "sery_bot", "soundalerts",
    "supibot", "ssakdook", "싹둑", "빵떡", "뚜봇",
];

pub fn laughs(text: &str) -> bool {
    let in_latin = text.as_bytes().split(|byte| !byte.is_ascii_alphabetic()).any(is_laugh);
    let in_other_letters = || {
        let mut last = ' ';
        text.ends_with('草')
            || text.chars().any(|c| {
                let pair = (std::mem::replace(&mut last, c), c);
                matches!(c, 'ㅋ' | '笑' | '😂' | '🤣' | '😆')
                    || matches!(pair, ('ㅎ', 'ㅎ') | ('하', '하') | ('크', '크') | ('哈', '哈') | ('ｗ', 'ｗ'))
            })
            || text.contains("хах")
            || text.contains("ХАХ")
    };
    (in_latin && !text.contains("www.")) || (!text.is_ascii() && in_other_letters())
}

fn is_laugh(word: &[u8]) -> bool {
    // A channel's own emotes, such as demoLUL.
    if word.ends_with(b"LUL") || word.ends_with(b"Laugh") && word.len() > 5 {
        return true;
    }
    let [first, second, ..] = *word else { return false };
    let only = |letters: &[u8]| word.iter().all(|byte| letters.contains(&byte.to_ascii_lowercase()));
    let has = |part: &[u8]| word.windows(part.len()).any(|it| it.eq_ignore_ascii_case(part));
    let is = |whole: &str| word.eq_ignore_ascii_case(whole.as_bytes());
    match [first, second].map(|byte| byte.to_ascii_lowercase()) {
        [b'l', b'o'] => only(b"lo") && has(b"ol"),
        [b'l', b'u'] => only(b"luw") && has(b"ul") && !is("lull"),
        [b'l', b'm'] => only(b"lmfao") && has(b"ao"),
        [b'x', b'd'] => only(b"xd"),
        [b'w', b'w'] => only(b"w"),
        [b'k', b'k'] => only(b"k") && word.len() > 3,
        [b'k', b'e'] => only(b"kew") && has(b"kek"),
        [b'j', b'a'] => only(b"ja") && has(b"jaja"),
        [b'h' | b'a' | b'b', _] => only(b"habwe") && (has(b"haha") || has(b"hehe")),
        _ => ["rofl", "omegalul", "icant", "mdr", "ptdr"].into_iter().any(is),
    }
}

/// A row of question marks is surprise, not a question.
pub fn is_question(text: &str) -> bool {
    let text = text.trim_end();
    let asked = text.ends_with(['?', '？']) || text.ends_with("나요") || text.ends_with("까요");
    asked && text.chars().filter(|c| c.is_alphabetic()).nth(3).is_some()
}

/// A well-known bot's line, or a command to one, such as a giveaway's `!join`.
pub fn is_bot_talk(quote: &Quote) -> bool {
    let command = quote.text.trim_start().strip_prefix(['!', '！']);
    let name = quote.name().trim_start_matches('@');
    command.is_some_and(|it| it.starts_with(char::is_alphanumeric))
        || BOTS.iter().any(|bot| bot.eq_ignore_ascii_case(name))
}
