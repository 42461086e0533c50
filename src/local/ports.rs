//! Ports for the servers that tests and benchmarks start.

use std::net::{Ipv4Addr, SocketAddr};

use socket2::{Domain, Socket, Type};

/// A port of 127.0.0.1 that the kernel hands to nobody else until this process ends.
///
/// A server that sets `SO_REUSEADDR` can listen on it, again and again. While none does, it refuses connections.
pub fn reserve_address() -> std::io::Result<SocketAddr> {
    let socket = Socket::new(Domain::IPV4, Type::STREAM, None)?;
    socket.set_reuse_address(true)?;
    socket.bind(&SocketAddr::from((Ipv4Addr::LOCALHOST, 0)).into())?;
    let address = socket.local_addr()?.as_socket().expect("it is an IPv4 socket");
    // Closing it would free the port for any socket that asks before the server does.
    std::mem::forget(socket);
    Ok(address)
}
