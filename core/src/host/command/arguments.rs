//! The command's arguments. Doc comments here are its help.

use std::path::PathBuf;

use clap::error::ErrorKind;
use clap::{Args, CommandFactory, FromArgMatches, Parser, ValueEnum};

use super::logs::Logs;
use crate::{Error, Result};

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(super) enum Language {
    Python,
    Node,
    Kotlin,
    Java,
    Csharp,
}

impl Language {
    pub(super) fn named(name: &str) -> Result<Self> {
        Self::from_str(name, false)
            .map_err(|_| Error::invalid(format!("the command has no language {name:?}")))
    }

    /// The installed command. Without one, the program's own `main` is the entry point.
    pub(super) fn executable(self) -> Option<&'static str> {
        match self {
            Self::Python => Some("deckwatch"),
            Self::Node => Some("node_modules/.bin/deckwatch"),
            Self::Kotlin | Self::Java | Self::Csharp => None,
        }
    }
}

/// Makes, runs and deploys Kubernetes operators.
#[derive(Parser)]
#[command(name = "deckwatch", version)]
pub(super) enum Action {
    /// Make a project with a working operator, its test and a Dockerfile.
    New(NewArguments),
    /// Run the operator until SIGTERM or SIGINT.
    Run(RunArguments),
    /// Print the YAML that deploys the operator. No cluster is used, and no handler runs.
    Manifests(ManifestsArguments),
}

#[derive(Args)]
pub(super) struct NewArguments {
    /// A new or empty folder, whose name becomes the operator's.
    pub folder: PathBuf,
    /// By default, that of this command.
    #[arg(long)]
    pub language: Option<Language>,
}

#[derive(Args)]
pub(super) struct RunArguments {
    /// The program, and its function that takes the cluster: by default `operate`.
    #[arg(value_name = "FILE[:FUNCTION]", value_parser = target)]
    pub program: Option<Target>,
    /// Use a cluster in memory that holds these files or folders, and print its kubeconfig's path.
    #[arg(long, value_name = "MANIFEST", num_args = 0.., conflicts_with_all = ["kubeconfig", "context"])]
    pub fake: Option<Vec<PathBuf>>,
    /// By default it is found as kubectl does, else the pod's service account is used.
    #[arg(long, value_name = "PATH")]
    pub kubeconfig: Option<PathBuf>,
    /// The kubeconfig's context, in place of the current one.
    #[arg(long)]
    pub context: Option<String>,
    /// Serve /healthz, /readyz and /metrics here, in place of the program's `serve`.
    #[arg(long, value_name = "HOST:PORT")]
    pub serve: Option<String>,
    /// Go on answering webhooks for this long after the signal, while a Service drops the pod.
    #[arg(long, value_name = "SECONDS", default_value_t = 0)]
    pub shutdown_delay: u16,
    /// Refuse to run controllers with no Lease, as other replicas would reconcile too.
    #[arg(long)]
    pub require_lease: bool,
    #[command(flatten)]
    pub logs: Logs,
}

#[derive(Args)]
pub(super) struct ManifestsArguments {
    /// The program, by a path that also holds in the image, and its function: by default `operate`.
    #[arg(value_name = "FILE[:FUNCTION]", value_parser = target)]
    pub program: Option<Target>,
    /// The name of the Deployment and the ServiceAccount.
    #[arg(long, value_parser = label)]
    pub name: String,
    /// The namespace that they go in.
    #[arg(long, value_parser = label)]
    pub namespace: String,
    /// The container image that holds the program.
    #[arg(long, value_parser = image)]
    pub image: String,
    /// Files or folders with CRDs that no type declares, to look kinds up in. They are not printed.
    #[arg(long, value_name = "PATH", num_args = 1..)]
    pub crd: Vec<PathBuf>,
}

#[derive(Clone, Default)]
pub(crate) struct Target {
    pub file: String,
    pub function: String,
}

pub(super) fn parse(language: Language, words: Vec<String>) -> Result<Action, clap::Error> {
    let loads = language.executable().is_some();
    let program = |it: clap::Arg| it.required(loads).hide(!loads);
    let mut command = Action::command()
        .no_binary_name(true)
        .bin_name(if loads { "deckwatch" } else { "<program>" })
        .mut_subcommand("run", |it| it.mut_arg("program", program))
        .mut_subcommand("manifests", |it| it.mut_arg("program", program));
    let action = Action::from_arg_matches(&command.try_get_matches_from_mut(words)?)?;
    match &action {
        Action::Run(RunArguments { program: Some(it), .. })
        | Action::Manifests(ManifestsArguments { program: Some(it), .. })
            if !loads =>
        {
            let message = format!("unexpected argument '{}' found", it.file);
            Err(command.error(ErrorKind::UnknownArgument, message))
        }
        _ => Ok(action),
    }
}

fn target(text: &str) -> Result<Target, &'static str> {
    // The colon of `C:\operator.py` is the path's own.
    let parts = text.rsplit_once(':').filter(|it| !it.1.contains(['/', '\\']));
    match parts.unwrap_or((text, "operate")) {
        ("", _) | (_, "") => Err("expected a file and a function, as in controller.py:operate"),
        (file, function) => Ok(Target { file: file.into(), function: function.into() }),
    }
}

/// <https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#dns-label-names>
pub(super) fn label(text: &str) -> Result<String, &'static str> {
    let is_label = crate::client::check_namespace(text).is_ok() && text.trim_matches('-') == text;
    is_label
        .then(|| text.to_owned())
        .ok_or("a name is 1 to 63 lower-case letters, digits and inner dashes")
}

fn image(text: &str) -> Result<String, &'static str> {
    let is_image = !text.is_empty() && !text.contains(char::is_whitespace);
    is_image.then(|| text.to_owned()).ok_or("expected an image, as in example.com/operator:1.0")
}
