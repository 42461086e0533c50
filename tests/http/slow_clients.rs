//! Clients that stall, and the deadlines that deal with them. The rig has two workers.

use std::io::Write;
use std::thread;

use viva::http::Front;

use crate::client::{get, put, put_chunked};
use crate::rig::{Rig, SHORT, text, wait_until};

on_both_fronts!(
    stalled_uploads_hold_no_worker,
    clients_that_never_read_hold_no_worker,
    small_replies_to_a_full_socket_are_kept_in_order,
    a_stream_drops_a_client_that_falls_far_behind,
    a_client_that_stops_reading_is_dropped,
    an_idle_connection_is_closed_and_accepting_goes_on,
    a_trickled_body_runs_out_of_time,
    no_deadline_cuts_a_deferred_reply_or_a_quiet_stream,
);

/// Far more than the kernel buffers for one connection.
const FLOOD_BYTES: usize = 16 << 20;

fn stalled_uploads_hold_no_worker(front: Front) {
    let rig = Rig::start(front);
    let body = "a".repeat(2000);
    let requests = [put("/echo", "", &body), put_chunked(&format!("7d0\r\n{body}\r\n0\r\n\r\n"))];
    let mut stalled: Vec<_> = requests.iter().cycle().take(200).map(|request| (rig.connect(), request)).collect();
    for (client, request) in &mut stalled {
        client.send(&request[..500]);
    }
    rig.assert_serves();
    assert_eq!(rig.ask(&requests[0]).body, body);
    assert_eq!(rig.workers.stats().started, 2);
    for (client, request) in &mut stalled {
        assert_eq!(client.ask(&request[500..]).body, body);
    }
}

fn clients_that_never_read_hold_no_worker(front: Front) {
    let rig = Rig::start(front);
    let mut clients = [(); 3].map(|()| rig.connect());
    for (client, handled) in clients.iter_mut().zip(1..) {
        client.send(get(&format!("/bytes?{FLOOD_BYTES}")) + &get("/behind").repeat(10));
        wait_until(|| (rig.workers.stats().started, rig.workers.stats().busy) == (handled, 0));
    }
    rig.assert_serves();
    assert_eq!(rig.workers.stats().started, 4);
    assert_eq!(clients[0].reply().body.len(), FLOOD_BYTES);
    assert_eq!(clients[0].reply().body, "GET /behind ");
}

/// Each reply is small enough to be written by the thread that sends it, until the socket is full.
fn small_replies_to_a_full_socket_are_kept_in_order(front: Front) {
    let rig = Rig::start(front);
    let mut client = rig.connect();
    let body = |n: usize| format!("{n:0width$}", width = if n.is_multiple_of(4) { 500 } else { 15_000 });
    let mut sent = 0;
    client.send(get("/park"));
    // The next request is held back once the socket is full.
    while let Some(responder) = rig.parked_within(SHORT) {
        responder.send(text(body(sent)));
        sent += 1;
        assert!(sent < 20_000, "replies pile up without bound");
        client.send(get("/park"));
    }
    rig.assert_serves();
    for n in 0..sent {
        assert!(client.reply().body == body(n), "reply {n}");
    }
    rig.parked().send(text("last"));
    assert_eq!(client.reply().body, "last");
}

fn a_stream_drops_a_client_that_falls_far_behind(front: Front) {
    let rig = Rig::start(front);
    let (_client, responder) = rig.park();
    let stream = responder.stream(text(""));
    assert!((0..4 * FLOOD_BYTES / 500).any(|_| !stream.write(&[b'a'; 500])));
    assert!(!stream.write(b"still lost"));
    rig.await_connections(0);
}

fn a_client_that_stops_reading_is_dropped(front: Front) {
    let rig = Rig::with(front, |settings| settings.write_timeout = SHORT);
    let (client, responder) = rig.park();
    responder.send(text("a".repeat(FLOOD_BYTES)));
    wait_until(|| client.socket().write(b"G").is_err());
    rig.await_connections(0);
}

fn an_idle_connection_is_closed_and_accepting_goes_on(front: Front) {
    let rig = Rig::with(front, |settings| settings.idle_timeout = SHORT);
    for _ in 0..2 {
        assert_eq!(rig.connect().rest(), "");
        let (mut client, responder) = rig.park_in_time();
        responder.send(text("served"));
        assert_eq!([client.reply().body, client.rest()], ["served", ""]);
    }
}

fn a_trickled_body_runs_out_of_time(front: Front) {
    let rig = Rig::with(front, |settings| settings.request_timeout = SHORT);
    let mut client = rig.connect();
    client.send(&put("/upload", "", &"a".repeat(1 << 20))[..100]);
    let mut socket = client.socket().try_clone().unwrap();
    let (stop, stopped) = crossbeam_channel::bounded::<()>(0);
    let trickle = thread::spawn(move || {
        while stopped.recv_timeout(SHORT / 10).is_err_and(|error| error.is_timeout()) && socket.write(b"a").is_ok() {}
    });
    client.reply().assert_problem(408, "timeout");
    drop(stop);
    trickle.join().unwrap();
}

fn no_deadline_cuts_a_deferred_reply_or_a_quiet_stream(front: Front) {
    let rig = Rig::with(front, |settings| {
        (settings.request_timeout, settings.idle_timeout, settings.write_timeout) = (SHORT, SHORT, SHORT);
    });
    let ((mut waiter, deferred), (mut listener, streamed)) = (rig.park_in_time(), rig.park_in_time());
    let stream = streamed.stream(text("early "));
    // Each of these connections takes a whole idle time-out to end.
    for _ in 0..3 {
        assert_eq!(rig.connect().rest(), "");
    }
    deferred.send(text("late"));
    assert!(stream.write(b"late"));
    drop(stream);
    assert_eq!([waiter.reply().body, listener.reply().body], ["late", "early late"]);
}

#[test]
fn the_poller_times_out_a_head_that_never_ends() {
    let rig = Rig::with(Front::Poller, |settings| settings.request_timeout = SHORT);
    let mut client = rig.connect();
    client.ask("GET / HTTP/1.1\r\nHo").assert_problem(408, "timeout");
    assert_eq!(client.rest(), "");
}
