"""The paper's figures. Accuracies are percentages of (base pairs, other pairs, both)."""

PROKARYOTIC, SIXTY, EUKARYOTIC = "prokaryotic SSU", "representative prokaryotic SSU", "eukaryotic SSU"
COMBINED, LSU = "combined SSU", "combined LSU"

# Table 1: counts only, MI only, composite.
ACCURACY = {
    PROKARYOTIC: ((92.80, 90.47, 91.63), (93.22, 95.55, 94.39), (96.61, 95.55, 96.08)),
    SIXTY: ((93.43, 93.86, 93.64), (71.82, 93.64, 82.73), (96.19, 95.55, 95.87)),
    EUKARYOTIC: ((76.90, 85.38, 81.14), (89.62, 59.96, 74.79), (77.75, 86.44, 82.10)),
    COMBINED: ((82.73, 90.47, 86.60), (92.80, 56.36, 74.58), (82.63, 92.58, 87.61)),
    LSU: ((67.42, 55.81, 61.62), (57.45, 77.40, 67.42), (54.55, 78.28, 66.41)),
}
SIXTEEN_COUNT_LOSS = {PROKARYOTIC: "about 2", EUKARYOTIC: "about 10"}

# Table 2: rows and columns in ORDER.
ORDER = "ACGUN-"
WEIGHTS = (
    (-0.0119, -0.0316, -0.0146, 0.0019, 0.0002, -0.0067),
    (-0.0669, -0.0335, 0.0036, -0.0384, 0.0018, -0.0068),
    (-0.0097, 0.0019, -0.0479, 0.0043, 0.0004, -0.0402),
    (-0.0048, -0.0581, -0.0094, -0.0404, 0.0117, -0.0371),
    (-0.0231, -0.0106, 0.0094, -0.0013, 0.0006, 0.0136),
    (-0.0241, -0.0143, -0.0140, -0.0103, -0.0021, -0.0033),
)
INFORMATION_WEIGHT, BIAS = 0.0581, -3.7111e-04

# Table 3, by (training set, test set).
GENERALISATION = {
    (PROKARYOTIC, EUKARYOTIC): (79.66, 84.53, 82.10),
    (EUKARYOTIC, PROKARYOTIC): (98.73, 81.36, 90.04),
    (COMBINED, LSU): (44.32, 85.61, 64.96),
    (LSU, COMBINED): (91.10, 75.11, 83.10),
}
EARLY_STOP = 100
"""The epochs for prokaryotic to eukaryotic SSU."""

# Table 4: what the row fixes, % false positives, threshold, % of base pairs recovered.
THRESHOLDS = (
    ("threshold", 5.150, 0.00, 98.20),
    ("false positives", 0.993, 10.50, 84.32),
    ("false positives", 0.098, 25.23, 60.59),
    ("false positives", 0.009, 34.00, 50.64),
    ("false positives", 0.000, 41.16, 44.28),
    ("threshold", 0.000, 45.00, 41.74),
    ("threshold", 0.000, 50.00, 37.71),
)
SAFE_THRESHOLD = 45

# Table 5: % of the positive weight on canonical pairs and on MI.
SIXTEEN_COUNTS, STOPPED_EARLY = "prokaryotic SSU, 16 counts", "prokaryotic to eukaryotic SSU"
WEIGHT_SHARES = {
    SIXTEEN_COUNTS: (25, 75),
    PROKARYOTIC: (11, 51),
    EUKARYOTIC: (31, 26),
    COMBINED: (43, 45),
    STOPPED_EARLY: (56, 43),
    LSU: (0, 85),
}

# Table 6: % of the input from canonical pairs, MI and gaps, for base pairs and then for other pairs.
COMPOSITION = {
    PROKARYOTIC: ((48.25, 35.05, 8.61), (7.25, 3.04, 72.53)),
    EUKARYOTIC: ((51.95, 13.99, 16.79), (7.93, 2.74, 77.16)),
    LSU: ((8.53, 16.17, 59.62), (6.51, 7.64, 76.37)),
}
