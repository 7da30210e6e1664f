"""Reading the images of a suite's rows."""
