//! What must survive the way through kube's client, builders and types.

use std::sync::atomic::AtomicBool;

use bytes::Bytes;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpListener;

use super::*;
use crate::ErrorKind;

/// A client of a server that answers one request with these bytes, and then is gone.
async fn answered_with(reply: &'static str) -> Client {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    tokio::spawn(async move {
        let mut stream = listener.accept().await.unwrap().0;
        drop(listener);
        let mut head = Vec::new();
        while !head.ends_with(b"\r\n\r\n") {
            head.push(stream.read_u8().await.unwrap());
        }
        stream.write_all(reply.as_bytes()).await.unwrap();
    });
    let config = kube::Config::new(format!("http://{address}").parse().unwrap());
    let connection = Connection::open_given(&GivenConfig(Box::new(config))).unwrap();
    Client::new(connection, Duration::from_secs(30), Limiter::new(Duration::ZERO, 0))
}

/// The reply to a write, and whether the server may have acted on it.
async fn write(client: &Client) -> (Result<String>, bool) {
    let is_sent = AtomicBool::new(false);
    let request = http::Request::post("/").body(Bytes::new()).unwrap();
    (client.exchange(&request, &is_sent).await, is_sent.into_inner())
}

#[tokio::test]
async fn a_write_may_have_been_applied_only_if_it_was_sent() {
    let client = answered_with("HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n{").await;
    let (reply, is_sent) = write(&client).await;
    let text = reply.unwrap_err().to_string();
    assert!(is_sent && text.starts_with("the response from"), "{text}");
    assert!(text.contains("may have been applied"), "{text}");

    let (reply, is_sent) = write(&client).await;
    let text = reply.unwrap_err().to_string();
    assert!(!is_sent && text.starts_with("cannot connect"), "{text}");
    assert!(!text.contains("may have been applied"), "{text}");
}

#[tokio::test]
async fn an_idle_client_has_no_task() {
    let client = answered_with("HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n{}").await;
    assert_eq!(write(&client).await.0.unwrap(), "{}");
    let tasks = tokio::runtime::Handle::current().metrics();
    let ended = async {
        while tasks.num_alive_tasks() > 0 {
            tokio::task::yield_now().await;
        }
    };
    tokio::time::timeout(client.request_timeout, ended).await.unwrap();
}

#[test]
fn a_status_that_go_reads_keeps_its_code_and_message() {
    let status =
        r#"{"status":"","code":403,"message":"no","reason":null,"details":{"causes":null}}"#;
    let error = error_in_stream(status);
    assert_eq!(error.kind(), ErrorKind::Forbidden);
    assert_eq!(error.to_string(), "no (403 Forbidden)");
    assert_eq!((error.reason(), error.retry_after(), error.is_absence()), (None, None, false));
}
