"""Records in Redis and blobs in the object store. No other package knows their keys."""
