"""The program that `forwarding` starts inside a sandbox, once in Perl and once in Python."""
