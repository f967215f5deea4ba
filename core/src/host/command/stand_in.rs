//! The fake that stands in for a cluster, with the CRDs of the program's types in it.

use std::path::PathBuf;

use parking_lot::Mutex;
use serde_json::Value;

use crate::Result;
use crate::facade::{Cluster, Launch};
use crate::fake::DEFINITIONS;
use crate::fake::values::text;
use crate::testing::{FakeCluster, Manifests};

pub(super) struct StandIn {
    fake: FakeCluster,
    /// They wait while they hold an object whose type the program has yet to name.
    unloaded_files: Vec<PathBuf>,
    definitions: Vec<Value>,
}

impl StandIn {
    /// Starts a fake, which `launch` keeps stocked.
    pub(super) fn start(files: &[PathBuf], launch: &mut Launch) -> Result<FakeCluster> {
        let manifests = read(files)?;
        let fake = FakeCluster::start()?;
        let unloaded_files = if fake.load(manifests).is_ok() { Vec::new() } else { files.to_vec() };
        let this = Mutex::new(Self { fake: fake.clone(), unloaded_files, definitions: Vec::new() });
        launch.prepare = Some(Box::new(move |cluster| this.lock().stock(cluster)));
        Ok(fake)
    }

    fn stock(&mut self, cluster: &Cluster) -> Result<()> {
        let definitions = cluster.definitions()?;
        let mut changed = Manifests::default();
        for definition in definitions.iter().filter(|it| !self.definitions.contains(it)) {
            // A type does not tell of its conversion webhook, but a loaded manifest may have.
            let mut definition = definition.clone();
            let name = text(&definition["metadata"]["name"]);
            if let Some(loaded) = self.fake.server().object(DEFINITIONS, name)
                && loaded.body["spec"]["conversion"]["strategy"] == "Webhook"
            {
                definition["spec"]["conversion"] = loaded.body["spec"]["conversion"].clone();
            }
            changed.add_text("a type's CRD", definition.to_string().as_bytes())?;
        }
        if definitions != self.definitions {
            self.fake.load(changed)?;
            self.definitions = definitions;
        }
        if !self.unloaded_files.is_empty() {
            self.fake.load(read(&self.unloaded_files)?)?;
            self.unloaded_files.clear();
        }
        Ok(())
    }
}

fn read(files: &[PathBuf]) -> Result<Manifests> {
    let mut manifests = Manifests::default();
    files.iter().try_for_each(|file| manifests.add_path(file))?;
    Ok(manifests)
}
