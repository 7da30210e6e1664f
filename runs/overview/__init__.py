"""Where a project stands: the table of models against suites, the trends, and running the missing cells."""
