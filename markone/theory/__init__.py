"""The equations of the 1958 paper, and the textbook perceptron."""
