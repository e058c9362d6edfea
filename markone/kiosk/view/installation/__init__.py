"""The Mark I as it stood in 1960, drawn after the photographs. They are black and white, so every colour is assumed.

Lengths are in units of which a narrow bay is 74 wide and the cabinet 304 high: about 6.6 mm, judged by the operator.
"""
