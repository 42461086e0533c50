//! Random secrets, and the digests by which they are stored and compared.

use base64::Engine;
use sha2::{Digest as _, Sha256};

/// A fast hash is enough for 256 random bits.
pub type Digest = [u8; 32];

pub fn generate() -> String {
    base64::engine::general_purpose::URL_SAFE_NO_PAD.encode(rand::random::<[u8; 32]>())
}

pub fn digest(secret: &str) -> Digest {
    Sha256::digest(secret.trim()).into()
}
