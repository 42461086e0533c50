//! The bank of a running server, whose imported topics can change.

use std::sync::Arc;

use parking_lot::RwLock;

use super::Bank;

pub struct LiveBank {
    from_files: Bank,
    current: RwLock<Arc<Bank>>,
}

impl LiveBank {
    pub fn new(from_files: Bank) -> Self {
        Self { current: Arc::new(from_files.clone()).into(), from_files }
    }

    pub fn get(&self) -> Arc<Bank> {
        self.current.read().clone()
    }

    pub fn set_imported(&self, imported: Bank) {
        *self.current.write() = self.from_files.clone().with(imported).into();
    }
}
