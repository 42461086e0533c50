//! Invitations, passwords and allowances.

use serde_json::json;

use crate::support::{Cluster, at_once, column, secret_of};

const PASSWORD: &str = "a good password";

#[test]
fn an_invitation_admits_its_number_of_people_and_no_more() {
    let cluster = Cluster::start();
    let node = cluster.node(&[]);
    let link = secret_of(&cluster.output(&["admin", "invite", "--people", "3", "--tokens", "7"]));

    let replies = at_once(8, |index| {
        node.browser()
            .post("/v1/members", json!({"link": link, "name": format!("Member {index}"), "password": PASSWORD}))
    });

    assert!(replies.iter().all(|reply| [201, 401].contains(&reply.status)));
    assert_eq!(column(&node.admin().get("/v1/admin/members").json["members"], "tokens"), json!([7, 7, 7]));
    cluster.assert_audit_is_clean();
}

#[test]
fn a_refused_name_or_password_leaves_the_invitation_and_only_an_open_one_admits() {
    let cluster = Cluster::start();
    let node = cluster.node(&[]);
    node.browser().join(&node.invitation(json!({})), "Zoë 김", PASSWORD);
    let join = |link: &str, name: &str, password: &str| {
        node.browser().post("/v1/members", json!({"link": link, "name": name, "password": password}))
    };
    let link = node.invitation(json!({}));
    for taken in [" ZOE\u{308}  김", "Zo\u{200B}ë 김", "Owner"] {
        join(&link, taken, PASSWORD).refused(409, "conflict");
    }
    assert!(join(&link, "New", "short").refused(400, "invalid_request").contains("8 to 256"));
    node.browser().post("/v1/session", json!({"link": link})).refused(401, "unauthorized");
    let swelling: String = ('\u{3300}'..='\u{3357}').flat_map(|c| [c, '\u{FDFA}']).collect();
    assert_eq!(join(&link, &swelling, PASSWORD).expect(201)["name"], swelling);
    join(&link, "Second", PASSWORD).refused(401, "unauthorized");

    let expired = node.invitation(json!({"days": 1}));
    cluster.sql().batch_execute("update links set expires_at = expires_at - interval '25 hours'").unwrap();
    join(&expired, "Late", PASSWORD).refused(401, "unauthorized");
    let (cancelled, sign_in) = (node.invitation(json!({"people": 30})), cluster.output(&["admin", "sign-in"]));
    assert_eq!(cluster.output(&["admin", "cancel-invites"]), "invitations closed: 1");
    join(&cancelled, "Uninvited", PASSWORD).refused(401, "unauthorized");
    join(&secret_of(&sign_in), "Uninvited", PASSWORD).refused(401, "unauthorized");
    node.browser().sign_in(json!({"link": secret_of(&sign_in)}));
}

#[test]
fn ten_wrong_passwords_close_a_name_on_every_node_for_a_while() {
    let cluster = Cluster::start();
    let nodes = [cluster.node(&[]), cluster.node(&[])];
    nodes[0].browser().join(&nodes[0].invitation(json!({})), "Zoë", "café au lait");
    let sign_in = |index: usize, name: &str, password: &str| {
        nodes[index % 2].browser().post("/v1/session", json!({"name": name, "password": password}))
    };
    assert_eq!(sign_in(0, "Zoë", "wrong").json, sign_in(0, "Nobody", "wrong").json);
    sign_in(1, " ZOË ", "cafe\u{301} au lait").expect(201);
    assert!(cluster.value("select password_hash from members").as_str().unwrap().starts_with("$argon2id$"));

    let mut statuses = at_once(14, |index| sign_in(index, "zoë", "wrong").status);

    statuses.sort();
    assert_eq!(statuses, [&[401; 10][..], &[429; 4]].concat());
    sign_in(0, "Zoë", "café au lait").refused(429, "rate_limited");
    sign_in(0, "Nobody", "wrong").refused(401, "unauthorized");
    cluster.sql().batch_execute("update sign_in_tries set until = now()").unwrap();
    sign_in(0, "Zoë", "café au lait").expect(201);
}

#[test]
fn changing_a_password_needs_the_old_one_and_ends_other_sessions() {
    let cluster = Cluster::start();
    let node = cluster.node(&[]);
    let here = node.browser().join(&node.invitation(json!({})), "Member", PASSWORD);
    let there = node.browser().sign_in(json!({"name": "Member", "password": PASSWORD}));

    here.put("/v1/me/password", json!({"password": "another password"})).refused(403, "forbidden");
    there.get("/v1/me").expect(200);
    here.put("/v1/me/password", json!({"password": "another password", "current_password": PASSWORD})).expect(204);

    here.get("/v1/me").expect(200);
    there.get("/v1/me").refused(401, "unauthorized");
    node.browser().post("/v1/session", json!({"name": "Member", "password": PASSWORD})).refused(401, "unauthorized");
    node.browser().sign_in(json!({"name": "Member", "password": "another password"}));
}

#[test]
fn a_member_made_with_a_key_cannot_take_a_name_that_signs_another_in() {
    let cluster = Cluster::start();
    let node = cluster.node(&[]);
    let set_password = |name: &str| {
        let key = cluster.output(&["admin", "add", name]);
        node.with_key(&key).put("/v1/me/password", json!({"password": PASSWORD}))
    };
    set_password("Twin").expect(204);
    set_password("twin").refused(409, "conflict");
    set_password("Owner").refused(409, "conflict");

    let owner = node.browser().sign_in(json!({"link": secret_of(&cluster.output(&["admin", "sign-in"]))}));
    owner.put("/v1/me/password", json!({"password": PASSWORD})).expect(204);
    assert_eq!(node.browser().sign_in(json!({"name": "owner", "password": PASSWORD})).id, owner.id);
}

#[test]
fn the_allowance_tops_up_once_a_day_through_the_ledger_and_only_when_set() {
    let cluster = Cluster::start();
    let plain = cluster.node(&[]);
    let (member, rich) = (plain.member(1), plain.member(50));
    assert_eq!(member.tokens(), 1);
    let nodes = [cluster.node(&["--daily-tokens", "3"]), cluster.node(&["--daily-tokens", "3"])];

    assert_eq!(at_once(8, |index| member.at(&nodes[index % 2]).tokens()), [3; 8]);
    assert_eq!(rich.at(&nodes[0]).tokens(), 50);
    member.turn(&member.start(1), 1, "text");
    assert_eq!(member.at(&cluster.node(&["--daily-tokens", "3"])).tokens(), 2);

    cluster.sql().batch_execute("update members set allowance_day = allowance_day - 4").unwrap();
    crate::support::wait_until("the next allowance comes", || member.at(&nodes[0]).tokens() == 3);
    let entries = &member.get("/v1/me/ledger").json["entries"];
    assert_eq!(column(entries, "reason"), json!(["allowance", "answer", "allowance", "grant"]));
    cluster.assert_audit_is_clean();
}

#[test]
fn an_owner_who_runs_out_is_told_a_command_that_tops_up() {
    let cluster = Cluster::start();
    let node = cluster.node(&[]);
    let owner = node.browser().sign_in(json!({"link": secret_of(&cluster.output(&["admin", "sign-in"]))}));
    let interview = owner.start(1);
    cluster.sql().batch_execute("update members set tokens = 0").unwrap();

    let detail = owner.answer(&interview, 1, "text").refused(402, "no_tokens");

    cluster.output(&detail.split('`').nth(1).unwrap().split(' ').skip(1).collect::<Vec<_>>());
    owner.answer(&interview, 1, "text").expect(202);
}
