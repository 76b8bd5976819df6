use std::fmt;

use crate::ffi::constants;

/// The result of a call that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

constants! {
    /// What sort of thing went wrong.
    ErrorKind {
        /// An argument is wrong, or a cell is not of the type that was asked for.
        InvalidArgument = HEADWATER_INVALID_ARGUMENT,
        /// The call is not allowed now.
        OutOfOrder = HEADWATER_OUT_OF_ORDER,
        /// The call takes no option of that name.
        UnknownOption = HEADWATER_UNKNOWN_OPTION,
        /// An option's value does not fit.
        InvalidOption = HEADWATER_INVALID_OPTION,
        /// The query was refused. The message gives line and column.
        InvalidSql = HEADWATER_INVALID_SQL,
        /// There is no such stream, column, row or run.
        NotFound = HEADWATER_NOT_FOUND,
        /// `memory_limit` was reached, or a fixed limit that the message states.
        Limit = HEADWATER_LIMIT,
        /// An allocation failed.
        OutOfMemory = HEADWATER_OUT_OF_MEMORY,
        /// A file or a socket failed.
        Io = HEADWATER_IO,
        /// Bytes from the wire or the disk are not what they must be.
        Corrupt = HEADWATER_CORRUPT,
        /// The wait was cancelled.
        Cancelled = HEADWATER_CANCELLED,
        /// The library was built without this feature.
        Unsupported = HEADWATER_UNSUPPORTED,
        /// A fault in the library.
        Internal = HEADWATER_INTERNAL,
    }
}

/// Why a call failed.
#[derive(Clone)]
pub struct Error(Box<Details>);

#[derive(Clone)]
struct Details {
    kind: ErrorKind,
    message: String,
    rows_taken: usize,
}

impl Error {
    /// Makes an error, for your own [`FromValue`](crate::FromValue) or [`FromRow`](crate::FromRow).
    #[cold]
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Details {
            kind,
            message: message.into(),
            rows_taken: 0,
        }))
    }

    /// What sort of error it is.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// How many rows a push of many had taken when it failed.
    pub fn rows_taken(&self) -> usize {
        self.0.rows_taken
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::InvalidArgument, message)
    }

    pub(crate) fn about(mut self, subject: impl fmt::Display) -> Self {
        self.0.message = format!("{subject}: {}", self.0.message);
        self
    }

    pub(crate) fn after_rows(mut self, rows: usize) -> Self {
        self.0.rows_taken += rows;
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

impl fmt::Debug for Error {
    /// Leaves the message unescaped, so that a SQL error's caret lines up when `main` returns it.
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:?}: {self}", self.kind())
    }
}

impl std::error::Error for Error {}
