"""Every threshold of the segmentation. They were chosen by trial, on generated cards and on scans.

`_LEVELS` are of 255. `_WINDOWS` say how many windows fit the picture's longer side. The rest are shares and ratios.
"""

# Sizes of picture.
CELL_ART_PIXELS = 24  # Up to this, two tones were drawn cell by cell, and every pixel counts.
THUMBNAIL_PIXELS = 48  # Below this, a picture has no lighting to speak of.
PHOTOGRAPH_PIXELS = 96  # From this, it may show a table.
FINE_PEN_PIXELS = 120  # From this, a pen's line is much finer than a narrow shadow.
PAGE_PIXELS = 1536  # The longest side at which to read a page of many figures.
SCENE_PIXELS, COARSE_PIXELS, SHEET_PIXELS, POLARITY_PIXELS = 32, 64, 128, 192  # Reduced copies, for speed.
FRINGE_PIXELS = 5  # The window that takes in the blurred edge of a mark.
HULL_DIRECTIONS = 32
OUTLIERS, PEAK_QUANTILE = 0.01, 0.9
CONVEX = 0.88  # The share of its hull that a plain shape fills.

# Grey levels and noise.
FAINTEST_LEVELS, NOISIEST_LEVELS = 10, 30  # The range of the least contrast that counts.
NOISE_SIGMAS = 5
SMALL_STEP_SIGMAS = 0.3  # The mean of the smallest third of the steps in normal noise.
GRAINY_LEVELS = 3  # Noise above this is blurred.
CHANNEL_GAIN = 2.0  # A channel with this much more range than the brightness replaces it.
FLARE_LEVELS = 16  # Added before dividing by a tone, so that black does not magnify noise.

# The ground.
SILHOUETTE_HUE, TABLE_HUE = 0.11, 0.25  # How far a hand's hue is from the wall's, and a table's from the paper's.
WRIST_WINDOWS = 10  # A hand is at least this broad where it enters.
SCENE_WINDOWS = 24
SCENE_DETAIL_LEVELS, SCENE_LEVELS = 3, 50  # A scene's median detail, and its interquartile range.
TWO_TONE_VARIANCE = 0.85  # Two tones explain less than this of a scene's variance.
SHEET_EDGE = 1.12  # The ratio of tones across a sheet's edge.
SHEET_AREA, SHEET_PART_AREA = 0.2, 0.04
PAPER_QUANTILE = 0.75
PAGE_ASPECTS, PAGE_AREA = (1.15, 2.0), 0.45
WRITING_PEN = 0.08  # The widest stroke of writing, of the sheet's side.
DEEPEST_SHADOW = 0.3  # The share of the light that any shadow leaves.

# Polarity. Most weights come from a logistic regression on generated cards and printed letters.
CUE_WEIGHTS = {
    "inside": 9.5,  # The tone is absent from the border.
    "narrow": 4.5,
    "enclosed": 2.3,
    "stroke": 1.5,  # A stroke of the tone lies clear of the border...
    "framed": 6.4,  # ...inside a frame of the same tone, as in a cell of a grid.
    "notched": 3.0,  # The other tone is a large, bent notch in one edge, as in a cropped E.
    "thin": 3.2,
    "even": 2.7,  # Of a cropped letter: no part is much thicker than the rest.
    "whole": 4.7,  # Of a cropped letter: few pieces.
    "photograph": 1.0,  # People mostly photograph dark ink.
}
CROPPED_DISCOUNT = 0.4  # A notch in a bold letter can have all the cues of a figure.
LIGHT_PREFERENCE = 0.2  # At even odds white is lit, as on the Mark I's cards.
SURE_ODDS, CERTAIN_ODDS = 4.0, 11.0  # Below the first a card is ambiguous; above the second, shape is not consulted.
THIRD_TONE, THIRD_TONE_AREA = 0.25, 0.05  # How far from both ends of the range, and how much of it spoils two tones.
FEW_EDGES = 0.05
PIECE_AREA, MANY_PIECES, SCATTER_PIECES = 0.002, 3, 8  # A scatter of dots counts as one piece.
THIN_FRAME = 0.35  # Of the picture.
ISLAND_PENS = (6, 14)  # The length, in its own widths, of what is surely a blob and surely a stroke.

