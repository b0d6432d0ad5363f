"""Certificates: data from which the verifier writes a Lean statement."""

from typing import Any

Certificate = Any
