//! Connections, each with either framing.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::thread;
use std::time::{Duration, Instant};

use super::queue::Sender;
use super::{LOOK_EVERY, Stop, is_idleness, now};
use crate::capture::Stream;

/// A sender that frames nothing is silent after its packet, and is not waited for any longer.
const PAUSE: Duration = Duration::from_millis(500);

pub(super) fn listen(address: SocketAddr, heard: Sender, mut stop: Stop) -> io::Result<SocketAddr> {
    let listener = TcpListener::bind(address)?;
    listener.set_nonblocking(true)?;
    let address = listener.local_addr()?;
    thread::spawn(move || {
        loop {
            let connection = listener.accept().map(|(connection, _)| connection).ok();
            let is_due = stop.is_due(connection.is_none());
            match connection {
                Some(connection) => {
                    let (heard, stop) = (heard.clone(), stop.clone());
                    thread::spawn(move || read(connection, address, &heard, stop));
                }
                None => thread::sleep(LOOK_EVERY / 10),
            }
            if is_due {
                return;
            }
        }
    });
    Ok(address)
}

/// The error is that of a connection that was reset.
pub(super) fn read(
    mut connection: TcpStream,
    address: SocketAddr,
    heard: &Sender,
    mut stop: Stop,
) -> io::Result<()> {
    let mut ending = Ok(());
    let (mut stream, mut ready, mut buffer) =
        (Stream::new(true), VecDeque::new(), vec![0; 1 << 16]);
    let (source, mut last_heard) = (connection.peer_addr().ok(), Instant::now());
    stream.expect_osc();
    // On the BSDs it has inherited the listener's mode.
    let blocks = connection.set_nonblocking(false);
    let mut is_open = blocks.and_then(|()| connection.set_read_timeout(Some(LOOK_EVERY))).is_ok();
    while is_open {
        let read = connection.read(&mut buffer);
        let is_idle = read.as_ref().is_err_and(is_idleness);
        match read {
            Ok(len @ 1..) => {
                stream.push(buffer[..len].into(), now(source, address), &mut ready);
                last_heard = Instant::now();
            }
            Err(_) if is_idle && last_heard.elapsed() >= PAUSE => stream.pause(&mut ready),
            Err(error) if is_idle || error.kind() == ErrorKind::Interrupted => {}
            last => {
                stream.finish(true, &mut ready);
                (is_open, ending) = (false, last.map(drop));
            }
        }
        if is_open && stop.is_due(is_idle) {
            stream.finish(false, &mut ready);
            is_open = false;
        }
        is_open &= ready.drain(..).all(|arrival| heard.send(Ok(arrival)));
    }
    ending
}
