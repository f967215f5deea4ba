//! Trusting servers, and client keys.

use base64::prelude::{BASE64_STANDARD, Engine};
use rcgen::{BasicConstraints, CertificateParams, IsCa, KeyPair};

use super::server::{Authority, Identity, Server};
use super::*;

async fn serve_as(identity: &Identity, authority: Authority) -> Server {
    let tls = authority.acceptor(identity, "h2");
    Server::with(authority, Some(tls)).await
}

async fn reach(cluster: Value) -> Result<()> {
    let connection = Home::new().connect(cluster, token());
    get(&connection, "/").await.map(drop).map_err(|failure| failure.error)
}

/// Reaches a server that presents `identity`, with the certificate of `trusted` as the authority.
async fn reach_trusting(identity: &Identity, trusted: &Identity) -> Result<()> {
    let server = serve_as(identity, Authority::new()).await;
    let pem = BASE64_STANDARD.encode(trusted.certificate.pem());
    reach(server.cluster(&[("certificate-authority-data", &pem)])).await
}

fn self_signed(name: &str, until: i32) -> Identity {
    let mut params = CertificateParams::new([name.to_owned()]).unwrap();
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    params.not_after = rcgen::date_time_ymd(until, 1, 1);
    let key = KeyPair::generate().unwrap();
    Identity { certificate: params.self_signed(&key).unwrap(), key }
}

#[tokio::test]
async fn a_servers_own_certificate_serves_as_its_authority() {
    for identity in [Authority::new().issue("127.0.0.1"), self_signed("127.0.0.1", 2999)] {
        reach_trusting(&identity, &identity).await.unwrap();
    }
}

#[tokio::test]
async fn a_certificate_that_is_expired_misnamed_or_unknown_is_refused() {
    let expired = self_signed("127.0.0.1", 2001);
    let misnamed = self_signed("other.test", 2999);
    for (identity, trusted, cause) in [
        (&expired, &expired, "expired"),
        (&misnamed, &misnamed, "tls-server-name"),
        (&self_signed("127.0.0.1", 2999), &misnamed, "invalid peer certificate"),
        (&Authority::new().issue("127.0.0.1"), &misnamed, "certificate-authority"),
    ] {
        let error = reach_trusting(identity, trusted).await.unwrap_err();
        assert_error(&error, ErrorKind::Unavailable, &[cause]);
    }
}

#[tokio::test]
async fn tls_server_name_and_skipping_verification_are_honoured() {
    let authority = Authority::new();
    let server = serve_as(&authority.issue("api.test"), authority).await;
    reach(server.cluster(&[("tls-server-name", "api.test")])).await.unwrap();
    reach(json!({"server": server.url(), "insecure-skip-tls-verify": true})).await.unwrap();
}

#[tokio::test]
async fn ec_keys_work_in_each_encoding_and_must_match_their_certificate() {
    let home = Home::new();
    let server = Server::start("h2").await;
    let user = json!({"client-certificate": "crt", "client-key": "key"});
    let pem = |label: &str, der: &[u8]| {
        format!(
            "-----BEGIN {label}-----\r\n{}\r\n-----END {label}-----",
            BASE64_STANDARD.encode(der)
        )
    };
    for (curve, size) in
        [(&rcgen::PKCS_ECDSA_P256_SHA256, 32), (&rcgen::PKCS_ECDSA_P384_SHA384, 48)]
    {
        let identity = server.authority.certify("me", KeyPair::generate_for(curve).unwrap());
        let pkcs8 = identity.key.serialize_der();
        let start = pkcs8.windows(5).position(|bytes| bytes == [2, 1, 1, 4, size]).unwrap();
        let without_point = [&[0x30, size + 5], &pkcs8[start..][..usize::from(size) + 5]].concat();
        home.write("crt", identity.certificate.pem());
        for key in [
            pem("PRIVATE KEY", &pkcs8),
            pem("EC PRIVATE KEY", &pkcs8),
            pem("EC PARAMETERS", &[0]) + "\n" + &pem("EC PRIVATE KEY", &without_point),
        ] {
            home.write("key", key);
            get(&home.connect(server.cluster(&[]), user.clone()), "/").await.unwrap();
            assert_eq!(server.last().certificate.as_ref(), Some(identity.certificate.der()));
        }
    }

    home.write("key", KeyPair::generate().unwrap().serialize_pem());
    let error = home.open(kubeconfig(server.cluster(&[]), user).to_string()).unwrap_err();
    assert_error(&error, ErrorKind::Config, &["does not match"]);
}

#[tokio::test]
async fn a_certificate_authority_file_is_followed_and_a_broken_one_is_ignored() {
    let server = Server::start("h2").await;
    let home = Home::new();
    home.write("ca.crt", Authority::new().pem());
    let connection =
        home.connect(json!({"server": server.url(), "certificate-authority": "ca.crt"}), token());
    assert_error(
        &get(&connection, "/").await.unwrap_err().error,
        ErrorKind::Unavailable,
        &["certificate-authority"],
    );
    for text in [server.authority.pem(), "half".into()] {
        home.write("ca.crt", text);
        get(&connection.separate(), "/").await.unwrap();
    }
}
