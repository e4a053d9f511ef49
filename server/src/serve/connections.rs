//! The accept loop. It replaces `axum::serve` in order to limit the number of connections, their
//! buffers and their lifetime.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use socket2::SockRef;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};

use super::error::Refusals;
use super::limits::{MAX_MESSAGE_BYTES, REQUEST_TIME};

/// Two for each viewer. A connection stops counting once it is upgraded to a WebSocket.
const MAX_CONNECTIONS: usize = 4000;
/// A larger buffer would hold seconds of old frames that look live.
const SEND_BUFFER_BYTES: usize = 16 << 10;
/// After this time a connection finishes its current request and closes. After twice this time it
/// is cut off.
const LIFETIME: Duration = Duration::from_secs(60);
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
    // These fail only on a connection that is already gone.
    let _ = stream.set_nodelay(true);
    let _ = SockRef::from(&stream).set_send_buffer_size(SEND_BUFFER_BYTES);
    let connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(REQUEST_TIME)
        .max_buf_size(MAX_MESSAGE_BYTES)
        .serve_connection(TokioIo::new(stream), TowerToHyperService::new(router))
        .with_upgrades();
    let mut connection = std::pin::pin!(connection);
    if timeout(LIFETIME, connection.as_mut()).await.is_err() {
        connection.as_mut().graceful_shutdown();
        let _ = timeout(LIFETIME, connection).await;
    }
}
