//! ureq's buffers, each only as large as it must be just now.

use ureq::unversioned::transport::Buffers;

const READ_BYTES: usize = 4 << 10;

#[derive(Debug, Default)]
pub struct LeanBuffers {
    output: Vec<u8>,
    output_size: usize,
    input: Vec<u8>,
    unread: std::ops::Range<usize>,
    /// Whether ureq could use what it last saw. If not, it needs more.
    was_used: bool,
}

impl LeanBuffers {
    pub fn new(output_size: usize) -> Self {
        Self { output_size, ..Self::default() }
    }

    /// Frees all but what is unread.
    pub fn release(&mut self) {
        (self.output, self.input) = (Vec::new(), self.input().to_vec());
        self.unread = 0..self.input.len();
    }
}

impl Buffers for LeanBuffers {
    fn output(&mut self) -> &mut [u8] {
        self.output.resize(self.output_size, 0);
        &mut self.output
    }

    /// Only a body of unknown length needs the first.
    fn tmp_and_output(&mut self) -> (&mut [u8], &mut [u8]) {
        (&mut [], self.output())
    }

    fn input(&self) -> &[u8] {
        &self.input[self.unread.clone()]
    }

    fn input_append_buf(&mut self) -> &mut [u8] {
        self.input.copy_within(self.unread.clone(), 0);
        self.unread = 0..self.unread.len();
        self.input.resize(self.unread.end + READ_BYTES, 0);
        &mut self.input[self.unread.end..]
    }

    fn input_appended(&mut self, amount: usize) {
        self.unread.end += amount;
    }

    fn input_consume(&mut self, amount: usize) {
        self.was_used = amount > 0;
        self.unread.start += amount;
    }

    fn can_use_input(&self) -> bool {
        self.was_used && !self.unread.is_empty()
    }
}
