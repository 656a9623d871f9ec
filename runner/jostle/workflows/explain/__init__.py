"""`jostle explain`: who took a victim's time, checked by removal, and a setting against it."""
