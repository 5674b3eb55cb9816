"""One loader a data set, each for the layout in which it is published."""
