"""Moving runs in and out: imports, live traces, exports and bundles."""
