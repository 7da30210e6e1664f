"""Import jobs for other tools' files, and live traces."""
