// One line for each file NAME.cpp of this folder, which defines NAME_entries(). Of two equal costs, the earlier wins.
TOPOCOLL_FILE(ring)
TOPOCOLL_FILE(recursive_doubling)
TOPOCOLL_FILE(binomial)

TOPOCOLL_FILE(dissemination)
TOPOCOLL_FILE(pairwise)
TOPOCOLL_FILE(linear)
