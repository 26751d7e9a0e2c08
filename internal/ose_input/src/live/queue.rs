//! Packets that wait to be checked, so that a burst is not left to a socket's small buffer.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::{io, thread};

use ose_validate::stream::Arrival;

use super::LOOK_EVERY;
use crate::limits::MAX_QUEUED_LEN;

type Heard = io::Result<Arrival<'static>>;

#[derive(Clone)]
pub(super) struct Sender {
    packets: mpsc::Sender<Heard>,
    queued_len: Arc<AtomicUsize>,
}

#[derive(Debug)]
pub(super) struct Receiver {
    packets: mpsc::Receiver<Heard>,
    queued_len: Arc<AtomicUsize>,
}

pub(super) fn new() -> (Sender, Receiver) {
    let ((sender, receiver), queued_len) = (mpsc::channel(), Arc::<AtomicUsize>::default());
    (
        Sender { packets: sender, queued_len: queued_len.clone() },
        Receiver { packets: receiver, queued_len },
    )
}

fn len_of(heard: &Heard) -> usize {
    size_of::<Heard>() + heard.as_ref().map_or(0, |arrival| arrival.bytes.len())
}

impl Sender {
    /// Waits while the queue is full. Returns whether anyone still listens.
    pub fn send(&self, heard: Heard) -> bool {
        while self.queued_len.load(Ordering::Relaxed) > MAX_QUEUED_LEN {
            thread::sleep(LOOK_EVERY / 10);
        }
        self.queued_len.fetch_add(len_of(&heard), Ordering::Relaxed);
        self.packets.send(heard).is_ok()
    }
}

impl Receiver {
    /// `None` once every sender has ended.
    pub fn receive(&self) -> Option<Heard> {
        let heard = self.packets.recv().ok()?;
        self.queued_len.fetch_sub(len_of(&heard), Ordering::Relaxed);
        Some(heard)
    }
}
