//! No packet is lost unnoticed between `send`, a socket and `listen`.

#![cfg(unix)]

mod common;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv6Addr, TcpListener, TcpStream, UdpSocket};
use std::process::{Child, Command, Output, Stdio};
use std::thread;
use std::time::Duration;

use nix::sys::signal::{Signal, kill};
use nix::sys::wait::{WaitPidFlag, waitpid};
use nix::unistd::Pid;

const PACKET: &[u8] = b"/a\0\0,\0\0\0";

struct Listener {
    process: Child,
    address: String,
}

impl Listener {
    fn start(args: &[&str]) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ose-verify"));
        let mut process = command
            .arg("listen")
            .args(args)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut line = String::new();
        BufReader::new(process.stderr.as_mut().unwrap()).read_line(&mut line).unwrap();
        Self { process, address: line.split(' ').nth(2).unwrap().into() }
    }

    fn signal(&self, signal: Signal) {
        let pid = Pid::from_raw(self.process.id().cast_signed());
        kill(pid, signal).unwrap();
        if signal == Signal::SIGSTOP {
            waitpid(pid, Some(WaitPidFlag::WUNTRACED)).unwrap();
        }
    }

    /// Ctrl-C, with whatever `send` sends still unread.
    fn interrupt_after(self, send: impl FnOnce(&str)) -> (i32, String) {
        self.signal(Signal::SIGSTOP);
        send(&self.address);
        self.signal(Signal::SIGINT);
        self.signal(Signal::SIGCONT);
        self.wait()
    }

    fn wait(self) -> (i32, String) {
        ending(self.process.wait_with_output().unwrap())
    }
}

fn ending(output: Output) -> (i32, String) {
    (
        output.status.code().unwrap(),
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
    )
}

fn shell(script: &str) -> (i32, String) {
    ending(common::shell(script, tempfile::tempdir().unwrap().path()))
}

fn send(notation: &str, rest: &str) -> (i32, String) {
    shell(&format!(
        "echo \"{}\" | ose-verify send - --from ctosc {rest}",
        notation.replace('"', "\\\"")
    ))
}

fn send_datagrams(address: &str, packet: &[u8], count: usize) {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    (0..count).for_each(|_| _ = socket.send_to(packet, address).unwrap());
}

#[test]
fn an_unfinished_packet_fails_at_ctrl_c() {
    let mut connection = None;
    let (code, said) = Listener::start(&["0", "--tcp"]).interrupt_after(|address| {
        let connection = connection.insert(TcpStream::connect(address).unwrap());
        connection.write_all(b"\0\0\0\x08/a\0\0,\0\0\0\0\0\x03\xe7/b\0\0").unwrap();
    });
    assert!(code == 1 && said.contains("error[capture-truncated]"), "{said}");
}

#[test]
fn what_came_before_ctrl_c_is_checked() {
    let (code, said) =
        Listener::start(&["0"]).interrupt_after(|address| send_datagrams(address, PACKET, 100));
    assert!(code == 0 && said.ends_with("ok: 100 packets\n"), "{said}");
}

#[test]
fn hearing_nothing_is_no_pass() {
    let (code, said) = Listener::start(&["0"]).interrupt_after(|_| {});
    assert!(code == 2 && said.contains("nothing was checked"), "{said}");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "only Linux counts them")]
fn dropped_datagrams_fail_and_count() {
    // More than the largest buffer that it can get.
    let packet = [b"/a\0\0,s\0\0", &[b'x'; 59_999][..], b"\0"].concat();
    let listener = Listener::start(&["0", "--count", "1500"]);
    listener.signal(Signal::SIGSTOP);
    send_datagrams(&listener.address, &packet, 1500);
    listener.signal(Signal::SIGCONT);
    let (code, said) = listener.wait();
    assert!(said.contains("error[capture-gap]: the kernel dropped"));
    assert!(code == 1 && said.ends_with(" of 1500 packets\n"));
}

