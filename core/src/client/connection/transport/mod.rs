//! Carries requests through proxies, TLS and a pool of connections. Each failure says whether the
//! server may have seen the request.

#[cfg(target_os = "linux")]
mod batching;
mod body;
mod failure;
mod http_connection;
mod pool;
mod proxy;
mod route;
mod silence;
mod stream;
mod tls;
mod trust;
mod upgrade;

use std::sync::Arc;

use bytes::Bytes;
use http::header::UPGRADE;
use http::{Request, Response};
use parking_lot::Mutex;

pub(crate) use self::body::ResponseBody;
use self::pool::Pool;
pub(super) use self::proxy::Proxy;
pub(super) use self::route::Route;
pub(super) use self::trust::Trust;
use super::SendError;
use super::credentials::Credential;

/// The connections to one server that present the newest client certificate.
pub(super) struct Transport {
    route: Arc<Route>,
    pool: Mutex<Option<(u64, Arc<Pool>)>>,
}

impl Transport {
    pub fn new(route: Arc<Route>) -> Self {
        Self { route, pool: Mutex::new(None) }
    }

    pub async fn send(
        &self,
        mut request: Request<Bytes>,
        credential: &Credential,
    ) -> Result<Response<ResponseBody>, SendError> {
        *request.uri_mut() = self.route.server.join(request.uri()).map_err(SendError::unsent)?;
        if request.headers().contains_key(UPGRADE) {
            return upgrade::send(&self.route, credential.certificate.clone(), request).await;
        }
        self.pool_for(credential).send(request).await
    }

    /// A replaced pool's connections take no more requests, and close as their responses end.
    fn pool_for(&self, credential: &Credential) -> Arc<Pool> {
        let mut current = self.pool.lock();
        match &*current {
            Some((generation, pool)) if *generation >= credential.generation => pool.clone(),
            _ => {
                let pool = Pool::new(self.route.clone(), credential.certificate.clone());
                *current = Some((credential.generation, pool.clone()));
                pool
            }
        }
    }
}
