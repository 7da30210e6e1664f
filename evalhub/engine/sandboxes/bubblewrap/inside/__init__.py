"""The supervisor, which is process 1 of a bubblewrap sandbox, and does what the host asks there.

Its modules are sent in as bytecode. They import only what loads in a millisecond or two, and nothing after the start,
since a command could by then have put files of its own in the standard library's place.
"""