# Background estimation.
BROAD_WINDOWS, FINE_WINDOWS, EDGE_WINDOWS, RIM_WINDOWS = 8, 64, 16, 25
AS_DARK = 0.2  # Of the picture's range.
BROAD_AREA = 0.03  # The background may take this much of the dark pixels unquestioned.
FINE_PEN = 0.2  # A long stroke this much finer than a broad region is no part of it.
MOST_GAIN, GAIN_POWER = 3, 0.7  # How far ink in shadow is strengthened.
EDGE_STEP = 0.4  # Of the figure's contrast.

# Thresholding, as shares of the pen's strength.
CLEAR, PALEST_INK, THRESHOLD, SEED = 0.1, 0.25, 0.4, 0.6  # No cover; a ridge; a mark; what each mark must reach.
PALER, DARKER = 0.7, 1.2  # Ink of another pen.
PALEST_PEN = 0.85  # A page is thresholded for a paler pen, since it may have several.
RESIDUE = 0.15  # Of the picture's range: what a shadow's edge or a removed line may leave.
TEXTURE_TILES, TEXTURE_GAIN, BOLD_LEVELS = 6, 2, 60  # Marks above BOLD_LEVELS count on any texture.

# Line removal. Lengths are shares of the extent that a line should span.
PALEST_LINE = 0.18  # Of the strongest ink.
PALEST_FIGURE = 0.3  # Of the lines' strength.
SHORTEST_LINE_PIXELS, SMALLEST_BOX_PIXELS, LINE_FRINGE_PIXELS = 20, 32, 0.7
LINE_SAMPLES, HOUGH_SLOPES, HOUGH_BIN, LINE_VOTES = 96, 17, 0.008, 0.3
STEEPEST_LINE = 0.16  # 9 degrees.
THICKEST_LINE, LINE_SPAN, LINE_GAP, LINE_END = 0.2, 0.75, 0.03, 0.015
UNBROKEN = 0.85  # Of its own length. The feet of a row of letters are no line.
WANDER, WANDER_SAMPLES = 0.025, 11
FINE_LINE, HAIRLINE = 15, 80  # In its own thicknesses: longer than the stem of a printed letter, and of a written one.
MOST_PARALLEL_STROKES = 3  # As in E.
TIP = 0.08
BOXED_SIZE = 0.15  # The least figure, of its box.
OVERHANG = 0.4  # How far an underline reaches beyond a figure, of the figure's size.

# Connected components.
SPECK, PAGE_SPECK = 0.02, 0.005  # Of the picture's side.
SMALLEST_FIGURE_PIXELS = 7
MARGIN, HOLE, HOLE_FILL = 0.13, 0.1, 0.6  # A punched hole's place and size, and how much of its box it fills.
CUT_OFF_WEIGHT = 0.5
MAIN_PART, DOT_PART = 0.12, 0.03  # Of the anchor's area.
DOT_PENS, STROKE_PENS = 0.6, 3  # A dot's area, and a stroke's length, in widths of the pen.
BAR_PENS, BAR_BREADTH = 0.6, 0.06  # How far a straight bar strays from its axis: in pens, or of its length.
TOUCHING, DOT_BESIDE, NEAR, DOT_ABOVE = 0.08, 0.15, 0.25, 0.6  # Gaps, of the figure's size.
SEVERAL, MOST_PARTS = 1.8, 6  # One figure's extent over its anchor's, and its number of parts.
PALE_COVER, PALE_AREA = 200, 0.25  # A figure with so much pale cover has a shadow in it.

SCENE_DOUBT = "the picture has no plain ground, so half of it is lit; put the figure on plain paper"
SEVERAL_DOUBT = "there seem to be several figures, or clutter; crop the picture to one figure"
INTRUDER_DOUBT = "something larger than the figure reaches in from the edge, and was left out"
SHADOW_DOUBT = "a hard shadow or a dark edge may be mixed up with the figure"
RUNS_OFF_DOUBT = "lines run off the picture, and may belong to the paper; leave a margin round the figure"
HIDDEN_STROKE_DOUBT = "a line as heavy as the pen touches the figure, and may hide a stroke"
