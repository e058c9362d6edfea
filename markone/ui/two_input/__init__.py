"""The textbook perceptron with two inputs, whose whole state can be seen: three knobs and a line."""
