//! The kube crate's client and types, on a cluster's own connection, credentials and rate limit.

use http::Request;
use kube::client::Body;

use super::{Cluster, Resource, Watch, WatchOptions};
use crate::Result;

impl Cluster {
    /// A `kube::Client` that shares this cluster's connection, credentials and rate limit.
    ///
    /// It repeats no request. Like [`Self::resource`] it is not fenced, so a handler should write
    /// through its [`Context`](crate::Context). It keeps the cluster alive, and takes no request once
    /// that is closed. Each exec, attach or port-forward has a connection of its own.
    pub fn kube_client(&self) -> kube::Client {
        let cluster = self.clone();
        let service = tower::service_fn(move |request: Request<Body>| {
            let cluster = cluster.clone();
            async move {
                let client = cluster.registry()?.client.clone();
                cluster.runtime().run(async move { client.forward(request).await }).await
            }
        });
        // It starts a task.
        let _context = self.runtime().enter();
        kube::Client::new(service, self.namespace())
    }

    /// As [`Self::watch`], in the version that `K` is for. [`Object::decode`](crate::Object::decode)
    /// reads an object as a `K`.
    pub fn watch_of<K: kube::Resource<DynamicType = ()>>(
        &self,
        options: WatchOptions,
    ) -> Result<Watch> {
        self.watch(&name_of::<K>(), options)
    }

    /// As [`Self::resource`], in the version that `K` is for.
    pub fn resource_of<K: kube::Resource<DynamicType = ()>>(
        &self,
        namespace: Option<&str>,
    ) -> Resource {
        self.resource(&name_of::<K>(), namespace)
    }
}

fn name_of<K: kube::Resource<DynamicType = ()>>() -> String {
    format!("{}/{}", K::api_version(&()), K::kind(&()))
}
