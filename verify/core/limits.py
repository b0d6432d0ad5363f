"""Every bound on a report. Each is far above real use; beyond one, the report is refused."""

from dataclasses import dataclass

_MIB = 1 << 20


@dataclass(frozen=True)
class Limits:
    manifest_bytes: int = 32 * _MIB
    file_bytes: int = 512 * _MIB
    total_bytes: int = 64 * 1024 * _MIB
    line_bytes: int = 16 * _MIB
    files: int = 100_000
    zip_expansion: int = 1_000
    nesting: int = 64
    digits: int = 1_000
    exponent: int = 100_000
    episodes: int = 50_000_000
    shard_episodes: int = 100_000
    actions: int = 1_000_000
    cost_names: int = 100
    numbers: int = 200_000
    claim_work: int = 2_000_000_000
    citation_depth: int = 8
    findings: int = 200


LIMITS = Limits()
