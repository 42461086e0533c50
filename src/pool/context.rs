//! The id of the request that a thread is working for.

use std::cell::Cell;
use std::fmt;

thread_local! {
    static CURRENT: Cell<Option<RequestId>> = const { Cell::new(None) };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct RequestId(pub i64);

impl RequestId {
    pub fn random() -> Self {
        Self(fastrand::i64(..))
    }

    pub fn current() -> Option<Self> {
        CURRENT.get()
    }

    /// Makes this the thread's request until the guard is dropped, also by a panic.
    pub fn enter(self) -> Scope {
        Scope::new(Some(self))
    }
}

impl fmt::Display for RequestId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

#[must_use]
pub struct Scope {
    outer: Option<RequestId>,
}

impl Scope {
    pub fn new(id: Option<RequestId>) -> Self {
        Self { outer: CURRENT.replace(id) }
    }
}

impl Drop for Scope {
    fn drop(&mut self) {
        CURRENT.set(self.outer);
    }
}
