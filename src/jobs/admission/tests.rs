use proptest::collection::vec;
use proptest::prelude::*;
use serde_json::json;
use uuid::Uuid;

use super::*;
use crate::practice::answer;

/// What Postgres might say of the request at `index`.
fn ruling(index: usize, has_place: bool, choice: u8) -> Option<Ruling> {
    let job = json!({
        "member": Uuid::nil(), "subject": Uuid::nil(), "n": 1, "version": 1, "attempt": 1, "crashes": 0, "streams": false,
        "task": {}, "status": {},
    });
    let row = match choice % 5 {
        0 => json!({"index": index, "objection": "repeat"}),
        1 => json!({"index": index, "objection": "busy"}),
        _ if !has_place => json!({"index": index, "objection": "no_place"}),
        2 => return None,
        _ => json!({"index": index, "job": job}),
    };
    serde_json::from_str(&row.to_string()).unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn each_applicant_is_decided_once_and_a_flood_never_reaches_postgres(
        tries in vec(195..205u32, 1..12),
        mut places in 0..12u32,
        choices in vec(any::<u8>(), 64),
    ) {
        let holder = Holder { node: Uuid::nil(), lease: Duration::ZERO, abilities: &["terms"], quota: 0 };
        let job = || NewJob { key: answer::key(Uuid::nil(), Uuid::nil(), 1), input: String::new(), streams: false, request: None };
        let batch = (0..tries.len()).map(|id| Applicant::new(job(), id)).collect();
        let (mut admission, mut choices, mut queries) = (Admission::new(batch, tries.clone(), holder), choices.into_iter().cycle(), 0);

        while admission.next_query(|| places.checked_sub(1).map(|left| places = left)).is_some() {
            queries += 1;
            let asked = &admission.groups.last().unwrap().applicants;
            prop_assert!(asked.iter().all(|one| tries[one.reply] <= MOST_TRIES));
            let result = match choices.next().unwrap() % 8 {
                0 => Err(Error::Internal),
                1 => Err(Error::DatabaseDown),
                _ => Ok(asked.iter().enumerate().zip(&mut choices)
                    .filter_map(|((index, one), choice)| ruling(index, one.place.is_some(), choice)).collect()),
            };
            admission.rule(result);
        }

        let Decided { taken, repeats, refused, postponed } = admission.decided();
        prop_assert!(postponed.iter().all(|one| one.place.is_none()) && queries <= 2 + 2 * tries.len());
        let others = refused.iter().map(|(_, one)| one).chain(&postponed).map(|one| one.reply);
        let mut decided: Vec<_> = taken.iter().map(|one| one.2).chain(repeats.iter().map(|one| one.1)).chain(others).collect();
        decided.sort();
        prop_assert!(decided.into_iter().eq(0..tries.len()));
    }
}
