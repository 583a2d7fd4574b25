//! What can go wrong.

/// Why a call gave no result.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Error {
    /// The data or an option cannot be used; the text names the cause and the remedy.
    #[error("{0}")]
    Invalid(String),
    /// Every subset would meet the constraint, so any answer would be arbitrary.
    #[error(
        "all features together are no better than none by '{measure}' at radius {radius}; \
         use a smaller radius or another measure"
    )]
    NoBetterThanNone { measure: &'static str, radius: f64 },
    /// The job was refused before it could exhaust memory.
    #[error("{what} needs about {} MB of memory, more than is available", .bytes >> 20)]
    OutOfMemory { what: &'static str, bytes: usize },
    /// The progress hook asked to stop.
    #[error("cancelled")]
    Cancelled,
    /// The time ran out in a call that has no partial result to give.
    #[error("the timeout passed before there was a result")]
    TimedOut,
}

pub type Result<T> = std::result::Result<T, Error>;

/// Returns [`Error::Invalid`] with the given message unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::error::Error::Invalid(format!($($message)+)));
        }
    };
}
pub(crate) use ensure;
