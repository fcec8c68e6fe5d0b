//! The limit on open files, which bounds how many agents can run at once.

/// Raises this process's limit on open files as far as it may go, and gives it.
pub fn open_file_limit() -> usize {
    const ENOUGH: u64 = 1 << 16;
    rlimit::increase_nofile_limit(ENOUGH).map_or(256, |limit| limit.min(ENOUGH) as usize)
}
