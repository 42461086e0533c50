//! The models that viva knows, file by file.

use super::{Pinned, Weights};

pub const TENSORS: &str = "model.safetensors";
pub const VOCABULARY: &str = "spm.model";
pub const TOKENIZER: &str = "tokenizer.json";
pub const GENERATION: &str = "generation_config.json";

pub const GRADER: Weights = Weights {
    name: "grader",
    repository: "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7",
    files: &[
        file(VOCABULARY, 4_305_025, "13c8d666d62a7bc4ac8f040aab68e942c861f93303156cc28f5c7e885d86d6e3"),
        file(TENSORS, 557_652_046, "7c8e29f1115986d032e92b0fbaa0bdef1062a46f658b08705f237c05014a8541"),
    ],
};

pub const WHISPER_BASE: Weights = Weights {
    name: "speech",
    repository: "openai/whisper-base",
    files: &[
        file(GENERATION, 3807, "444b3f636d2fff89dd9ecf549e2a085b61f7ff0fa0246d4628bac6a3b8cc9ba4"),
        WHISPER_TOKENIZER,
        file(TENSORS, 290_403_936, "07cadb9f25677c8d50df603e66a98fbd842cce45047139baeb16e6219a1e807b"),
    ],
};

pub const WHISPER_SMALL: Weights = Weights {
    name: "speech --speech-model small",
    repository: "openai/whisper-small",
    files: &[
        file(GENERATION, 3868, "71565b8ef50d0bf7a1193ed4bbed195b94e70c18894d81bba2f1233dcec3ab53"),
        WHISPER_TOKENIZER,
        file(TENSORS, 966_995_080, "1d7734884874f1a1513ed9aa760a4f8e97aaa02fd6d93a3a85d27b2ae9ca596b"),
    ],
};

pub const WHISPER_TURBO: Weights = Weights {
    name: "speech --speech-model turbo",
    repository: "openai/whisper-large-v3-turbo",
    files: &[
        file(GENERATION, 3772, "cce11bfe3aaa6ae9e072ea2637caaec8795e68d9b67e655a5af16ee509681a4c"),
        file(TOKENIZER, 2_710_337, "297b13372ac43916285644fb9687add3cc62ee2a1adb60da3dc25cc94c1871fd"),
        file(TENSORS, 1_617_824_864, "542566a422ae4f3fd23f1ba11add198fca01bbf82e66e6a2857b3f608b1eb9d1"),
    ],
};

const WHISPER_TOKENIZER: Pinned =
    file(TOKENIZER, 2_480_466, "27fc476bfe7f17299480be2273fc0608e4d5a99aba2ab5dec5374b4482d1a566");

const fn file(name: &'static str, bytes: u64, sha256: &'static str) -> Pinned<'static> {
    Pinned { name, bytes, sha256 }
}
