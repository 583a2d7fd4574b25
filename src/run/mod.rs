//! One call's threads, cancellation, progress and timing.

mod memory;
mod pool;

use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, mpsc};
use std::time::{Duration, Instant};

use fearless_simd::Level;
use rayon::prelude::*;
use serde::Serialize;

use crate::error::{Error, Result, ensure};
pub(crate) use memory::reserve;

const POLL_INTERVAL: Duration = Duration::from_millis(20);
/// Tables of fewer cells are done before a second thread has woken.
const INLINE_CELLS: usize = 4_000;

/// How far a call has come.
#[derive(Debug, Clone, Copy)]
pub struct Progress {
    pub seconds: f64,
    /// The size of the current subset.
    pub selected: usize,
    /// Subsets scored so far.
    pub evaluations: u64,
}

/// The caller's hold on a running call.
#[derive(Clone, Copy, Default)]
pub struct Control<'a> {
    /// Called on the calling thread about every 20 ms. Returning `false` cancels the call.
    pub on_progress: Option<&'a (dyn Fn(Progress) -> bool + Sync)>,
    /// The vector instructions to use; by default the best that the CPU has.
    pub vectors: Option<Level>,
}

/// Where the time went.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Timing {
    pub total: f64,
    pub phases: Vec<(&'static str, f64)>,
    pub evaluations: u64,
    pub threads: usize,
}

/// Seconds by phase, since the timing was last taken.
struct Clock {
    phase: &'static str,
    since: Instant,
    phases: Vec<(&'static str, f64)>,
}

pub(crate) struct Run<'a> {
    pub level: Level,
    control: Control<'a>,
    threads: usize,
    inline: bool,
    started: Instant,
    clock: Mutex<Clock>,
    /// The times below are microseconds since `started`.
    deadline: AtomicU64,
    last_poll: AtomicU64,
    cancelled: AtomicBool,
    timed_out: AtomicBool,
    evaluations: AtomicU64,
    selected: AtomicUsize,
}

impl<'a> Run<'a> {
    /// Runs `job`, on a table of `cells` cells, while the calling thread serves the progress hook.
    pub fn execute<T: Send>(
        control: Control<'a>,
        n_jobs: Option<i64>,
        cells: usize,
        job: impl FnOnce(&Run) -> Result<T> + Send,
    ) -> Result<T> {
        ensure!(n_jobs != Some(0), "n_jobs must not be 0; give a number of threads, or -1 for all");
        let inline = cells < INLINE_CELLS && n_jobs.is_none_or(|jobs| jobs <= 1);
        let started = Instant::now();
        let run = Run {
            level: control.vectors.unwrap_or_else(Level::new),
            control,
            threads: if inline { 1 } else { pool::thread_count(n_jobs) },
            inline,
            started,
            clock: Mutex::new(Clock { phase: "prepare", since: started, phases: Vec::new() }),
            deadline: u64::MAX.into(),
            last_poll: 0.into(),
            cancelled: false.into(),
            timed_out: false.into(),
            evaluations: 0.into(),
            selected: 0.into(),
        };
        if inline {
            return job(&run);
        }
        let (sender, receiver) = mpsc::channel();
        let pool = pool::Lease::new(run.threads)?;
        pool.in_place_scope(|scope| {
            let run = &run;
            scope.spawn(move |_| drop(sender.send(job(run))));
            loop {
                match receiver.recv_timeout(POLL_INTERVAL) {
                    Ok(result) => return result,
                    Err(mpsc::RecvTimeoutError::Timeout) => run.poll(),
                    // The job panicked, which the scope passes on.
                    Err(mpsc::RecvTimeoutError::Disconnected) => return Err(Error::Cancelled),
                }
            }
        })
    }

    fn micros(&self) -> u64 {
        self.started.elapsed().as_micros() as u64
    }

    fn poll(&self) {
        let now = self.micros();
        self.last_poll.store(now, Relaxed);
        let progress = Progress {
            seconds: now as f64 / 1e6,
            selected: self.selected.load(Relaxed),
            evaluations: self.evaluations.load(Relaxed),
        };
        if !self.cancelled.load(Relaxed) && self.control.on_progress.is_some_and(|hook| !hook(progress)) {
            self.cancelled.store(true, Relaxed);
        }
        self.timed_out.store(now >= self.deadline.load(Relaxed), Relaxed);
    }

    /// Fails once the call should stop. Cheap enough to ask for every row.
    #[inline]
    pub fn check(&self) -> Result<()> {
        if self.cancelled.load(Relaxed) {
            Err(Error::Cancelled)
        } else if self.timed_out.load(Relaxed) && self.micros() >= self.deadline.load(Relaxed) {
            // A sweep moves the deadline, so the flag alone may be stale.
            Err(Error::TimedOut)
        } else {
            Ok(())
        }
    }

    /// Like [`Self::check`], between tasks: an inline call has no other thread to poll for it.
    pub fn checkpoint(&self) -> Result<()> {
        if self.inline && self.micros() - self.last_poll.load(Relaxed) >= POLL_INTERVAL.as_micros() as u64 {
            self.poll();
        }
        self.check()
    }

    /// Makes the work that follows stop `timeout` seconds after `origin`, in seconds since the start.
    pub fn set_timeout(&self, origin: f64, timeout: Option<f64>) {
        self.deadline.store(timeout.map_or(u64::MAX, |seconds| ((origin + seconds) * 1e6) as u64), Relaxed);
        self.timed_out.store(self.micros() >= self.deadline.load(Relaxed), Relaxed);
    }

    /// Runs `task` on each item, in parallel, and gives the results in order.
    pub fn map<I: Send, T: Send>(
        &self,
        items: impl IntoIterator<Item = I>,
        task: impl Fn(I) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        self.checkpoint()?;
        let task = |item| self.check().and_then(|()| task(item));
        if self.threads == 1 {
            return items.into_iter().map(task).collect();
        }
        let items: Vec<I> = items.into_iter().collect();
        let results: Vec<Result<T>> = items.into_par_iter().with_max_len(1).map(task).collect();
        results.into_iter().collect()
    }

    pub fn join(&self, a: impl FnOnce() + Send, b: impl FnOnce() + Send) {
        if self.threads == 1 {
            a();
            b();
        } else {
            rayon::join(a, b);
        }
    }

    pub fn threads(&self) -> usize {
        self.threads
    }

    pub fn seconds(&self) -> f64 {
        self.started.elapsed().as_secs_f64()
    }

    pub fn count_evaluations(&self, count: usize) {
        self.evaluations.fetch_add(count as u64, Relaxed);
    }

    pub fn report_selected(&self, count: usize) {
        self.selected.store(count, Relaxed);
    }

    /// Ends the current phase, and charges the time that follows to `phase`.
    pub fn enter(&self, phase: &'static str) {
        let clock = &mut *self.clock.lock().expect("nothing panics under this lock");
        let now = Instant::now();
        let seconds = (now - clock.since).as_secs_f64();
        match clock.phases.iter_mut().find(|(name, _)| *name == clock.phase) {
            Some((_, total)) => *total += seconds,
            None => clock.phases.push((clock.phase, seconds)),
        }
        (clock.phase, clock.since) = (phase, now);
    }

    /// The timing since the last call of this function.
    pub fn take_timing(&self) -> Timing {
        self.enter("search");
        let phases = std::mem::take(&mut self.clock.lock().expect("nothing panics under this lock").phases);
        let total = phases.iter().map(|(_, seconds)| seconds).sum();
        Timing { total, phases, evaluations: self.evaluations.swap(0, Relaxed), threads: self.threads }
    }
}
