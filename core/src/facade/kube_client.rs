//! The kube crate's client and types, on a cluster's own connection, credentials and rate limit.

use std::task::{Context, Poll};

use futures::future::BoxFuture;
use futures::{FutureExt, TryFutureExt};
use http::header::UPGRADE;
use http::{Request, Response};
use tower_service::Service;

use super::{Cluster, Resource, Watch, WatchOptions};
use crate::client::Body;
use crate::{Error, Result};

impl Cluster {
    /// A `kube::Client` that shares this cluster's connection, credentials and rate limit.
    ///
    /// It repeats no request, and opens no WebSocket. Like [`Self::resource`] it is not fenced, so a
    /// handler should write through its [`Context`](crate::Context). It keeps the cluster alive, and
    /// takes no request once that is closed.
    pub fn kube_client(&self) -> kube::Client {
        // It starts a task.
        let _context = self.runtime().enter();
        kube::Client::new(KubeService(self.clone()), self.namespace())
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

struct KubeService(Cluster);

impl Service<Request<kube::client::Body>> for KubeService {
    type Response = Response<Body>;
    type Error = Error;
    type Future = BoxFuture<'static, Result<Response<Body>>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request<kube::client::Body>) -> Self::Future {
        let cluster = self.0.clone();
        async move {
            if request.headers().contains_key(UPGRADE) {
                return Err(Error::invalid("a cluster's kube client cannot open a WebSocket")
                    .advice("for exec, attach or port-forward, use `kube::Client::try_from`"));
            }
            let client = cluster.registry()?.client.clone();
            let (head, body) = request.into_parts();
            let body = body.collect_bytes().map_err(|it| Error::invalid(it.to_string())).await?;
            let request = Request::from_parts(head, body);
            cluster.runtime().run(async move { client.forward(request).await }).await
        }
        .boxed()
    }
}
