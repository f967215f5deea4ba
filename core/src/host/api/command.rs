//! The `deckwatch` command. A host loads the program and calls it; the core does the rest.

use super::{Cluster, Library};
use crate::Result;
use crate::host::arguments::Command;
use crate::host::command;

/// One use of the command.
pub(crate) struct Invocation(command::Invocation);

impl Library {
    /// Reads the arguments, and does at once whatever needs no program.
    pub fn invoke(&self, language: String, words: Command) -> Result<Invocation> {
        command::Invocation::new(&language, words.0).map(Invocation)
    }
}

impl Invocation {
    /// The process's exit code, if there is nothing left to do.
    pub fn exit_code(&self) -> Option<i32> {
        self.0.exit_code()
    }

    /// The file that holds the program.
    pub fn program_file(&self) -> &str {
        &self.0.target.file
    }

    /// The function in it that takes the cluster.
    pub fn program_function(&self) -> &str {
        &self.0.target.function
    }

    /// If so, the program's own output must stay off stdout, and signals need no handler.
    pub fn prints_manifests(&self) -> bool {
        self.0.prints_manifests()
    }

    /// Whether the arguments say how to log.
    pub fn chooses_logs(&self) -> bool {
        self.0.logs.is_chosen()
    }

    pub fn shows_level(&self, level: String) -> bool {
        self.0.logs.shows(&level)
    }

    /// Writes a line to stderr. `fields` is a JSON object.
    pub fn write_log(&self, level: String, message: String, fields: String, trace: Option<String>) {
        self.0.logs.write(&level, &message, &fields, trace.as_deref());
    }

    /// The cluster to give the program.
    pub fn open_cluster(&self) -> Result<Cluster> {
        self.0.connect().map(Cluster)
    }

    /// For a signal: every run drains and ends.
    pub fn stop(&self) {
        self.0.stop();
    }

    /// Ends when the program should be waited for no longer.
    pub async fn overdue(&self) -> Result<()> {
        self.0.overdue().await
    }

    /// Prints the manifests, if that is the task, once the program has ended or is overdue.
    pub fn finish(&self) -> Result<()> {
        self.0.finish()
    }

    pub fn close(&self) {
        self.0.close();
    }
}
