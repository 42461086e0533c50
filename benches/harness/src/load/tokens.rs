//! The mock's stamped tokens, found in whatever a server relays.

use viva_bench_provider::stamp::{self, Stamp};

use super::Miss;

/// One reply's, so far.
pub struct Tokens {
    total: u32,
    pub seen: u32,
    scanned: usize,
}

impl Tokens {
    pub fn expecting(total: u32) -> Self {
        Self { total, seen: 0, scanned: 0 }
    }

    /// The next token's time, if `body` has grown to hold it. Once all have come, a repeat of the text is passed over.
    pub fn next_in(&mut self, body: &[u8]) -> Result<Option<u32>, Miss> {
        let Some((stamp, end)) = Stamp::find(&body[self.scanned..]).filter(|_| self.seen < self.total) else {
            self.scanned = self.scanned.max(body.len().saturating_sub(stamp::LENGTH));
            return Ok(None);
        };
        if !stamp.is_at(self.seen) {
            return Err(Miss::Wrong(format!("token {} of {} is lost or out of order", self.seen + 1, self.total)));
        }
        (self.seen, self.scanned) = (self.seen + 1, self.scanned + end);
        Ok(Some(stamp.time))
    }

    pub fn check_whole(&self) -> Result<(), Miss> {
        match self.seen == self.total {
            true => Ok(()),
            false => {
                Err(Miss::Wrong(format!("the reply ended after {} of the model's {} tokens", self.seen, self.total)))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Relays the tokens at `places` a byte at a time, of a reply that has three.
    fn times_in(places: &[u32]) -> Result<Vec<u32>, Miss> {
        let event = |&place: &u32| [b"data: ", &Stamp::new(place, 100 + place).word()[..], b"\n\n"].concat();
        let (body, mut tokens, mut times) =
            (places.iter().flat_map(event).collect::<Vec<_>>(), Tokens::expecting(3), vec![]);
        for end in 0..=body.len() {
            times.extend(tokens.next_in(&body[..end])?);
        }
        tokens.check_whole().map(|()| times)
    }

    #[test]
    fn each_token_is_read_once_however_the_bytes_are_split() {
        assert_eq!(times_in(&[0, 1, 2, 0, 1, 2]).unwrap(), [100, 101, 102]);
    }

    #[test]
    fn a_token_that_is_lost_repeated_or_out_of_order_is_a_wrong_reply() {
        for (places, cause) in [
            (&[0, 2][..], "token 2 of 3"),
            (&[0, 0, 1], "token 2 of 3"),
            (&[1, 0, 2], "token 1 of 3"),
            (&[0, 1], "after 2"),
        ] {
            assert!(matches!(times_in(places), Err(Miss::Wrong(text)) if text.contains(cause)), "{places:?}");
        }
    }
}
