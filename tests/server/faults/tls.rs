//! TLS to both stores, with a certificate for `localhost` from a private authority.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::path::Path;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use viva::local::{Options, Redis};

use super::rig::*;
use crate::support::{Cluster, Node, reserve_port};

#[test]
fn the_stores_are_reached_over_tls_only_with_a_trusted_certificate_for_their_name() {
    let (cluster, postgres_port, redis_port) = cluster_with_tls();
    let roots = cluster.dir.path().join("roots.pem").display().to_string();
    let serve = |postgres_host: &str, query: &str, redis_host: &str, trusted: bool| {
        let mut serve = cluster.serve(&[]);
        serve.env("DATABASE_URL", format!("postgres://viva:hunter2@{postgres_host}:{postgres_port}/postgres?{query}"));
        let (redis_host, rest) = redis_host.split_at(redis_host.find(['?', '#']).unwrap_or(redis_host.len()));
        serve.env("REDIS_URL", format!("rediss://:hunter2@{redis_host}:{redis_port}/{rest}"));
        serve.envs(trusted.then_some(("SSL_CERT_FILE", &roots)));
        serve
    };
    let with_roots = format!("sslmode=verify-full&sslrootcert={roots}");

    for (command, cause) in [
        (serve("localhost", "sslmode=verify-full", "localhost", false), "UnknownIssuer"),
        (serve("localhost", "sslmode=require", "localhost", false), "sslrootcert=/path/to/ca.pem to DATABASE_URL"),
        (serve("localhost", "ssl=true", "localhost", false), "sslmode=no-verify in DATABASE_URL"),
        (serve("127.0.0.1", &with_roots, "localhost", false), "not valid for name"),
        (serve("localhost", &format!("{with_roots}.gone"), "localhost", false), "cannot read the sslrootcert"),
    ] {
        let message = refusal(command);
        assert!(message.contains(cause) && !message.contains("hunter2"), "{message}");
    }

    let mut answers = Vec::new();
    for (command, redis_refusal) in [
        (serve("localhost", "sslmode=verify-full", "localhost", true), None),
        (serve("localhost", &with_roots, "localhost", false), Some("sslrootcert=/path/to/ca.pem to REDIS_URL")),
        (serve("localhost", &with_roots, "127.0.0.1", true), Some("not valid for name")),
        (serve("localhost", &with_roots, &format!("localhost?sslrootcert={roots}"), false), None),
        (serve("127.0.0.1", "sslmode=no-verify", "127.0.0.1?sslmode=no-verify", false), None),
        (serve("127.0.0.1", "sslmode=no-verify", "127.0.0.1#insecure", false), None),
    ] {
        let node = Node::start(command);
        answers.push(Answer::submit(&node));
        assert_charged_once(&cluster, &node, &answers);
        let encrypted = "select bool_and(ssl) from pg_stat_ssl join pg_stat_activity using (pid)
                         where application_name = 'viva' and client_addr is not null and state is not null";
        assert_eq!(cluster.value(encrypted), true);
        match redis_refusal {
            Some(cause) => wait_for_log(&node, cause),
            None => wait_for_subscriber(&cluster, true),
        }
        assert!(!node.log().contains("hunter2"));
        drop(node);
        wait_for_subscriber(&cluster, false);
    }
}

#[test]
fn a_client_certificate_is_presented() {
    let (mut cluster, port, _) = cluster_with_tls();
    let data = cluster.dir.path().join("postgres/data");
    let file = |name: &str| data.join(name).display().to_string();
    fs::copy(cluster.dir.path().join("roots.pem"), data.join("roots.pem")).unwrap();
    fs::write(data.join("postgresql.auto.conf"), "ssl = on\nssl_ca_file = 'roots.pem'\n").unwrap();
    fs::write(data.join("pg_hba.conf"), "hostssl all all all trust clientcert=verify-ca\n").unwrap();
    cluster.postgres.restart().unwrap();
    let url = format!("postgres://viva@localhost:{port}/postgres?sslrootcert={}", file("roots.pem"));
    let works = |url: &str| cluster.command(&["admin", "members"]).env("DATABASE_URL", url).output().unwrap().status;

    assert!(!works(&url).success());
    assert!(works(&format!("{url}&sslcert={}&sslkey={}", file("server.crt"), file("server.key"))).success());
}

fn wait_for_subscriber(cluster: &Cluster, wanted: bool) {
    let mut redis = redis::Client::open(cluster.redis.url() + "?pass=hunter2").unwrap().get_connection().unwrap();
    crate::support::wait_until("the node subscribes", || {
        redis::cmd("PUBSUB").arg("CHANNELS").query::<Vec<String>>(&mut redis).unwrap().is_empty() != wanted
    });
}

fn cluster_with_tls() -> (Cluster, u16, u16) {
    let postgres_port = reserve_port();
    let mut cluster = Cluster::start_with(Some(postgres_port));
    let data = cluster.dir.path().join("postgres/data");
    write_certificates(&cluster.dir.path().join("roots.pem"), &data);
    fs::write(data.join("postgresql.auto.conf"), "ssl = on\n").unwrap();
    cluster.postgres.restart().unwrap();

    let (redis_port, file) = (reserve_port(), |name| data.join(name).display().to_string());
    let settings = [
        ("tls-port", redis_port.to_string()),
        ("tls-cert-file", file("server.crt")),
        ("tls-key-file", file("server.key")),
        ("tls-auth-clients", "no".into()),
        ("requirepass", "hunter2".into()),
    ];
    let settings = settings.map(|(name, value)| (name.into(), value)).into();
    cluster.redis = Redis::start(&cluster.dir.path().join("tls"), Options { tcp_port: None, settings }).unwrap();
    (cluster, postgres_port, redis_port)
}

/// Postgres wants a key that only the owner of its data can read.
fn write_certificates(roots: &Path, data: &Path) {
    let mut authority = CertificateParams::default();
    authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    authority.distinguished_name.push(DnType::CommonName, "A private authority");
    let authority = CertifiedIssuer::self_signed(authority, KeyPair::generate().unwrap()).unwrap();
    let key = KeyPair::generate().unwrap();
    let certificate = CertificateParams::new(["localhost".into()]).unwrap().signed_by(&key, &authority).unwrap();
    fs::write(roots, authority.pem()).unwrap();
    for (name, pem) in [("server.crt", certificate.pem()), ("server.key", key.serialize_pem())] {
        let path = data.join(name);
        fs::write(&path, pem).unwrap();
        fs::set_permissions(&path, fs::Permissions::from_mode(0o600)).unwrap();
        chown(&path, Some(fs::metadata(data).unwrap().uid()), None).unwrap();
    }
}
