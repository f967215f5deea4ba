//! kube's exec, attach and port-forward on a cluster's client, against a loopback server.

use deckwatch::{Cluster, ConnectOptions};
use futures::{SinkExt, StreamExt};
use k8s_openapi::api::core::v1::Pod;
use kube::api::{Api, AttachParams};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::handshake::server::{Request, Response};

/// The pods of a cluster that has threads of its own, and the socket at which its server listens.
async fn pods() -> (Api<Pod>, TcpListener) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let options = ConnectOptions::default().kube_config(kube::Config::new(url.parse().unwrap()));
    let cluster = std::thread::spawn(|| Cluster::connect(options)).join().unwrap().unwrap();
    (Api::namespaced(cluster.kube_client(), "shop"), listener)
}

#[allow(clippy::result_large_err, reason = "tungstenite chooses the callback's type")]
async fn accept(listener: &TcpListener, target: &str) -> WebSocketStream<TcpStream> {
    let agree = |request: &Request, mut response: Response| {
        assert_eq!(request.uri().to_string().replace("?&", "?"), target);
        let protocol = "v5.channel.k8s.io".parse().unwrap();
        response.headers_mut().insert("sec-websocket-protocol", protocol);
        Ok(response)
    };
    tokio_tungstenite::accept_hdr_async(listener.accept().await.unwrap().0, agree).await.unwrap()
}

/// Each message starts with the number of its channel.
async fn answer_ping(socket: &mut WebSocketStream<TcpStream>, channel: u8) {
    assert_eq!(socket.next().await.unwrap().unwrap(), Message::binary("\0ping"));
    socket.send(Message::binary([&[channel], &b"pong"[..]].concat())).await.unwrap();
}

#[tokio::test]
async fn exec_and_attach_carry_input_and_output() {
    let (pods, listener) = pods().await;
    let streams = AttachParams::default().stdin(true).stderr(false);
    for action in ["exec", "attach"] {
        let command = if action == "exec" { "&command=a%26b" } else { "" };
        let target =
            format!("/api/v1/namespaces/shop/pods/web/{action}?stdin=true&stdout=true{command}");
        let start = async {
            match action {
                "exec" => pods.exec("web", ["a&b"], &streams).await,
                _ => pods.attach("web", &streams).await,
            }
        };
        let (process, mut socket) = tokio::join!(start, accept(&listener, &target));
        let mut process = process.unwrap();
        let mut input = process.stdin().unwrap();
        input.write_all(b"ping").await.unwrap();
        answer_ping(&mut socket, 1).await;
        let mut output = [0; 4];
        process.stdout().unwrap().read_exact(&mut output).await.unwrap();
        assert_eq!(&output, b"pong");
    }
}

#[tokio::test]
async fn a_forwarded_port_carries_bytes_both_ways() {
    let (pods, listener) = pods().await;
    let accepted = accept(&listener, "/api/v1/namespaces/shop/pods/web/portforward?ports=80");
    let (forwarder, mut socket) = tokio::join!(pods.portforward("web", &[80]), accepted);
    let mut forwarder = forwarder.unwrap();
    // The channels for data and for errors each open with their port.
    for channel in [0, 1] {
        socket.send(Message::binary(vec![channel, 80, 0])).await.unwrap();
    }
    let mut port = forwarder.take_stream(80).unwrap();
    port.write_all(b"ping").await.unwrap();
    answer_ping(&mut socket, 0).await;
    let mut reply = [0; 4];
    port.read_exact(&mut reply).await.unwrap();
    assert_eq!(&reply, b"pong");
}
