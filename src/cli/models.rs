//! `viva models`: the weights of the models that viva runs itself.

use anyhow::ensure;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::print;
use crate::flags::variable;
use crate::speech::ModelName;
use crate::weights::{self, GRADER, Hub};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    weights: weights::Settings,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Download and verify weights, from the Hugging Face hub or from HF_ENDPOINT
    Fetch {
        /// Which model [default: both, or only the grader if VIVA_SPEECH_URL is set]
        #[arg(ignore_case = true)]
        model: Option<Model>,
        #[command(flatten)]
        size: ModelName,
    },
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Model {
    Grader,
    Speech,
}

pub fn run(Args { command: Command::Fetch { model, size }, weights: settings }: Args) -> anyhow::Result<()> {
    let (grader, speech) = (("grader", GRADER), || size.weights().map(|weights| ("speech model", weights)));
    let wanted = match model {
        Some(Model::Speech) => vec![speech()?],
        None if variable("VIVA_SPEECH_URL").is_none() => vec![grader, speech()?],
        _ => vec![grader],
    };
    for (name, weights) in wanted {
        let (folder, size) = (settings.folder(&weights)?, weights.megabytes());
        // Checked first, so that whole files need no network and no right to write.
        if weights.verify(&folder).is_err() {
            ensure!(
                settings.models.as_ref() != Some(&folder),
                "the files in {} are not those of {}. viva did not put them there, so it will not replace them",
                folder.display(),
                weights.repository
            );
            let hub = Hub::from_environment()?;
            print(&format!("Fetching the {name}'s weights, {size} MB, from {}.\n", hub.address()));
            let style =
                ProgressStyle::with_template("{wide_bar} {decimal_bytes} of {decimal_total_bytes}, {eta} left")?;
            let progress = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
            weights.fetch(&hub, &folder, &progress)?;
        }
        print(&format!("The {name}'s weights, {size} MB, are in {}\n", folder.display()));
    }
    Ok(())
}