#[test]
fn a_peer_that_talks_gets_the_tail() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = server.local_addr().unwrap().port();
    let peer = thread::spawn(move || {
        let (mut connection, mut got) = (server.accept().unwrap().0, Vec::new());
        connection.write_all(b"hello").unwrap();
        thread::sleep(Duration::from_millis(500));
        connection.read_to_end(&mut got).map_err(|error| error.kind())
    });
    assert_eq!(send(r#""/a"(blob(zeros(500000)))"#, &format!("{port} --tcp")).0, 0);
    assert_eq!(peer.join().unwrap(), Ok(500_016));
}

#[test]
fn a_peer_that_closes_early_fails_the_send() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = server.local_addr().unwrap().port();
    thread::spawn(move || server.accept().unwrap().0.read_exact(&mut [0; 4]));
    let (code, said) = send(r#""/a"(1)"#, &format!("{port} --tcp"));
    assert!(code == 2 && said.contains("did not take all"), "{said}");
}

#[test]
fn localhost_is_both_loopback_addresses() {
    let Ok(socket) = UdpSocket::bind((Ipv6Addr::LOCALHOST, 0)) else {
        return eprintln!("this machine has no IPv6");
    };
    socket.set_read_timeout(Some(Duration::from_secs(5))).unwrap();
    send(r#""/a"()"#, &format!("localhost:{}", socket.local_addr().unwrap().port()));
    assert_eq!(socket.recv(&mut [0; 64]).unwrap(), PACKET.len());

    for (listens_on, sent_to, protocol) in [
        ("[::1]", "localhost", "--tcp"),
        ("localhost", "[::1]", "--tcp"),
        ("localhost", "[::1]", ""),
    ] {
        let args = format!("{listens_on}:0 --count 1 {protocol}");
        let listener = Listener::start(&Vec::from_iter(args.split_whitespace()));
        let port = listener.address.rsplit(':').next().unwrap();
        assert_eq!(send(r#""/a"()"#, &format!("{sent_to}:{port} {protocol}")).0, 0, "{args}");
        assert_eq!(listener.wait().0, 0, "{args}");
    }
}

/// As macOS does, it gives a new socket a buffer of 9,216 bytes, and sends no datagram that is longer.
const SMALL_BUFFERS: &str = r#"
#include <errno.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>
static int buffer = 9216;
int getsockopt(int fd, int level, int name, void *value, socklen_t *len) { *(int *)value = buffer; return 0; }
int setsockopt(int fd, int level, int name, const void *value, socklen_t len) { if (name == SO_SNDBUF) buffer = *(int *)value; return 0; }
ssize_t sendto(int fd, const void *bytes, size_t len, int flags, const struct sockaddr *to, socklen_t to_len) {
    return len > buffer ? errno = EMSGSIZE, -1 : syscall(SYS_sendto, fd, bytes, len, flags, to, to_len);
}
"#;

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it makes Linux act as macOS does")]
fn a_long_datagram_is_sent_where_buffers_start_small() {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    let (code, said) = shell(&format!(
        "cc -shared -fPIC -o small.so -x c - <<'END'{SMALL_BUFFERS}END\n\
         echo '\"/a\"(blob(zeros(60000)))' | LD_PRELOAD=./small.so ose-verify send - --from ctosc {}",
        socket.local_addr().unwrap()
    ));
    assert_eq!(code, 0, "{said}");
    assert_eq!(socket.recv(&mut vec![0; 1 << 16]).unwrap(), 60_012);
}

#[test]
fn send_waits_for_replies_and_judges_them() {
    let send = |address: std::net::SocketAddr, flags: &[&str]| {
        let packet = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&packet, PACKET).unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_ose-verify"));
        let output = command
            .arg("send")
            .arg(packet.path())
            .args([&address.to_string(), "--wait", "0.5"])
            .args(flags)
            .output()
            .unwrap();
        (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap())
    };

    let device = UdpSocket::bind("127.0.0.1:0").unwrap();
    let address = device.local_addr().unwrap();
    let answering = thread::spawn(move || {
        let (_, sender) = device.recv_from(&mut [0; 64]).unwrap();
        device.send_to(b"/one\0\0\0\0,\0\0\0", sender).unwrap();
        device.send_to(b"/two\0\0\0\0,i\0\0", sender).unwrap();
        device
    });
    let (code, shown) = send(address, &[]);
    assert!(
        code == 1 && shown.contains("\"/one\"()") && shown.contains("argument-truncated"),
        "{shown}"
    );
    let _silent = answering.join().unwrap();
    assert_eq!(send(address, &[]), (0, String::new()));

    let device = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = device.local_addr().unwrap();
    thread::spawn(move || {
        let (connection, _) = device.accept().unwrap();
        std::io::copy(&mut &connection, &mut &connection)
    });
    let (code, shown) = send(address, &["--tcp"]);
    assert!(code == 0 && shown.contains("\"/a\"()"), "{shown}");
}
