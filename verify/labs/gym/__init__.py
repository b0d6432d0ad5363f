"""Gymnasium's environments as a lab. Gymnasium itself is imported only to make one."""

from verify.labs.gym.lab import Gymnasium, Recorded

LAB = Gymnasium()
AGENTS = (Recorded(),)
