"""What right arithmetic cannot show: that the plan came first, and what changed since."""
