//! The accept loop. It replaces `axum::serve` in order to limit the number of connections, their
//! buffers and how long they may stall.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::http::{Request, header};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;
use tokio::time::sleep;

use super::client_stream::ClientStream;
use super::error::Refusals;
use super::limits::{MAX_MESSAGE_BYTES, REQUEST_TIME};

/// Two for each viewer. A connection stops counting once it is upgraded to a WebSocket.
const MAX_CONNECTIONS: usize = 4000;
/// A client that accepts nothing for this long is cut off. One that keeps reading may take any time.
const WRITE_TIMEOUT: Duration = Duration::from_secs(120);
/// The pause after a failed `accept`, which gives file descriptors time to become free.
const ACCEPT_RETRY: Duration = Duration::from_millis(100);

/// Serves `router` on every accepted connection. Never returns.
pub(super) async fn accept(listener: TcpListener, router: Router, refusals: Arc<Refusals>) {
    let permits = Arc::new(Semaphore::new(MAX_CONNECTIONS));
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            refusals.count("descriptors");
            sleep(ACCEPT_RETRY).await;
            continue;
        };
        let Ok(permit) = permits.clone().try_acquire_owned() else {
            refusals.count("connections");
            continue;
        };
        let router = router.clone();
        tokio::spawn(async move {
            serve(stream, router).await;
            drop(permit);
        });
    }
}

async fn serve(stream: TcpStream, router: Router) {
    let stream = ClientStream::new(stream, WRITE_TIMEOUT);
    let (options, router) = (stream.options.clone(), TowerToHyperService::new(router));
    let service = service_fn(|request: Request<Incoming>| {
        if request.headers().contains_key(header::SEC_WEBSOCKET_KEY) {
            options.prefer_low_latency();
        }
        router.call(request)
    });
    let mut connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(REQUEST_TIME)
        .max_buf_size(MAX_MESSAGE_BYTES)
        .serve_connection(TokioIo::new(stream), service)
        .with_upgrades();
    // A body that fails halfway is what hyper calls a user error.
    if (&mut connection).await.is_err_and(|error| error.is_user()) {
        options.abort();
    }
}
