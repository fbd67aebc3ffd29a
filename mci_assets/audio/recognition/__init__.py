"""From speech to timed words, whichever model recognises them."""
