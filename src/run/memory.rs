//! Refusing a job that cannot fit, since a failed allocation would abort the process.

use crate::error::{Error, Result};

/// Below this, asking the system costs more than it could save.
const WORTH_ASKING: usize = 256 << 20;

/// Fails unless `bytes` more can be had.
pub fn reserve(what: &'static str, bytes: usize) -> Result<()> {
    let fits =
        bytes < 4 << 20 || (can_allocate(bytes) && (bytes < WORTH_ASKING || bytes as u64 <= available()));
    if fits { Ok(()) } else { Err(Error::OutOfMemory { what, bytes }) }
}

/// Sees limits on address space; the pages are never touched.
fn can_allocate(bytes: usize) -> bool {
    let mut probe = Vec::<u8>::new();
    let granted = probe.try_reserve_exact(bytes).is_ok();
    std::hint::black_box(&probe);
    granted
}

/// Sees the machine's and the container's limits.
fn available() -> u64 {
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    let machine = system.available_memory() + system.free_swap();
    let container =
        system.cgroup_limits().map_or(u64::MAX, |limit| limit.total_memory.saturating_sub(limit.rss));
    if machine == 0 { container } else { machine.min(container) }
}
