//! From `DATABASE_URL` to a connection.

use std::fmt;
use std::net::IpAddr;
use std::time::Duration;

use anyhow::{Context, ensure};
use postgres::config::{Host, SslMode, TargetSessionAttrs};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use tokio_postgres_rustls::MakeRustlsConnect;

use crate::tls;

/// Run on every pooled connection.
///
/// The time-outs free the locks and connections of a frozen or vanished node. Only `tcp_user_timeout` ends a
/// statement whose large result is not being read. Every pooled statement goes by index, and a kept plan made while
/// a table was tiny must stay right as it grows, so the planner's other choices are off. For the same reason, a
/// condition that must not lead to another index than the primary key is spelt `is not distinct from`.
pub const SESSION_SETTINGS: &str = "
    set statement_timeout = '10s';
    set lock_timeout = '5s';
    set idle_in_transaction_session_timeout = '3s';
    set tcp_user_timeout = '10s';
    set tcp_keepalives_idle = '30s';
    set default_transaction_isolation = 'read committed';
    set timezone = 'UTC';
    set plan_cache_mode = force_generic_plan;
    set jit = off;
    set enable_seqscan = off;
    set enable_bitmapscan = off;
    set enable_hashjoin = off;
    set enable_mergejoin = off";

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);

/// `Display` names the server and the database, without the password.
#[derive(Clone)]
pub struct Target {
    pub config: postgres::Config,
    pub tls: MakeRustlsConnect,
}

impl Target {
    /// TLS always verifies the certificate and the host name, so `require` and `verify-*` are the same.
    pub fn parse(url: &str) -> anyhow::Result<Self> {
        let (base, query) = url.trim().split_once('?').unwrap_or((url.trim(), ""));
        let (mut kept, mut root_file) = (Vec::new(), None);
        for parameter in query.split('&').filter(|parameter| !parameter.is_empty()) {
            match parameter.split_once('=') {
                Some(("sslmode", "verify-ca" | "verify-full")) => kept.push("sslmode=require"),
                Some(("sslrootcert", "system")) => {}
                Some(("sslrootcert", path)) => {
                    root_file = Some(percent_encoding::percent_decode_str(path).decode_utf8()?)
                }
                _ => kept.push(parameter),
            }
        }
        let url = if kept.is_empty() { base.to_owned() } else { format!("{base}?{}", kept.join("&")) };
        let mut config: postgres::Config =
            url.parse().context("DATABASE_URL is not like postgres://user@host/database")?;
        // Whoever names the roots expects a certificate to be checked against them.
        if config.get_ssl_mode() == SslMode::Prefer && query.contains("sslrootcert=") {
            config.ssl_mode(SslMode::Require);
        }
        // A server on this machine usually has a self-signed certificate, and no network to be wary of.
        if config.get_ssl_mode() == SslMode::Prefer && config.get_hosts().iter().all(is_local) {
            config.ssl_mode(SslMode::Disable);
        }
        let timeout = config.get_connect_timeout().copied().unwrap_or(CONNECT_TIMEOUT);
        // Connections are kept for good, so one made to a standby during a failover would never work.
        config.target_session_attrs(TargetSessionAttrs::ReadWrite);
        config.connect_timeout(timeout).application_name("viva");
        config.keepalives_idle(Duration::from_secs(10)).keepalives_interval(Duration::from_secs(2));
        config.tcp_user_timeout(Duration::from_secs(15));
        let roots = match root_file {
            _ if config.get_ssl_mode() == SslMode::Disable => Vec::new(),
            Some(path) => CertificateDer::pem_file_iter(&*path)
                .and_then(Iterator::collect)
                .with_context(|| format!("cannot read the sslrootcert {path}"))?,
            None => tls::ROOTS.clone(),
        };
        Ok(Self { config, tls: MakeRustlsConnect::new(tls::client_trusting(roots)) })
    }

    /// A connection of its own, for migrations and the audit, which may take long and scan whole tables.
    pub fn connect(&self) -> anyhow::Result<postgres::Client> {
        // The library's time-out covers only each host's socket, and a frozen server's kernel still accepts those.
        let tries = self.config.get_hosts().len() as u32 + 2;
        let patience = self.config.get_connect_timeout().unwrap_or(&CONNECT_TIMEOUT).saturating_mul(tries);
        let (Self { config, tls }, (report, connected)) = (self.clone(), crossbeam_channel::bounded(1));
        std::thread::Builder::new().name("connect".into()).spawn(move || report.send(config.connect(tls)).is_ok())?;
        let outcome = connected
            .recv_timeout(patience)
            .ok()
            .with_context(|| format!("{self} did not answer within {patience:?}"))?;
        let mut client = outcome.with_context(|| format!("cannot connect to {self}"))?;
        let encoding: String = client.query_one("show server_encoding", &[])?.get(0);
        ensure!(encoding == "UTF8", "{self} is in {encoding}; create it with `createdb -E UTF8 -T template0`");
        Ok(client)
    }
}

fn is_local(host: &Host) -> bool {
    match host {
        Host::Tcp(name) => name == "localhost" || name.parse().is_ok_and(|address: IpAddr| address.is_loopback()),
        Host::Unix(_) => true,
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Postgres database {}", self.config.get_dbname().or(self.config.get_user()).unwrap_or("(default)"))?;
        match self.config.get_hosts().first() {
            Some(Host::Tcp(name)) => write!(f, " at {name}:{}", self.config.get_ports().first().unwrap_or(&5432)),
            Some(Host::Unix(path)) => write!(f, " at {}", path.display()),
            None => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tls_is_required_when_asked_for_and_tried_across_a_network() {
        for (url, mode) in [
            ("postgres://u@db.example/viva?sslmode=verify-full&sslrootcert=system", SslMode::Require),
            ("postgres://u@localhost/viva?sslmode=require", SslMode::Require),
            ("postgres://u@localhost/viva?sslrootcert=system", SslMode::Require),
            ("postgres://u@db.example/viva", SslMode::Prefer),
            (" postgres://u@127.0.0.1/viva\r\n", SslMode::Disable),
        ] {
            assert_eq!(Target::parse(url).unwrap().config.get_ssl_mode(), mode, "{url}");
        }
    }

    #[test]
    fn the_name_of_a_target_has_no_password() {
        let target = Target::parse("postgres://u:secret@127.0.0.1:6543/viva").unwrap();
        assert_eq!(target.to_string(), "Postgres database viva at 127.0.0.1:6543");
    }
}
