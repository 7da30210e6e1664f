"""The REST API under /api/v1/. Its routes and their schema are made from `evalhub.operations`."""
