//! The one error type.

use std::any::Any;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

/// The result of any fallible call in this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What kind of thing went wrong. The same kinds exist in every language.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The kubeconfig, or something that it names, cannot be used.
    Config,
    /// An argument or a request is wrong, and will stay wrong.
    Invalid,
    /// The server did not accept the credentials.
    Unauthorized,
    /// The user lacks the right to do this.
    Forbidden,
    /// There is no such object or kind.
    NotFound,
    /// The object changed since it was read, or already exists.
    Conflict,
    /// The server cannot be reached, is overloaded, or answered nonsense.
    Unavailable,
    /// A deadline passed.
    Timeout,
    /// A subscriber fell further behind than its budget allows.
    Lagged,
    /// This replica does not hold the Lease.
    NotLeader,
    /// The handle was closed.
    Closed,
    /// A bug in deckwatch.
    Internal,
    /// In a test, an operator has died or its handler keeps failing.
    Failing,
}

impl ErrorKind {
    /// The name that every language uses, such as `not_found`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Config => "config",
            Self::Invalid => "invalid",
            Self::Unauthorized => "unauthorized",
            Self::Forbidden => "forbidden",
            Self::NotFound => "not_found",
            Self::Conflict => "conflict",
            Self::Unavailable => "unavailable",
            Self::Timeout => "timeout",
            Self::Lagged => "lagged",
            Self::NotLeader => "not_leader",
            Self::Closed => "closed",
            Self::Internal => "internal",
            Self::Failing => "failing",
        }
    }
}

/// A failure, with a message that says what failed, on what, and what to do about it.
///
/// The message never holds a credential or an object's body.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Arc<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    message: String,
    status: Option<u16>,
    reason: Option<String>,
    retry_after: Option<Duration>,
    /// The object that the server's `Status` names.
    subject: Option<String>,
    /// The fields that it finds fault with.
    fields: Vec<String>,
    /// What was being done, and the option that `message` is about. The name is kept apart, as each
    /// language spells it its own way.
    option: Option<(String, String)>,
}

impl Error {
    /// An error of `kind` that did not come from the server.
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        let message = message.into();
        Self(Arc::new(Details {
            kind,
            message,
            status: None,
            reason: None,
            retry_after: None,
            subject: None,
            fields: Vec::new(),
            option: None,
        }))
    }

    pub(crate) fn config(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Config, message)
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Invalid, message)
    }

    pub(crate) fn bad_option(name: impl Into<String>, cause: impl Into<String>) -> Self {
        Self::invalid(cause).edit(|details| details.option = Some((String::new(), name.into())))
    }

    /// Changes how the option that it is about is spelled.
    pub(crate) fn with_option_as(self, spell: impl FnOnce(&str) -> String) -> Self {
        self.edit(|details| {
            details.option = details.option.take().map(|(doing, name)| (doing, spell(&name)))
        })
    }

    pub(crate) fn unavailable(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Unavailable, message)
    }

    pub(crate) fn timeout(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Timeout, message)
    }

    pub(crate) fn no_answer(limit: Duration) -> Self {
        Self::timeout(format!("no answer for {limit:?}"))
    }

    /// The error for a panic that was caught.
    pub(crate) fn from_panic(panic: &(dyn Any + Send)) -> Self {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
        Self::new(ErrorKind::Internal, format!("panicked: {text}"))
    }

    pub(crate) fn closed(what: &str) -> Self {
        Self::new(ErrorKind::Closed, format!("{what} is closed"))
    }

    /// What kind of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// Whether the same call may succeed later with nothing changed.
    pub fn retryable(&self) -> bool {
        matches!(self.0.kind, ErrorKind::Unavailable | ErrorKind::Timeout)
    }

    /// The HTTP status, if the server answered.
    pub fn status(&self) -> Option<u16> {
        self.0.status
    }

    /// The `reason` of the server's `Status`, such as `AlreadyExists`.
    pub fn reason(&self) -> Option<&str> {
        self.0.reason.as_deref()
    }

    /// How long the server asked us to wait before trying again.
    pub fn retry_after(&self) -> Option<Duration> {
        self.0.retry_after
    }

    /// Whether the server says that an object is gone. Any other 404 says nothing of objects.
    pub(crate) fn is_absence(&self) -> bool {
        self.0.kind == ErrorKind::NotFound && self.0.subject.is_some()
    }

    /// The fields that the server finds fault with.
    pub(crate) fn fields(&self) -> &[String] {
        &self.0.fields
    }

    /// Puts what was being done in front of the message.
    #[must_use]
    pub fn context(self, doing: impl fmt::Display) -> Self {
        self.edit(|details| {
            let start = details.option.as_mut().map_or(&mut details.message, |(start, _)| start);
            start.insert_str(0, &format!("{doing}: "));
        })
    }

    /// Puts what to do about it after the message.
    pub(crate) fn advice(self, advice: impl fmt::Display) -> Self {
        self.edit(|details| details.message = format!("{}; {advice}", details.message))
    }

    pub(crate) fn with_kind(self, kind: ErrorKind) -> Self {
        self.edit(|details| details.kind = kind)
    }

    pub(crate) fn with_status(self, status: u16, reason: Option<String>) -> Self {
        self.edit(|details| (details.status, details.reason) = (Some(status), reason))
    }

    pub(crate) fn with_subject(self, name: Option<String>) -> Self {
        self.edit(|details| details.subject = name)
    }

    pub(crate) fn with_fields(self, fields: Vec<String>) -> Self {
        self.edit(|details| details.fields = fields)
    }

    pub(crate) fn with_message(self, message: String) -> Self {
        self.edit(|details| (details.message, details.option) = (message, None))
    }

    pub(crate) fn with_retry_after(self, wait: Option<Duration>) -> Self {
        self.edit(|details| details.retry_after = wait)
    }

    fn edit(mut self, change: impl FnOnce(&mut Details)) -> Self {
        change(Arc::make_mut(&mut self.0));
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0
            .option
            .iter()
            .try_for_each(|(doing, name)| write!(f, "{doing}bad option `{name}`: "))?;
        f.write_str(&self.0.message)
    }
}

impl std::error::Error for Error {}
