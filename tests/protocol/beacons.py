"""A drand relay and a time-stamping authority on loopback, and a chain whose key we hold."""

import datetime
import http.server
import json
import threading
from contextlib import contextmanager
from hashlib import sha256

from asn1crypto import cms, tsp
from asn1crypto import x509 as asn1
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding
from py_arkworks_bls12381 import G1Point, G2Point, Scalar

# A round that drand's quicknet really signed.
QUICKNET = "52db9ba70e0cc0f6eaf7803dd07447a1f5477735fd3f661792ba94600c84e971"
ROUND = 657413
SIGNATURE = (
    "b713718a38ae728dfd477991af2822e08d2f305e47718cef"
    "9f7848ce4050e7be41076862b98fad56e91a6b85b89cd97b"
)
RANDOMNESS = "fc1873a13f3545aeade8401532ef5519920652eee6b0d2b19ca12643b87b3587"
FIRST_SEED = int(RANDOMNESS[:12], 16)
TIME = datetime.datetime(2023, 9, 15, 11, 0, 3, tzinfo=datetime.UTC)
BEFORE, AFTER = TIME - datetime.timedelta(hours=1), TIME + datetime.timedelta(hours=1)


def hashed(chain):
    """A registration's chain, with the hash that drand would give it."""
    times = chain["period"].to_bytes(4) + chain["genesis"].to_bytes(8)
    rest = bytes.fromhex(chain["public_key"] + chain["group_hash"]) + chain["id"].encode()
    return chain | {"hash": sha256(times + rest).hexdigest()}


def outside_subgroup():
    """The real signature, plus the point (0, 2), whose order is 3."""
    small = G1Point.from_xy_bytes_unchecked_be((2).to_bytes(96))
    return (
        (G1Point.from_compressed_bytes(bytes.fromhex(SIGNATURE)) + small)
        .to_compressed_bytes()
        .hex()
    )


class OwnChain:
    """It takes quicknet's name and times, as a forger's would."""

    def __init__(self, secret=7):
        self.secret = Scalar(secret)
        key = (G2Point() * self.secret).to_compressed_bytes().hex()
        times = {"genesis": 1692803367, "period": 3}
        self.stored = hashed({"public_key": key, **times, "group_hash": "0" * 64, "id": "quicknet"})
        self.hash = self.stored["hash"]
        self.info = {
            "public_key": key,
            "period": 3,
            "genesis_time": times["genesis"],
            "hash": self.hash,
            "groupHash": "0" * 64,
            "schemeID": "bls-unchained-g1-rfc9380",
            "metadata": {"beaconID": "quicknet"},
        }

    def sign(self, round):
        tag = b"BLS_SIG_BLS12381G1_XMD:SHA-256_SSWU_RO_NUL_"
        point = G1Point.hash_to_curve(sha256(round.to_bytes(8)).digest(), tag)
        return (point * self.secret).to_compressed_bytes().hex()


class Authority:
    """Unlike openssl's, it stamps any time."""

    def __init__(self):
        self.root_key, self.key = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))
        usage = x509.ExtendedKeyUsage([x509.ExtendedKeyUsageOID.TIME_STAMPING])
        root = self._certificate("root", self.root_key, x509.BasicConstraints(True, None))
        self.pem = root.public_bytes(Encoding.PEM)
        own = self._certificate("tsa", self.key, usage)
        self.own = asn1.Certificate.load(own.public_bytes(Encoding.DER))

    def _certificate(self, name, key, extension):
        subject, issuer = (x509.Name.from_rfc4514_string(f"CN={n}") for n in (name, "root"))
        span = datetime.datetime(2020, 1, 1), datetime.datetime(2120, 1, 1)
        made = x509.CertificateBuilder(issuer, subject, key.public_key(), len(name), *span)
        return made.add_extension(extension, True).sign(self.root_key, hashes.SHA256())

    def token(self, digest, time):
        algorithm = {"algorithm": "sha256"}
        imprint = {"hash_algorithm": algorithm, "hashed_message": digest}
        said = {"policy": "1.2.3", "message_imprint": imprint, "serial_number": 1, "gen_time": time}
        info = tsp.TSTInfo({"version": 1, **said})
        signed = cms.CMSAttributes([
            {"type": "content_type", "values": ["tst_info"]},
            {"type": "message_digest", "values": [sha256(info.dump()).digest()]},
        ])  # fmt: skip
        issued = {"issuer": self.own.issuer, "serial_number": self.own.serial_number}
        signer = {
            "version": 1,
            "sid": {"issuer_and_serial_number": issued},
            "digest_algorithm": algorithm,
            "signed_attrs": signed,
            "signature_algorithm": {"algorithm": "sha256_ecdsa"},
            "signature": self.key.sign(signed.dump(), ec.ECDSA(hashes.SHA256())),
        }
        content = {
            "version": 3,
            "digest_algorithms": [algorithm],
            "encap_content_info": {"content_type": "tst_info", "content": info},
            "certificates": [self.own],
            "signer_infos": [signer],
        }
        token = {"content_type": "signed_data", "content": content}
        return tsp.TimeStampResp({"status": {"status": 0}, "time_stamp_token": token}).dump()


class World:
    """What the relay and the authority answer, and the time at which they do."""

    def __init__(self):
        self.now, self.own, self.authority = BEFORE, OwnChain(), Authority()
        self.reply = None  # a status and a body, in place of the relay's own
        self.asked = []

    def get(self, path):
        self.asked.append(path)
        chain, _, rest = path.strip("/").partition("/")
        if self.reply:
            return self.reply
        if (chain, rest) == (QUICKNET, f"public/{ROUND}"):
            return 200, {"round": ROUND, "randomness": RANDOMNESS, "signature": SIGNATURE}
        if (chain, rest) == (self.own.hash, "info"):
            return 200, self.own.info
        if chain == self.own.hash:
            round = int(rest.removeprefix("public/"))
            return 200, {"round": round, "signature": self.own.sign(round)}
        return 404, ""


@contextmanager
def served(world):
    class Handler(http.server.BaseHTTPRequestHandler):
        def answer(self, status, body):
            self.send_response(status)
            self.end_headers()
            self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

        def do_GET(self):
            self.answer(*world.get(self.path))

        def do_POST(self):
            query = tsp.TimeStampReq.load(self.rfile.read(int(self.headers["Content-Length"])))
            digest = query["message_imprint"]["hashed_message"].native
            self.answer(200, world.authority.token(digest, world.now))

        def log_message(self, *_):
            pass

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
