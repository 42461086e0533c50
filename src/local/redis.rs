//! The private Redis. It persists nothing: Postgres holds the truth.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::Result;

use super::home::Home;
use super::programs;
use super::server::{Options, Program, Server};

pub type Redis = Server<RedisProgram>;

const SOCKET: &str = "redis.sock";
const PING_LIMIT: Duration = Duration::from_secs(1);

pub struct RedisProgram(PathBuf);

impl Program for RedisProgram {
    const NAME: &str = "Redis";

    fn prepare(_: &mut Home) -> Result<Self> {
        programs::redis().map(Self)
    }

    fn command(&self, home: &Home, sockets: &Path, options: &Options) -> Result<Command> {
        let mut command = home.command(&self.0)?;
        command.args(["--port", &options.tcp_port.unwrap_or(0).to_string(), "--bind", "127.0.0.1"]);
        command.arg("--unixsocket").arg(sockets.join(SOCKET)).args(["--unixsocketperm", "600"]);
        // The socket directory is emptied before each run, so not even a dump made by hand is ever loaded.
        command.arg("--dir").arg(sockets).args(["--save", "", "--appendonly", "no"]);
        for (name, value) in &options.settings {
            command.arg(format!("--{name}")).arg(value);
        }
        Ok(command)
    }

    fn is_ready(_: &Home, url: &str) -> bool {
        let ping = || {
            let mut connection = redis::Client::open(url)?.get_connection_with_timeout(PING_LIMIT)?;
            connection.set_read_timeout(Some(PING_LIMIT))?;
            redis::cmd("PING").exec(&mut connection)
        };
        // A refusal, such as a demand for a password, is an answer too.
        ping().err().is_none_or(|error| error.code() == Some("NOAUTH"))
    }

    fn url(sockets: &Path, _: &Options) -> String {
        format!("redis+unix://{}", sockets.join(SOCKET).display())
    }

    fn tcp_url(port: u16) -> String {
        format!("redis://127.0.0.1:{port}")
    }
}
