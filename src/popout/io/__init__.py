"""The only decoder and encoder, pairing of files, and atomic writes."""
