"""The defaults of `explore`, where the command line can read them cheaply."""

PORT = 8642  # fixed, so that bookmarks outlive the server
