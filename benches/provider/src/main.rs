//! The model that the benchmarks call. It shares the machine with what they measure, so it has one thread.
//!
//! One port takes both HTTPS and plain HTTP, which is how the harness steers it.

mod calls;
mod routes;

use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;
use clap::Parser;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tokio::net::{TcpSocket, TcpStream};
use tokio::task::{LocalSet, spawn_local, unconstrained};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::rustls::server::NoServerSessionStorage;
use tokio_rustls::rustls::{ServerConfig, crypto};

use crate::calls::Model;

/// The kernel lowers it to its own limit.
const BACKLOG: u32 = 65_535;
/// The first byte of a TLS handshake.
const HANDSHAKE: u8 = 0x16;

/// Stands in for a model's provider. scripts/bench starts it.
#[derive(Parser)]
struct Args {
    #[arg(long, value_name = "ADDR")]
    listen: SocketAddr,
    /// A PEM file with the certificate and its key
    #[arg(long, value_name = "FILE")]
    identity: PathBuf,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> anyhow::Result<()> {
    let Args { listen, identity } = Args::parse();
    rlimit::increase_nofile_limit(u64::MAX)?;
    let tls = acceptor(&identity).with_context(|| format!("cannot use {} for TLS", identity.display()))?;
    let socket = if listen.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    socket.set_reuseaddr(true)?;
    socket.bind(listen).with_context(|| format!("cannot listen on {listen}"))?;
    let (listener, model) = (socket.listen(BACKLOG)?, &*Box::leak(Box::<Model>::default()));
    // Unconstrained, so that the backlog is emptied between handshakes and a burst does not overflow it.
    let accepting = unconstrained(async {
        loop {
            let (stream, _) = listener.accept().await.context("cannot accept a connection")?;
            spawn_local(serve(stream, tls.clone(), model));
        }
    });
    LocalSet::new().run_until(accepting).await
}

fn acceptor(identity: &Path) -> anyhow::Result<TlsAcceptor> {
    let mut config = ServerConfig::builder_with_provider(Arc::new(crypto::aws_lc_rs::default_provider()))
        .with_safe_default_protocol_versions()?
        .with_no_client_auth()
        .with_single_cert(vec![CertificateDer::from_pem_file(identity)?], PrivateKeyDer::from_pem_file(identity)?)?;
    // No resumption, so that a new connection costs every client the same whole handshake.
    (config.session_storage, config.send_tls13_tickets) = (Arc::new(NoServerSessionStorage {}), 0);
    Ok(Arc::new(config).into())
}

/// An error is a client that left, which the counts show.
async fn serve(stream: TcpStream, tls: TlsAcceptor, model: &'static Model) -> anyhow::Result<()> {
    stream.set_nodelay(true)?;
    let mut first = [0];
    stream.peek(&mut first).await?;
    let has_tls = first == [HANDSHAKE];
    let service = service_fn(move |request| routes::answer(model, request, has_tls));
    let mut http = http1::Builder::new();
    // One buffer, so that a token is one TLS record and one write.
    http.auto_date_header(false).writev(false);
    if !has_tls {
        return Ok(http.serve_connection(TokioIo::new(stream), service).await?);
    }
    let stream = tls.accept(stream).await.inspect_err(|error| eprintln!("a handshake failed: {error}"))?;
    model.count(|report| report.handshakes += 1);
    Ok(http.serve_connection(TokioIo::new(stream), service).await?)
}
