"""The small integers in the arrays. Plain constants, since kernels read them.

Statuses, bits and kinds of call are part of the store's format: add to them, and never renumber.
"""

# A node's status. Every one but OPEN is final.
OPEN = 0  # discovered, and perhaps partly read
EXPLORED = 1
CUT = 2  # a list is longer than max_list
INCOMPLETE = 3  # the source never finished a list
# From here on, the source or the filter refused the list.
HIDDEN = 4
PRIVATE = 5
GONE = 6
OUTSIDE = 7
UNREACHABLE = 8  # its own server does not answer
OPTED_OUT = 9
STATUS_NAMES = (
    "discovered",
    "explored",
    "cut",
    "incomplete",
    "hidden",
    "private",
    "gone",
    "outside",
    "unreachable",
    "opted_out",
)

# What is known of a node apart from its lists, as bits.
COUNTED = 1
DESCRIBED = 2
LOOKED_UP = 4
PROFILED = 8  # by a call of the kind PROFILES
ABRIDGED = 16  # the page that gave its counts left out some of its attributes

# Kinds of call.
LIST = 0
LOOKUP = 1
RANDOM = 2
PROFILES = 3  # a look-up for the estimates, of which the strategy learns nothing

# The sides of a call after out (0) and in (1). A random call of side GROUPS draws a group.
GROUPS = 2
MEMBERS = 3

# Why a kernel returned.
DONE = 0  # nothing is left for it to do
BUDGET = 1
ASK = 2  # the source must answer the counters' request
FULL = 3  # an array needs to grow
PAUSE = 4  # the step that the driver named has come

JUMPED = 1 << 31  # in the note of a step that followed no edge

UNKNOWN = -1
