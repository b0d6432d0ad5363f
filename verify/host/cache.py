"""The user's cache. It is defined outside the layers, since labs keep compiled code there."""

from verify.cache import cache_dir

__all__ = ["cache_dir"]
