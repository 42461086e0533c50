//! Which token may come next. Each phrase stands between two timestamps: without them, the model drops whole sentences.

use rten_simd::SimdOp;
use rten_vecmath::{MaxNum, Softmax, Sum};

use super::tokens::END;

const NEVER: f32 = f32::MIN;
/// The first phrase starts within a second.
const LATEST_START: usize = 50;
/// A loop is a run of words that comes this often in a row, and takes at least that many tokens in all.
const REPEATS: usize = 4;
const SHORTEST_LOOP: usize = 24;

/// The likeliest token that may follow `written`, and the logarithm of its probability.
pub fn choose(mut logits: Vec<f32>, written: &[u32], first_timestamp: u32, banned: &[u32]) -> (u32, f32) {
    let (end, first) = (END as usize, first_timestamp as usize);
    banned.iter().for_each(|&token| logits[token as usize] = NEVER);
    logits[end + 1..first].fill(NEVER);
    let latest = written.iter().rfind(|&&token| token > END).map_or(first, |&token| token as usize);
    let (closed, open) = match *written {
        [] => (0..first, first + LATEST_START + 1),
        // A phrase has ended, so the next starts or the text ends.
        [.., word, last] if word < END && last > END => {
            logits[..end].fill(NEVER);
            (first..latest, logits.len())
        }
        [.., last] if last > END => (0..0, first),
        _ => (first..latest + 1, logits.len()),
    };
    logits[closed].fill(NEVER);
    logits[open..].fill(NEVER);
    let chances = chances(logits);
    // The chance of a timestamp is spread over many tokens, so they count together.
    let (of_timestamps, of_best) = (Sum::new(&chances[first..]).dispatch(), MaxNum::new(&chances[..first]).dispatch());
    let (from, among) = if of_timestamps > of_best { (first, of_timestamps) } else { (0, 1.0) };
    let best = MaxNum::new(&chances[from..]).dispatch();
    let token = chances[from..].iter().position(|&chance| chance == best).map_or(end, |place| from + place);
    (token as u32, (best / among).ln())
}

pub fn chances(mut logits: Vec<f32>) -> Vec<f32> {
    Softmax::new_mut(&mut logits).dispatch();
    logits
}

/// If `written` ends in a loop, the place of the word with which it first repeats itself.
pub fn start_of_loop(written: &[u32]) -> Option<usize> {
    let (places, words): (Vec<_>, Vec<u32>) =
        written.iter().copied().enumerate().filter(|&(_, token)| token < END).unzip();
    (1..=words.len() / REPEATS).find_map(|period| {
        let start = words.len().checked_sub((period * REPEATS).max(SHORTEST_LOOP))?;
        (words[start..words.len() - period] == words[start + period..]).then(|| places[start + period])
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const ZERO: u32 = END + 10;

    #[test]
    fn whatever_the_model_prefers_phrases_stand_between_timestamps_that_never_go_back() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..10 {
            let mut written = Vec::new();
            while written.len() < 20 && written.last() != Some(&END) {
                let mut logits = vec![-50.0; ZERO as usize + 1501];
                for token in [7, 8, END + 1, ZERO + random.u32(..100), ZERO + random.u32(..1501)] {
                    logits[token as usize] = random.f32() * 10.0;
                }
                written.push(choose(logits, &written, ZERO, &[7]).0);
            }
            let times: Vec<_> = written.iter().filter(|&&token| token > END).collect();
            assert!(
                (ZERO..=ZERO + 50).contains(&written[0]) && times.is_sorted() && !written.contains(&7),
                "{written:?}"
            );
            let between: Vec<_> = written.split(|&token| token <= END).filter(|run| !run.is_empty()).collect();
            assert!(between.iter().rev().skip(1).rev().skip(1).all(|run| run.len() == 2), "{written:?}");
        }
    }

    #[test]
    fn a_loop_is_found_across_timestamps_and_a_stammer_is_not_one() {
        let phrase = |time| [ZERO + time, 1, 2, 3, 4, 5, 6, ZERO + time + 1];
        let looped = [&[ZERO, 9, ZERO + 1][..], &phrase(1), &phrase(2), &phrase(3), &phrase(4)].concat();
        assert_eq!(start_of_loop(&looped), Some(12));
        assert_eq!(start_of_loop(&looped[..looped.len() - 2]), None);
        assert_eq!([start_of_loop(&[5; 8]), start_of_loop(&[5; 24])], [None, Some(1)]);
    }
}
