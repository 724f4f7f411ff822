"""The Learn page's lessons. Every control is bound to the URL, so a link is the whole state."""
