"""Who took a victim's time, and where: from the waits that the virtual board counts."""
