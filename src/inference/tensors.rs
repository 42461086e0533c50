//! Tensors in a safetensors file. They are read, not mapped, so only what is kept counts as memory.

use std::fs::File;
use std::io::Read;
use std::os::unix::fs::FileExt;
use std::path::Path;

use anyhow::{Context, bail, ensure};
use half::f16;
use half::slice::HalfFloatSliceExt;
use safetensors::Dtype;
use safetensors::tensor::{Metadata, TensorInfo};

pub struct Tensors {
    file: File,
    index: Metadata,
    data_start: u64,
}

impl Tensors {
    /// The file must have been verified.
    pub fn open(path: &Path) -> anyhow::Result<Self> {
        let mut file = File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
        let mut length = [0; 8];
        file.read_exact(&mut length)?;
        let mut header = vec![0; u64::from_le_bytes(length).try_into()?];
        file.read_exact(&mut header)?;
        Ok(Self { file, index: serde_json::from_slice(&header)?, data_start: (length.len() + header.len()) as u64 })
    }

    pub fn has(&self, name: &str) -> bool {
        self.index.info(name).is_some()
    }

    pub fn shape(&self, name: &str) -> anyhow::Result<&[usize]> {
        Ok(&self.info(name)?.shape)
    }

    pub fn whole(&self, name: &str) -> anyhow::Result<Vec<f32>> {
        let mut values = vec![0.0; self.shape(name)?.iter().product()];
        self.read(name, 0, &mut values)?;
        Ok(values)
    }

    /// Fills `values` from the tensor's element `start` on.
    pub fn read(&self, name: &str, start: usize, values: &mut [f32]) -> anyhow::Result<()> {
        let info = self.info(name)?;
        let fill = |bytes: &mut [u8]| {
            let offset = info.data_offsets.0 + start * info.dtype.bitsize() / 8;
            ensure!(offset + bytes.len() <= info.data_offsets.1, "{name} is shorter than expected");
            self.file.read_exact_at(bytes, self.data_start + offset as u64).context("cannot read the model's weights")
        };
        match info.dtype {
            Dtype::F32 => fill(bytemuck::cast_slice_mut(values)),
            Dtype::F16 => {
                let mut halves: Vec<f16> = bytemuck::zeroed_vec(values.len());
                fill(bytemuck::cast_slice_mut(&mut halves)).map(|()| halves.convert_to_f32_slice(values))
            }
            other => bail!("{name} holds {other:?}"),
        }
    }

    fn info(&self, name: &str) -> anyhow::Result<&TensorInfo> {
        self.index.info(name).with_context(|| format!("the model has no {name}"))
    }
}
