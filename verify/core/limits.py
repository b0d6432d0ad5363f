"""Every bound on a report. Each is far above real use; beyond one, the report is refused."""

from dataclasses import dataclass

_MIB = 1 << 20


@dataclass(frozen=True)
class Limits:
    manifest_bytes: int = 32 * _MIB
    manifest_values: int = 2_000_000
    file_bytes: int = 512 * _MIB
    total_bytes: int = 64 * 1024 * _MIB
    line_bytes: int = 16 * _MIB
    files: int = 100_000
    report_expansion: int = 200  # deflate itself stops near 1,000
    zip_expansion: int = 1_000  # other tools' archives: a log may repeat itself a great deal
    nesting: int = 64
    digits: int = 1_000
    exponent: int = 20_000
    value_bits: int = 4_096  # in arithmetic, beyond twice what its inputs have
    episodes: int = 50_000_000
    shard_episodes: int = 100_000
    actions: int = 1_000_000
    cost_names: int = 100
    numbers: int = 200_000
    claim_links: int = 1_000_000
    claim_work: int = 60_000_000  # in steps of about a microsecond
    claim_work_per_byte: int = 50  # more, for each byte of the studies' files
    citations: int = 100
    citation_depth: int = 8
    findings: int = 200
    wasted_episodes: int = 5_000  # planned in faulty files; past this and the cap, replay stops


LIMITS = Limits()
