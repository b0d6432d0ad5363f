"""The trusted checker. It touches no disk, network, clock or subprocess."""
