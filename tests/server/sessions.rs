//! The cookie, and the `Host` and `Origin` that it needs. Every request goes to the test's own node.

use serde_json::json;

use crate::support::{Cluster, secret_of, wait_until};

const PASSWORD: &str = "a good password";

#[test]
fn the_cookie_works_only_for_the_servers_own_pages() {
    let cluster = Cluster::start();
    for front in ["tiny-http", "poller"] {
        let node = cluster.node(&["--front", front]);
        let member = node.browser().join(&node.invitation(json!({})), front, PASSWORD);
        let (start, credentials) =
            (json!({"topic": "databases", "questions": 1}), json!({"name": front, "password": PASSWORD}));
        let no_origin = node.anonymous().with("Cookie", &format!("theme=dark; {}", member.header("Cookie")));
        let rebound = no_origin.with("Host", "other.example").with("Origin", "http://other.example");
        let before = cluster.dump();
        for stranger in [
            no_origin.clone(),
            no_origin.with("Origin", "null"),
            no_origin.with("Origin", "http://other.example"),
            no_origin.with("Origin", "http://127.0.0.1:1"),
            rebound.clone(),
        ] {
            stranger.post("/v1/interviews", start.clone()).refused(403, "forbidden");
            stranger.post("/v1/session", credentials.clone()).refused(403, "forbidden");
            stranger.post("/v1/members", json!({})).refused(403, "forbidden");
        }
        assert!(
            no_origin.with("Host", "other.example").get("/v1/me").refused(403, "forbidden").contains("--public-url")
        );
        assert_eq!(cluster.dump(), before);

        no_origin.get("/v1/me").expect(200);
        member.with("Authorization", "Basic YTpi").get("/v1/me").expect(200);
        member.with("Authorization", "Bearer wrong").get("/v1/me").refused(401, "unauthorized");
        member
            .with("Host", "localhost:9")
            .with("Origin", "http://localhost:9")
            .post("/v1/interviews", start.clone())
            .expect(201);
        rebound.with("Authorization", node.member(0).header("Authorization")).post("/v1/interviews", start).expect(201);
    }
}

#[test]
fn the_public_url_sets_the_links_the_known_host_and_a_secure_cookie() {
    let cluster = Cluster::start();
    let node = cluster.node(&["--public-url", "https://Viva.example/"]);
    let url = node.admin().post("/v1/admin/invitations", json!({})).expect(201)["url"].as_str().unwrap().to_owned();
    let printed = cluster.output(&["admin", "invite", "--public-url", "https://viva.example"]);
    assert!([&url, &printed].iter().all(|link| link.starts_with("https://viva.example/#invite=")), "{url} {printed}");
    let join = json!({"link": secret_of(&url), "name": "Member", "password": PASSWORD});
    let proxied = node.anonymous().with("Host", "viva.example");

    proxied.with("Origin", "http://viva.example").post("/v1/members", join.clone()).refused(403, "forbidden");
    let joined = proxied.with("Origin", "https://viva.example").post("/v1/members", join);

    let cookie = joined.headers["Set-Cookie"].to_str().unwrap();
    assert!(["HttpOnly", "SameSite=Strict", "Secure"].iter().all(|flag| cookie.contains(flag)), "{cookie}");
    for bad in ["viva.example", "https://viva.example/viva", "ftp://viva.example"] {
        assert!(cluster.failure(&["admin", "invite", "--public-url", bad]).contains("without a path"));
    }
}

#[test]
fn a_link_signs_in_once_and_a_session_ends_on_signing_out_or_with_age() {
    let cluster = Cluster::start();
    let nodes = [cluster.node(&[]), cluster.node(&[])];
    let link = || json!({"link": secret_of(&cluster.output(&["admin", "sign-in"]))});
    let used = link();
    let (leaving, staying) = (nodes[0].browser().sign_in(used.clone()), nodes[0].browser().sign_in(link()));
    nodes[0].browser().post("/v1/session", used).refused(401, "unauthorized");
    let elsewhere = nodes[1].browser().with("Cookie", leaving.header("Cookie"));
    elsewhere.get("/v1/me").expect(200);

    assert!(leaving.delete("/v1/session").headers["Set-Cookie"].to_str().unwrap().contains("Max-Age=0"));

    leaving.get("/v1/me").refused(401, "unauthorized");
    staying.get("/v1/me").expect(200);
    cluster.sql().batch_execute("update access_tokens set expires_at = expires_at - interval '31 days'").unwrap();
    wait_until("both have ended", || [&elsewhere, &staying.client].iter().all(|one| one.get("/v1/me").status == 401));
}
