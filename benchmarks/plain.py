"""The yardstick: parse each episode, serialise it again, and check its hash. Nothing else."""

import json
import sys
from hashlib import sha256
from pathlib import Path

encode = json.JSONEncoder(sort_keys=True, separators=(",", ":")).encode

for path in sorted(Path(sys.argv[1]).glob("episodes/*.jsonl")):
    with path.open(encoding="utf-8") as lines:
        for line in lines:
            record = json.loads(line)
            if sha256(encode(record["episode"]).encode()).hexdigest() != record["sha256"]:
                sys.exit(f"{path}: a hash is wrong")
