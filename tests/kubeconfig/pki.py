"""A client CA and certificates from it, made with the `openssl` command."""

import subprocess
from pathlib import Path

_KEYS = {
    "rsa": "RSA -pkeyopt rsa_keygen_bits:2048",
    "rsa1024": "RSA -pkeyopt rsa_keygen_bits:1024",
    "p256": "EC -pkeyopt ec_paramgen_curve:P-256",
    "p384": "EC -pkeyopt ec_paramgen_curve:P-384",
    "p521": "EC -pkeyopt ec_paramgen_curve:P-521",
    "ed25519": "ED25519",
}
_LEAF = "-addext basicConstraints=CA:FALSE"
_LOOPBACK = "-addext subjectAltName=IP:127.0.0.1"


def create(folder: Path) -> None:
    """Writes NAME.crt and NAME.key, in PKCS #8, for users called NAME, and other encodings."""

    def openssl(arguments: str) -> str:
        command = ["openssl", *arguments.split()]
        return subprocess.check_output(command, cwd=folder, stderr=subprocess.STDOUT, text=True)

    def issue(name: str, key: str, options: str) -> None:
        openssl(f"genpkey -out {name}.key -algorithm {_KEYS[key]}")
        openssl(f"req -x509 -key {name}.key -subj /CN={name} -days 2 -out {name}.crt {options}")

    signed = "-CA ca.crt -CAkey ca.key"
    issue("ca", "p256", "-addext basicConstraints=critical,CA:TRUE -config /dev/null")
    for key in _KEYS:
        issue(key, key, f"{signed} {_LEAF} -config /dev/null")
    # From OpenSSL 3.2 on, version 1 has to be asked for.
    version_1 = "-x509v1" if "-x509v1" in openssl("req -help") else ""
    issue("v1", "p256", f"{signed} {version_1} -config /dev/null")
    assert "Version: 1 " in openssl("x509 -in v1.crt -noout -text")

    serving = f"{_LOOPBACK} -config /dev/null"
    issue("serving", "p256", f"{signed} {_LEAF} {serving}")
    issue("serving-p521", "p521", f"{signed} {_LEAF} {serving}")
    issue("serving-rsa1024", "rsa1024", f"{signed} {_LEAF} {serving}")
    issue("serving-marked", "p256", f"{signed} -addext basicConstraints=CA:TRUE {serving}")
    issue("self-signed", "p256", f"-addext basicConstraints=CA:TRUE {serving}")

    openssl("pkey -in rsa.key -traditional -out rsa-pkcs1.key")
    openssl("pkey -in p256.key -traditional -out p256-sec1.key")
    openssl("ec -in p256.key -no_public -out p256-no-public.key")
    openssl("pkey -in p256.key -aes128 -passout pass:phrase -out p256-encrypted.key")
    key, certificate = (folder / "p256-sec1.key").read_text(), (folder / "p256.crt").read_text()
    (folder / "p256-parameters.key").write_text(openssl("ecparam -name prime256v1") + key)
    (folder / "p256-both.pem").write_text(certificate + key)
    (folder / "p256-described.crt").write_text(openssl("x509 -in p256.crt -text"))
