//! Korean joins particles to its nouns, and reacts in bare letters. Neither says what the chat is about.

#[derive(Clone, Copy, PartialEq)]
enum After {
    Vowel,
    Consonant,
    Either,
}

/// Longest first. Each with the sound that it follows, and whether nouns seldom end in it, unlike the 이 of 고양이.
#[rustfmt::skip]
const PARTICLES: [(&str, After, bool); 33] = {
    use After::*;
    [
        ("에서는", Either, true), ("에서도", Either, true), ("한테는", Either, true), ("이에요", Consonant, true),
        ("에서", Either, true), ("에게", Either, true), ("한테", Either, true), ("까지", Either, true),
        ("부터", Either, true), ("처럼", Either, true), ("보다", Either, true), ("에는", Either, true),
        ("으로", Consonant, true), ("이랑", Consonant, true), ("이야", Consonant, false), ("이다", Consonant, false),
        ("이네", Consonant, false), ("은", Consonant, true), ("는", Vowel, true), ("을", Consonant, true),
        ("를", Vowel, true), ("가", Vowel, true), ("에", Either, true), ("이", Consonant, false),
        ("의", Either, false), ("도", Either, false), ("만", Either, false), ("로", Either, false),
        ("와", Vowel, false), ("과", Consonant, false), ("랑", Vowel, false), ("야", Vowel, false), ("네", Vowel, false),
    ]
};

pub fn is_syllable(c: char) -> bool {
    ('가'..='힣').contains(&c)
}

/// A letter by itself, as in ㅋㅋ, ㅠㅠ and ㄷㄷ.
pub fn is_bare_letter(c: char) -> bool {
    ('ㄱ'..='ㅣ').contains(&c)
}

/// What the word is without each particle that it may end in, and whether that is sure without other evidence.
pub fn stems(word: &str) -> impl Iterator<Item = (&str, bool)> {
    let particles = if word.ends_with(is_syllable) { &PARTICLES[..] } else { &[] };
    particles.iter().filter_map(move |&(particle, after, is_telling)| {
        let stem = word.strip_suffix(particle)?;
        let last = stem.chars().next_back()?;
        if !is_syllable(last) {
            return Some((stem, stem.ends_with(char::is_alphabetic)));
        }
        let sound =
            if (u32::from(last) - u32::from('가')).is_multiple_of(28) { After::Vowel } else { After::Consonant };
        (after == After::Either || after == sound).then_some((stem, is_telling && stem.chars().nth(1).is_some()))
    })
}

/// Exclamations, adverbs and pronouns, which fit any subject.
#[rustfmt::skip]
pub fn is_filler(word: &str) -> bool {
    word.chars().all(|c| is_bare_letter(c) || "아어오우와워으악앗엌헐헉흠음응엥앜읭캬크하허호히흐휴야네예넵옹잉".contains(c))
        || matches!(
            word,
            "이" | "그" | "저" | "좀" | "왜" | "뭐" | "안" | "다" | "또" | "더" | "나" | "너" | "난" | "잘" | "못" | "걍"
                | "거" | "것" | "수" | "게" | "한" | "굿" | "이거" | "그거" | "저거" | "이게" | "그게" | "저게" | "이건"
                | "그건" | "저건" | "이걸" | "근데" | "그냥" | "진짜" | "정말" | "너무" | "완전" | "아니" | "그리고"
                | "그럼" | "그래" | "그래서" | "이제" | "지금" | "오늘" | "내가" | "제가" | "나도" | "저도" | "나는"
                | "여기" | "역시" | "대박" | "미친" | "미쳤다" | "레알" | "뭐야" | "뭐임" | "뭔데" | "제발" | "아이고"
                | "맞아" | "많이" | "언제" | "어디" | "무슨" | "이런" | "그런" | "있는" | "없는" | "하는" | "하고"
        )
}
