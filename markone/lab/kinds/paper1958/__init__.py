"""The figures of Rosenblatt's 1958 paper. What only they need is kept here, out of the hardware model."""
