//! Doing the same work for many hosts on a bounded number of threads.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use churten_source::Result;

use crate::run::{STACK_SIZE, cannot_spawn};

/// Work that takes less than this is not worth another thread.
const QUICK: Duration = Duration::from_millis(2);

/// Calls `work` for each of `items` on up to `threads` threads, starting them in order, and hands each result with its
/// item's index to `done` on this thread.
pub(super) fn in_parallel<I: Sync, R: Send>(
    items: &[I],
    threads: usize,
    work: &(dyn Fn(&I) -> R + Sync),
    done: &mut dyn FnMut(usize, R),
) -> Result<()> {
    if threads.min(items.len()) <= 1 {
        items.iter().enumerate().for_each(|(index, item)| done(index, work(item)));
        return Ok(());
    }
    let next = &AtomicUsize::new(0);
    thread::scope(|scope| {
        let (sender, results) = mpsc::channel();
        for started in 0..threads.min(items.len()) {
            let sender = sender.clone();
            let worker = thread::Builder::new().stack_size(STACK_SIZE / 8).spawn_scoped(scope, move || {
                let mut claimed = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
                claimed.try_for_each(|index| sender.send((index, work(items.get(index)?))).ok())
            });
            match worker {
                Ok(_) => {}
                Err(error) if started == 0 => return Err(cannot_spawn(error)),
                Err(_) => break,
            }
        }
        drop(sender);
        results.into_iter().for_each(|(index, result)| done(index, result));
        Ok(())
    })
}

/// Like [`in_parallel`] for work that is usually quick: it stays on this thread, in order, until it proves slow.
pub(super) fn in_order_while_quick<I: Sync, R: Send>(
    items: &[I],
    threads: usize,
    work: &(dyn Fn(&I) -> R + Sync),
    done: &mut dyn FnMut(usize, R),
) -> Result<()> {
    let started = Instant::now();
    for (index, item) in items.iter().enumerate() {
        // The allowance grows with the work done, so that one hiccup of the machine does not reorder the rest.
        if started.elapsed() > QUICK * (index as u32 + 25) {
            return in_parallel(&items[index..], threads, work, &mut |later, result| done(index + later, result));
        }
        done(index, work(item));
    }
    Ok(())
}
