//! Thread pools that survive `fork`, one per running call.

use std::ops::Deref;
use std::sync::{LazyLock, Mutex};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::{Error, Result};

const MOST_THREADS: i64 = 256;
const MOST_IDLE_POOLS: usize = 4;

/// Idle pools, with the process that built each. Only ever `try_lock`ed: a fork can copy it locked.
static IDLE: Mutex<Vec<(u32, ThreadPool)>> = Mutex::new(Vec::new());

/// Negative `n_jobs` count back from all threads, as in joblib.
pub fn thread_count(n_jobs: Option<i64>) -> usize {
    static CORES: LazyLock<i64> =
        LazyLock::new(|| std::thread::available_parallelism().map_or(1, |cores| cores.get() as i64));
    let threads = match n_jobs.unwrap_or(-1) {
        jobs @ 1.. => jobs,
        jobs => {
            // joblib and Dask tell their workers their share of the machine this way.
            let share = std::env::var("OMP_NUM_THREADS").ok().and_then(|text| text.trim().parse().ok());
            share.unwrap_or(*CORES).clamp(1, *CORES) + 1 + jobs
        }
    };
    threads.clamp(1, MOST_THREADS) as usize
}

/// A pool that no other call uses until this is dropped, so that no call waits behind another.
pub struct Lease(Option<ThreadPool>);

impl Lease {
    pub fn new(threads: usize) -> Result<Self> {
        if let Ok(mut idle) = IDLE.try_lock() {
            // A parent's pools have no threads here, and dropping them could block.
            let process = std::process::id();
            idle.extract_if(.., |(owner, _)| *owner != process).for_each(std::mem::forget);
            if let Some(found) = idle.iter().position(|(_, pool)| pool.current_num_threads() == threads) {
                return Ok(Self(Some(idle.remove(found).1)));
            }
        }
        let pool = ThreadPoolBuilder::new().num_threads(threads).build();
        let pool =
            pool.map_err(|cause| Error::Invalid(format!("cannot start {threads} threads: {cause}")))?;
        Ok(Self(Some(pool)))
    }
}

impl Deref for Lease {
    type Target = ThreadPool;

    fn deref(&self) -> &ThreadPool {
        self.0.as_ref().expect("held until dropped")
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if let Ok(mut idle) = IDLE.try_lock() {
            idle.extend(self.0.take().map(|pool| (std::process::id(), pool)));
            if idle.len() > MOST_IDLE_POOLS {
                idle.remove(0);
            }
        }
    }
}
