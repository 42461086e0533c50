//! The TLS handshake. A thread keeps every page of stack that it has touched, and key exchange touches many, so a
//! few shared threads do the arithmetic. The caller still does all the waiting for the network.

use std::io::{self, ErrorKind, Read, Write};
use std::sync::{LazyLock, mpsc};

use rustls::ClientConnection;
use rustls::pki_types::ServerName;

use crate::pool::Pool;
use crate::tls;

static THREADS: LazyLock<Pool> =
    LazyLock::new(|| Pool::unbounded("tls", std::thread::available_parallelism().map_or(1, Into::into)));

pub fn with(host: &str, socket: &mut (impl Read + Write)) -> io::Result<Box<ClientConnection>> {
    let name = ServerName::try_from(host.to_owned()).map_err(io::Error::other)?;
    let mut connection = compute(|| ClientConnection::new(tls::CLIENT.clone(), name).map(Box::new))?;
    loop {
        while connection.wants_write() {
            connection.write_tls(socket)?;
        }
        if !connection.is_handshaking() {
            return Ok(connection);
        }
        if connection.read_tls(socket)? == 0 {
            return Err(ErrorKind::UnexpectedEof.into());
        }
        connection = compute(move || connection.process_new_packets().map(|_| connection))?;
    }
}

fn compute<T: Send + 'static>(step: impl FnOnce() -> Result<T, rustls::Error> + Send + 'static) -> io::Result<T> {
    let (sender, outcome) = mpsc::sync_channel(1);
    THREADS.run(move || drop(sender.send(step())));
    outcome.recv().map_err(io::Error::other)?.map_err(|error| io::Error::new(ErrorKind::InvalidData, error))
}
